// Kept because it was released: reads a ring page that has only zones, events and data, in strict time order.
// The readers use host/ingest/pages/plain_pages.hpp.
#pragma once

#include <opstamp/format.h>

#include <array>
#include <span>

#include "host/compat/profile_sink.hpp"
#include "host/ingest/pages/symbols.hpp"

namespace opstamp {

class PlainPage {
 public:
  static constexpr size_t kMaxWords = OPSTAMP_MAX_PAGE_BYTES / sizeof(uint32_t);

  // How far the page had got at a begin, or at the end of a zone that began on an earlier page. For such an
  // end, the caller fills in the marker's site and all of the zone.
  struct Place {
    Marker* marker = nullptr;
    uint64_t progress = 0;  // the three counts below, in one word

    size_t words() const { return progress % kZone; }
    size_t zones() const { return progress % kCycle / kZone; }
    uint64_t overhead_cycles() const { return progress / kCycle; }
  };

  PlainPage();
  PlainPage(const PlainPage&) = delete;
  PlainPage& operator=(const PlainPage&) = delete;

  // `words` must have passed parse_header. `depth` is that of a zone that begins first on the page.
  // Returns whether it was plain. If so the rest is valid, until the next call.
  bool decode(const opstamp_page& header, std::span<const uint32_t> words, const ImageSymbols& symbols,
              const MarkerCosts& costs, uint32_t depth);

  std::span<const Marker> markers;
  std::span<Zone> zones;
  std::span<const Place> outer_ends;
  std::span<const Place> left_open;
  uint64_t overhead_cycles = 0;

 private:
  static constexpr uint64_t kZone = 2 * kMaxWords;
  static constexpr uint64_t kCycle = kZone * kZone;

  void clean();

  // Members that seldom vary are not written for each marker, but put back by clean().
  std::array<Marker, kMaxWords> markers_;
  std::array<Zone, kMaxWords> zones_;
  std::array<Place, kMaxWords> outer_ends_;
  std::array<Place, kMaxWords> stack_;
  size_t outer_count_ = 0;
  size_t markers_with_values_ = 0;
};

}  // namespace opstamp
