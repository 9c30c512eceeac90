// The quick way through the usual ring pages: those with only zones, events and data, in strict time order.
// It needs nothing from the pages before, so any thread can do it. Every other page is left to parse_page,
// and a test holds the two ways equal.
#pragma once

#include <opstamp/format.h>

#include "host/capture/capture.hpp"
#include "host/ingest/pages/stretch_markers.hpp"
#include "host/ingest/pages/symbols.hpp"
#include "host/store/zone_builder.hpp"

namespace opstamp {

// Successive plain pages of one launch.
struct PlainStretch {
  size_t first_page = 0;  // in its batch
  size_t pages = 0;
  opstamp_page last{};
  uint64_t record_bytes = 0;
  PairedRows rows;
};

// It has working memory, so each thread needs its own.
class PlainPages {
 public:
  PlainPages(Slabs& slabs, const MarkerCosts& costs, bool uses_avx2);

  // Adds a stretch for each run of plain pages in the batch whose sites are those of `image`.
  void pair(const PageBatchView& batch, uint32_t image, const ImageSymbols& symbols,
            std::vector<PlainStretch>& out);

 private:
  // How far the stretch had got at the first record of a page.
  struct PageStart {
    uint32_t sequence = 0;
    uint32_t markers = 0;
    uint32_t zones = 0;
    uint32_t points = 0;
  };

  bool add_page(const opstamp_page& header, std::string_view page, std::span<const uint32_t> sites,
                PlainStretch& stretch);
  void turn_page(const opstamp_page& header, PlainStretch& stretch);
  bool read_records(std::string_view records, std::span<const uint32_t> sites, PairedRows& rows);
  bool finish(PairedRows& rows);
  void pair_rest(size_t count, PairedRows& rows);
  uint64_t position_of(uint32_t marker, uint32_t row, const PairedRows& rows) const;

  Slabs& slabs_;
  MarkerCosts costs_;
  bool uses_avx2_;
  std::unique_ptr<StretchMarkers> markers_;
  std::vector<PageStart> starts_;
  uint32_t latest_ = 0;  // the time of the last record that read_records() has read
};

}  // namespace opstamp
