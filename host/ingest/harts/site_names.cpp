#include "host/ingest/harts/site_names.hpp"

#include <fmt/core.h>
#include <opstamp/sections.h>

#include "host/capture/frames/firmware.hpp"

namespace opstamp::harts {
namespace {

bool is_sum(uint32_t word) { return (word & OPSTAMP_DUMP_SUM_SITE) != 0; }

}  // namespace

CheckedImage::CheckedImage(const Image& image, SiteTable& table) : name(image.name) {
  for (const ImageSite& site : image.sites)
    sites[site.address & kSiteAddressMask & ~kNamedSiteBit].word = site.address;
  for (auto& [address, entry] : sites) {
    const ImageSite& site = *std::ranges::lower_bound(image.sites, entry.word, {}, &ImageSite::address);
    entry.id = table.intern({site.name, site.file, site.line});
  }
}

void SiteNames::add(const HartImage& record, const CheckedImage& image) {
  const auto same = std::ranges::find(candidates_, &image, &Candidate::image);
  if (same != candidates_.end()) {
    same->record = record;
    return;
  }
  Candidate& candidate = candidates_.emplace_back(Candidate{record, &image});
  for (const auto& [word, id] : found_) candidate.failures += entry_of(&candidate, word) == nullptr ? 1 : 0;
}

uint32_t SiteNames::word_in(uint32_t slot_word) const {
  const uint32_t word = slot_word & ~OPSTAMP_SLOT_FLAGS & ~OPSTAMP_KIND_MASK;
  return (word & ((1U << site_bits_) - 1)) | word >> site_bits_ << (7 + site_bits_);
}

const SiteNames::Candidate* SiteNames::chosen() const {
  return candidates_.empty() ? nullptr : &*std::ranges::min_element(candidates_, {}, &Candidate::failures);
}

// A marker has only the top bits of its site's check, and a total has them all.
const CheckedImage::Entry* SiteNames::entry_of(const Candidate* candidate, uint32_t word) const {
  if (candidate == nullptr) return nullptr;
  const auto found = candidate->image->sites.find(word & kSiteAddressMask);
  if (found == candidate->image->sites.end()) return nullptr;
  if (!has_checks_ && !is_sum(word)) return &found->second;
  const uint32_t lost_bits = is_sum(word) ? 0 : 7 + site_bits_;
  return found->second.word >> lost_bits == word >> lost_bits ? &found->second : nullptr;
}

void SiteNames::add_word(uint32_t word) {
  for (Candidate& candidate : candidates_)
    candidate.failures += entry_of(&candidate, word) == nullptr ? 1 : 0;
  if (!is_sum(word)) ran_.emplace(word & kSiteAddressMask, word);
}

// The short check passes one wrong site in 64. So a site keeps its name only if its neighbours that ran
// pass too.
bool SiteNames::has_failing_neighbour(uint32_t word) const {
  const auto own = ran_.find({word & kSiteAddressMask, word});
  if (own == ran_.end()) return false;
  return (own != ran_.begin() && entry_of(chosen(), std::prev(own)->second) == nullptr) ||
         (std::next(own) != ran_.end() && entry_of(chosen(), std::next(own)->second) == nullptr);
}

std::optional<SiteId> SiteNames::find(uint32_t word) {
  std::optional<SiteId>& id = found_[word];
  if (id) return id;
  const Candidate* candidate = chosen();
  const bool is_proven =
      candidate != nullptr && candidate->record.is_proven && !candidate->image->sites.empty();
  const CheckedImage::Entry* entry = entry_of(candidate, word);
  if (entry != nullptr && (is_proven || !has_failing_neighbour(word))) return id = entry->id;
  if (is_proven || unknown_sites_ == kMaxUnknownSites) return std::nullopt;
  ++unknown_sites_;
  return id = table_.intern({fmt::format("unknown site {:#x}", word & kSiteAddressMask)});
}

std::optional<SiteId> SiteNames::peek(uint32_t word) const {
  const CheckedImage::Entry* entry = entry_of(chosen(), word);
  return entry == nullptr ? std::nullopt : std::optional(entry->id);
}

bool SiteNames::have_one_name(uint32_t one, uint32_t other) const {
  const std::optional<SiteId> first = peek(one);
  const std::optional<SiteId> second = peek(other);
  return first && second && table_[*first].name == table_[*second].name;
}

bool SiteNames::is_named(uint32_t word) const {
  const CheckedImage::Entry* entry = entry_of(chosen(), word);
  return entry != nullptr && (entry->word & kNamedSiteBit) != 0;
}

const HartImage* SiteNames::image() const {
  return chosen() != nullptr && unknown_sites_ == 0 ? &chosen()->record : nullptr;
}

std::vector<Finding> SiteNames::findings(const opstamp_buffer& buffer) const {
  const Candidate* candidate = chosen();
  if (candidate == nullptr) return {};
  if (const std::string& cause = candidate->record.difference; !cause.empty() || unknown_sites_ != 0) {
    return {wrong_firmware(candidate->image->name, cause, !candidate->image->sites.empty(), unknown_sites_)};
  }
  std::vector<Finding> findings;
  for (const auto& [address, entry] : candidate->image->sites) {
    if (address < OPSTAMP_DUMP_SUM_SITE + buffer.sums.count * OPSTAMP_SUM_BYTES) continue;
    findings.push_back(slotless_sum(table_[entry.id], buffer.sums.count));
  }
  return findings;
}

}  // namespace opstamp::harts
