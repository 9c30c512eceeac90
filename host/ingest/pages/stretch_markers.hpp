// The begins and ends of a stretch of plain pages, between their reading and their pairing.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "host/store/columns.hpp"

namespace opstamp {

struct StretchMarkers {
  static constexpr uint32_t kLanes = 8;
  // Vector stores run on past the last entry, by up to a page's records.
  static constexpr uint32_t kSlack = OPSTAMP_MAX_PAGE_BYTES / 4 + 2 * kLanes;
  static constexpr uint32_t kMaxMarkers = 3 * kSlabRows<ZoneColumns>;
  static constexpr uint32_t kMaxZones = kSlabRows<ZoneColumns> - 2 * kLanes;
  static constexpr uint32_t kRowShift = 16;

  uint64_t base_cycle = 0;
  uint32_t count = 0;
  uint32_t zones = 0;
  uint32_t other_cycles = 0;  // the profiler's time so far, but for that of the zones' own markers

  // For each marker: twice its cycles from base_cycle, plus 1 for a begin; and other_cycles when it came.
  std::array<uint32_t, kMaxMarkers + kSlack> times;
  std::array<uint32_t, kMaxMarkers + kSlack> others;
  std::array<uint32_t, kMaxZones + kSlack> sites;  // for each zone
  // The markers that are still to be paired: each one's number, with the count of zones before it above that.
  std::array<uint32_t, kMaxMarkers + kSlack> unpaired;
  std::array<uint32_t, kMaxMarkers + kSlack> stack;
};

// These take eight words or markers at a time, and need has_avx2().
bool has_avx2();

// Adds a page's records, or returns false unless they are all begins and ends. `sites` is
// ImageSymbols::dense().
bool read_zones_avx2(std::string_view records, std::span<const uint32_t> sites, StretchMarkers& markers);

// Fills in every zone's begin and depth, and the ends of those whose two halves lie within eight markers.
// Returns how many markers it has left in `unpaired`.
size_t pair_nearby_avx2(StretchMarkers& markers, const MarkerCosts& costs, const ZoneColumns& zones);

}  // namespace opstamp
