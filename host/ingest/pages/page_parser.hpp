// One page's words to records with 64-bit times. It knows nothing of other pages.
#pragma once

#include <opstamp/format.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/ingest/pages/symbols.hpp"
#include "host/store/records.hpp"

namespace opstamp {

struct PageRecord {
  enum class Type : uint8_t { kBegin, kEnd, kPoint, kKernelBegin, kKernelEnd, kClock };
  Marker marker;  // an end has no site yet
  Type type = Type::kPoint;
  uint16_t index = 0;  // of its first word in the page
};

struct ParsedPage {
  std::vector<PageRecord> records;
  // If set, `records` stops at a word that is no record, and this says why.
  std::optional<std::string> corruption;
  uint32_t ambiguous_markers = 0;
  uint32_t anomalous_markers = 0;
  bool clock_moved = false;  // more is out of order than one stale marker would explain
};

// Returns nothing if the words cannot be a page or a gap.
std::optional<opstamp_page> parse_header(std::string_view page);
inline std::optional<opstamp_page> parse_header(std::span<const uint32_t> words) {
  return parse_header(std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
}

// `words` must have passed parse_header, and be no gap. `out` is reused for its memory.
// Unless the clock `is_coarse`, it moves between any two markers.
void parse_page(const opstamp_page& header, std::span<const uint32_t> words, ImageSymbols& symbols,
                ParsedPage& out, bool is_coarse = false);

}  // namespace opstamp
