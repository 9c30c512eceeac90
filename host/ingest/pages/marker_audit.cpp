#include "host/ingest/pages/marker_audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

struct Meaning {
  MarkerType type;
  std::string_view words;
};

// By Witnessed::Type.
constexpr auto kMeanings = std::to_array<Meaning>({
    {MarkerType::kZoneStart, "the firmware zone's begin"},
    {MarkerType::kZoneEnd, "the firmware zone's end"},
    {MarkerType::kZoneStart, "the kernel zone's begin"},
    {MarkerType::kZoneEnd, "the kernel zone's end"},
    {MarkerType::kZoneStart, "a stall's begin"},
    {MarkerType::kZoneEnd, "a stall's end"},
    {MarkerType::kZoneStart, "the begin of"},
    {MarkerType::kZoneEnd, "the end of"},
    {MarkerType::kEvent, "the event"},
    {MarkerType::kData, "the data marker"},
    {MarkerType::kZoneTotal, "the total of"},
});

std::string_view words_for(MarkerType type) {
  return std::find_if(kMeanings.rbegin(), kMeanings.rend(), [&](const Meaning& m) { return m.type == type; })
      ->words;
}

}  // namespace

void MarkerAudit::add(const WitnessBatch& batch) {
  const uint64_t first = parked_.size();
  for (const Witnessed& seen : batch.markers) {
    if (seen.type < kMeanings.size()) parked_.push_back(seen);
  }
  if (parked_.size() > first) streams_[batch.where].parked.emplace_back(first, parked_.size());
}

// Brings back one batch, if there is one.
bool MarkerAudit::unpark(Stream& stream) {
  if (stream.parked.empty()) return false;
  for (auto [next, end] = stream.parked.front(); next < end; ++next) stream.waiting.push_back(parked_[next]);
  stream.parked.pop_front();
  return true;
}

const ImageSite* MarkerAudit::site_of(const Witnessed& seen) const {
  const auto image = images_.find(seen.image);
  if (image == images_.end()) return nullptr;
  const auto site = std::ranges::lower_bound(image->second.sites, seen.site, {}, &ImageSite::address);
  return site != image->second.sites.end() && site->address == seen.site ? &*site : nullptr;
}

bool MarkerAudit::agrees(const Witnessed& seen, const Origin& origin, const Marker& marker) const {
  if (seen.op_id != origin.op_id || kMeanings.at(seen.type).type != marker.type) return false;
  if (seen.value != marker.value || seen.count != marker.sum.count ||
      seen.min_cycles != marker.sum.min_cycles || seen.max_cycles != marker.sum.max_cycles) {
    return false;
  }
  if (seen.type <= Witnessed::kFirmwareEnd) return marker.site == SiteTable::firmware(origin.where);
  if (seen.type <= Witnessed::kKernelEnd) return marker.site == SiteTable::kernel(origin.where.risc);
  if (seen.type <= Witnessed::kStallEnd) return marker.site == SiteTable::stall();
  const ImageSite* site = site_of(seen);
  const Site& decoded = sites_[marker.site];
  return site != nullptr && site->line == decoded.line && site->name == decoded.name &&
         site->file == decoded.file;
}

std::string MarkerAudit::describe_seen(const Witnessed& seen) const {
  const ImageSite* site = site_of(seen);
  return fmt::format("{}{} at cycle {} in op {}{}", kMeanings.at(seen.type).words,
                     site != nullptr ? fmt::format(" \"{}\"", site->name) : "", seen.cycle,
                     value_of(seen.op_id),
                     seen.type >= Witnessed::kData ? fmt::format(", with the value {}", seen.value) : "");
}

void MarkerAudit::check(const Origin& origin, const Marker& marker) {
  Stream& stream = streams_[origin.where];
  std::deque<Witnessed>& waiting = stream.waiting;
  while ((waiting.empty() || waiting.back().cycle < marker.cycle) && unpark(stream)) {
  }
  auto seen = waiting.begin();
  if (seen != waiting.end() && seen->cycle < marker.cycle) {
    seen = std::ranges::lower_bound(waiting, marker.cycle, {}, &Witnessed::cycle);
  }
  if (seen != waiting.end() && seen->cycle == marker.cycle && agrees(*seen, origin, marker)) {
    if (seen->type == Witnessed::kFirmwareBegin && seen != waiting.begin()) {
      report(origin.where, waiting.front().op_id, 0,
             fmt::format("the profile lacks a whole launch: {} of the retire trace",
                         counted(seen - waiting.begin(), "marker")));
    } else {
      stream.passed_over += seen - waiting.begin();
    }
    waiting.erase(waiting.begin(), seen + 1);
    ++matched_;
    return;
  }
  if (stream.mismatches++ == 0) {
    stream.first_mismatch =
        fmt::format("the profile has {} \"{}\" at cycle {}{}, where the retire trace has {}",
                    words_for(marker.type), sites_[marker.site].name, marker.cycle,
                    marker.value != 0 ? fmt::format(", with the value {}", marker.value) : "",
                    waiting.empty() ? "nothing" : describe_seen(waiting.front()));
  }
  if (!waiting.empty()) waiting.pop_front();
}

void MarkerAudit::end_run(const RiscRun& run) {
  Stream& stream = streams_[run.origin.where];
  for (; (!stream.waiting.empty() || unpark(stream)) &&
         stream.waiting.front().type != Witnessed::kFirmwareBegin;
       ++stream.passed_over) {
    stream.waiting.pop_front();
  }
  std::string text;
  if (stream.mismatches > 0) {
    text = fmt::format("{} ({} in all)", stream.first_mismatch, counted(stream.mismatches, "mismatch"));
  } else if (stream.passed_over != run.lost_markers) {
    text = fmt::format("the profile lacks {} of the retire trace, and counts {} as lost",
                       counted(stream.passed_over, "marker"), grouped(run.lost_markers));
  }
  if (!text.empty()) report(run.origin.where, run.origin.op_id, run.origin.serial, text);
  stream.passed_over = stream.mismatches = 0;
}

void MarkerAudit::finish() {
  for (auto& [where, stream] : streams_) {
    while (unpark(stream)) {
    }
    if (stream.waiting.empty()) continue;
    report(where, stream.waiting.front().op_id, 0,
           fmt::format("the profile lacks the retire trace's last {}",
                       counted(stream.waiting.size(), "marker")));
  }
}

void MarkerAudit::report(const RiscAddress& where, OpId op_id, uint32_t serial, std::string_view text) {
  findings_.add(finding_in(FindingKind::kAuditMismatch, {where, op_id, serial}, text));
}

}  // namespace opstamp
