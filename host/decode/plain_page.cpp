#include "host/decode/plain_page.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace opstamp {
namespace {

constexpr Zone kCleanZone{.overhead_cycles = 0};

}  // namespace

PlainPage::PlainPage() {
  zones_.fill(kCleanZone);
  stack_[0].marker = markers_.data();
}

void PlainPage::clean() {
  for (const Place& end : std::span(outer_ends_).first(std::exchange(outer_count_, 0)))
    *end.zone = kCleanZone;
  for (Marker& marker : std::span(markers_).first(std::exchange(markers_with_values_, 0))) marker.value = 0;
}

struct PlainPage::Cursor {
  const uint32_t* word;
  Marker* marker;
  Zone* zone;
  Place* top;
  uint64_t latest;
  uint64_t overhead;
  uint32_t depth;
};

// Each marker does the work of both a begin and an end, and keeps its own part by moving on. It stops before
// anything else, or anything wrong.
[[gnu::always_inline]] inline void PlainPage::pair_without_branches(Cursor& cursor, const uint32_t* end,
                                                                    uint64_t from,
                                                                    std::span<const uint32_t> sites,
                                                                    const MarkerCosts& costs,
                                                                    const Place* bottom) {
  auto& [word, marker, zone, top, latest, overhead, depth] = cursor;
  for (; word + 1 < end; ++marker) {
    const uint32_t first = *word;
    const size_t is_begin = first & 1;
    const uint64_t if_end = is_begin - 1;
    const uint32_t site = std::rotr(first - OPSTAMP_KIND_BEGIN, 3) & ~if_end;
    const uint64_t cycle =
        from + (((word[is_begin] >> (if_end & 1)) - static_cast<uint32_t>(from)) & OPSTAMP_CLOCK_MASK);
    if (site >= sites.size() || cycle <= latest || top + is_begin == bottom) [[unlikely]]
      return;
    if (((sites[site] | (word[1] ^ static_cast<uint32_t>(cycle))) & ~if_end) >> 31 != 0) [[unlikely]]
      return;
    const Place& open = top[-1];
    const auto open_site = static_cast<uint32_t>(open.marker->site);
    zone->site = SiteId{open_site};
    zone->depth = depth - 1;
    zone->begin_cycle = open.marker->cycle;
    zone->end_cycle = marker->cycle = latest = cycle;
    *zone->overhead_cycles = overhead - open.overhead_cycles + costs.empty_zone_cycles;
    marker->site = SiteId{static_cast<uint32_t>(sites[site] ^ ((sites[site] ^ open_site) & if_end))};
    marker->type = static_cast<MarkerType>(if_end & static_cast<uint64_t>(MarkerType::kZoneEnd));
    *top = {marker, zone, word, overhead};
    top += static_cast<ptrdiff_t>(if_end | 1);
    depth += if_end | 1;
    zone -= static_cast<ptrdiff_t>(if_end);
    overhead += costs.zone_cycles & if_end;
    word += 1 + is_begin;
  }
}

template <bool kIsIrregular>
bool PlainPage::pair(const opstamp_page& header, std::span<const uint32_t> words,
                     std::span<const uint32_t> sites, const MarkerCosts& costs, uint32_t first_depth) {
  const uint64_t from = header.open_cycle;
  const uint32_t* const end = words.data() + words.size();
  Place* const bottom = &stack_[1];
  Cursor cursor{words.data() + sizeof header / sizeof(uint32_t),
                markers_.data(),
                zones_.data(),
                bottom,
                from,
                0,
                first_depth};
  auto& [word, marker, zone, top, latest, overhead, depth] = cursor;
  for (; word < end; ++marker) {
    if constexpr (kIsIrregular) pair_without_branches(cursor, end, from, sites, costs, bottom);
    if (kIsIrregular && word == end) break;
    const uint32_t first = *word;
    if ((first & 1) == 0) {
      const uint64_t cycle = from + ((first - 2 * static_cast<uint32_t>(from)) >> 1);
      if (cycle <= latest) [[unlikely]]
        return false;
      marker->cycle = latest = cycle;
      marker->type = MarkerType::kZoneEnd;
      zone->depth = --depth;
      if (top == bottom) [[unlikely]] {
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
  left_open = {bottom, top};
  overhead_cycles = overhead;
  return latest <= header.close_cycle;
}

bool PlainPage::decode(const opstamp_page& header, std::span<const uint32_t> words,
                       const ImageSymbols& symbols, const MarkerCosts& costs, uint32_t depth,
                       bool is_irregular) {
  clean();
  if (header.close_cycle < header.open_cycle || header.close_cycle - header.open_cycle > OPSTAMP_CLOCK_MASK)
    return false;
  return is_irregular ? pair<true>(header, words, symbols.dense(), costs, depth)
                      : pair<false>(header, words, symbols.dense(), costs, depth);
}

bool PlainPage::looks_irregular() const {
  const size_t count = std::min<size_t>(markers.size(), 63);
  uint64_t ends = 0;
  for (const Marker& marker : markers.first(count))
    ends = ends << 1 | (marker.type == MarkerType::kZoneEnd ? 1 : 0);
  for (size_t period = 1; period <= count / 2; ++period) {
    if ((ends ^ ends >> period) << (64 - count + period) == 0) return false;
  }
  return true;
}

}  // namespace opstamp
