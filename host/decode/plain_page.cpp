#include "host/decode/plain_page.hpp"

#include <utility>

namespace opstamp {
namespace {

constexpr Zone kCleanZone{.overhead_cycles = 0};

}  // namespace

PlainPage::PlainPage() { zones_.fill(kCleanZone); }

void PlainPage::clean() {
  for (const Place& end : std::span(outer_ends_).first(std::exchange(outer_count_, 0)))
    *end.zone = kCleanZone;
  for (Marker& marker : std::span(markers_).first(std::exchange(markers_with_values_, 0))) marker.value = 0;
}

bool PlainPage::decode(const opstamp_page& header, std::span<const uint32_t> words,
                       const ImageSymbols& symbols, const MarkerCosts& costs, uint32_t depth) {
  clean();
  const uint64_t from = header.open_cycle;
  if (header.close_cycle < from || header.close_cycle - from > OPSTAMP_CLOCK_MASK) return false;
  const std::span<const uint32_t> sites = symbols.dense();
  const uint32_t* const end = words.data() + words.size();
  const uint32_t* word = words.data() + sizeof header / sizeof(uint32_t);
  Marker* marker = markers_.data();
  Zone* zone = zones_.data();
  Place* top = stack_.data();
  uint64_t latest = from;
  uint64_t overhead = 0;
  for (; word < end; ++marker) {
    const uint32_t first = *word;
    if ((first & 1) == 0) {
      const uint64_t cycle = from + ((first - 2 * static_cast<uint32_t>(from)) >> 1);
      if (cycle <= latest) [[unlikely]]
        return false;
      marker->cycle = latest = cycle;
      marker->type = MarkerType::kZoneEnd;
      zone->depth = --depth;
      if (top == stack_.data()) [[unlikely]] {
        outer_ends_[outer_count_++] = {marker, zone, word, overhead};
      } else {
        --top;
        zone->site = marker->site = top->marker->site;
        zone->begin_cycle = top->marker->cycle;
        zone->end_cycle = cycle;
        *zone->overhead_cycles = overhead - top->overhead_cycles + costs.empty_zone_cycles;
      }
      overhead += costs.zone_cycles;
      ++zone;
      ++word;
      continue;
    }
    const size_t site = first >> 3;
    if (site >= sites.size() || sites[site] == ImageSymbols::kNoSite || word + 1 == end) [[unlikely]]
      return false;
    const uint64_t cycle = from + (word[1] - static_cast<uint32_t>(from));
    if (cycle <= latest) [[unlikely]]
      return false;
    marker->cycle = latest = cycle;
    marker->site = SiteId{sites[site]};
    if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_BEGIN) [[likely]] {
      marker->type = MarkerType::kZoneStart;
      *top++ = {marker, zone, word, overhead};
      ++depth;
      word += 2;
    } else if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_EVENT) {
      marker->type = MarkerType::kEvent;
      overhead += costs.event_cycles;
      word += 2;
    } else if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_DATA && end - word >= 4) {
      marker->type = MarkerType::kData;
      marker->value = uint64_t{word[3]} << 32 | word[2];
      markers_with_values_ = marker + 1 - markers_.data();
      overhead += costs.data_cycles;
      word += 4;
    } else {
      return false;
    }
  }
  markers = {markers_.data(), marker};
  zones = {zones_.data(), zone};
  outer_ends = {outer_ends_.data(), outer_count_};
  left_open = {stack_.data(), top};
  overhead_cycles = overhead;
  return latest <= header.close_cycle;
}

}  // namespace opstamp
