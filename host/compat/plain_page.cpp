#include "host/compat/plain_page.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace opstamp {
namespace {

constexpr Zone kCleanZone{.overhead_cycles = 0};

// Stores are what limits the loop, so these set two members with one.
void set_site_and_type(Marker& marker, uint32_t site, MarkerType type) {
  static_assert(offsetof(Marker, type) == offsetof(Marker, site) + 4 &&
                offsetof(Marker, sum) == offsetof(Marker, site) + 8);
  const uint64_t both = site | uint64_t{static_cast<uint8_t>(type)} << 32;
  std::memcpy(reinterpret_cast<char*>(&marker) + offsetof(Marker, site), &both, sizeof both);
}

void set_site_and_depth(Zone& zone, uint32_t site, uint32_t depth) {
  static_assert(offsetof(Zone, site) == 0 && offsetof(Zone, depth) == 4);
  const uint64_t both = site | uint64_t{depth} << 32;
  std::memcpy(static_cast<void*>(&zone), &both, sizeof both);
}

}  // namespace

PlainPage::PlainPage() { zones_.fill(kCleanZone); }

void PlainPage::clean() {
  for (const Place& end : std::span(outer_ends_).first(std::exchange(outer_count_, 0)))
    zones_[end.zones()] = kCleanZone;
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
  uint64_t progress = sizeof header / sizeof(uint32_t);
  const uint64_t end_step = costs.zone_cycles * kCycle + kZone + 1;
  const uint64_t empty_zone_cycles = costs.empty_zone_cycles;

  for (; word < end; ++marker) {
    const uint32_t first = *word;
    if ((first & 1) == 0) {
      const uint64_t cycle = from + ((first - 2 * static_cast<uint32_t>(from)) >> 1);
      if (cycle <= latest) return false;
      uint32_t site = 0;
      if (top == stack_.data()) [[unlikely]] {
        outer_ends_[outer_count_++] = {marker, progress};
      } else {
        --top;
        site = static_cast<uint32_t>(top->marker->site);
        zone->begin_cycle = top->marker->cycle;
        *zone->overhead_cycles = (progress - top->progress) / kCycle + empty_zone_cycles;
      }
      zone->end_cycle = marker->cycle = latest = cycle;
      set_site_and_type(*marker, site, MarkerType::kZoneEnd);
      set_site_and_depth(*zone++, site, --depth);
      progress += end_step;
      ++word;
      continue;
    }
    const uint32_t site = sites[std::min<size_t>(first >> 3, sites.size() - 1)];
    if (site == ImageSymbols::kNoSite || word + 1 == end) return false;
    const uint64_t cycle = from + (word[1] - static_cast<uint32_t>(from));
    if (cycle <= latest) return false;
    marker->cycle = latest = cycle;
    if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_BEGIN) [[likely]] {
      set_site_and_type(*marker, site, MarkerType::kZoneStart);
      *top++ = {marker, progress};
      ++depth;
    } else if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_EVENT) {
      set_site_and_type(*marker, site, MarkerType::kEvent);
      progress += costs.event_cycles * kCycle;
    } else if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_DATA && end - word >= 4) {
      set_site_and_type(*marker, site, MarkerType::kData);
      marker->value = uint64_t{word[3]} << 32 | word[2];
      markers_with_values_ = marker + 1 - markers_.data();
      progress += costs.data_cycles * kCycle + 2;
      word += 2;
    } else {
      return false;
    }
    progress += 2;
    word += 2;
  }
  markers = {markers_.data(), marker};
  zones = {zones_.data(), zone};
  outer_ends = {outer_ends_.data(), outer_count_};
  left_open = {stack_.data(), top};
  overhead_cycles = progress / kCycle;
  return latest <= header.close_cycle;
}

}  // namespace opstamp
