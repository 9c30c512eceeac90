#include "host/ingest/pages/page_parser.hpp"

#include <fmt/core.h>

#include <cstring>

namespace opstamp {
namespace {

using Type = PageRecord::Type;

constexpr size_t kHeaderWords = sizeof(opstamp_page) / 4;

uint64_t wide(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

bool is_anchor(const PageRecord& record) { return record.type >= Type::kKernelBegin; }

// Fills in all but the time, for which it leaves the record's own bits. False if the site is unknown.
bool read_record(const uint32_t* words, ImageSymbols& symbols, PageRecord& out) {
  Marker& marker = out.marker;
  const uint32_t first = words[0];
  if ((first & 1) == 0) {
    out.type = Type::kEnd;
    marker.type = MarkerType::kZoneEnd;
    marker.cycle = first >> 1;
    return true;
  }
  marker.cycle = words[1];
  uint32_t address = first & ~OPSTAMP_KIND_MASK;
  if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_BEGIN) {
    out.type = Type::kBegin;
    marker.type = MarkerType::kZoneStart;
  } else if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_DATA) {
    marker.type = MarkerType::kData;
    marker.value = wide(words[2], words[3]);
  } else if (first == OPSTAMP_TOTAL) {
    opstamp_total total;
    std::memcpy(&total, words, sizeof total);
    address = total.site;
    marker.type = MarkerType::kZoneTotal;
    marker.value = wide(total.total_low_cycles, total.total_high_cycles);
    marker.sum = {total.count, total.min_cycles, total.max_cycles};
  } else if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_CONTROL) {
    out.type = first == OPSTAMP_CLOCK
                   ? Type::kClock
                   : (first == OPSTAMP_KERNEL_BEGIN ? Type::kKernelBegin : Type::kKernelEnd);
    marker.cycle = wide(words[1], words[2]);
    return true;
  }
  const std::optional<SiteId> site = symbols.find(address);
  marker.site = site.value_or(SiteId{});
  return site.has_value();
}

void read_records(std::span<const uint32_t> words, ImageSymbols& symbols, ParsedPage& out, bool is_coarse) {
  for (size_t index = kHeaderWords; index < words.size();) {
    const uint32_t first = words[index];
    const size_t length = opstamp_record_words(first);
    const char* fault = nullptr;
    PageRecord record{.index = static_cast<uint16_t>(index)};
    if (length == 0 || length > words.size() - index) {
      fault = "starts no record";
    } else if (length == 1 && !is_coarse && index + 1 < words.size() && words[index + 1] == first) {
      // No two ends have the same time, and this is what memset leaves.
      fault = "is repeated";
    } else if (!read_record(&words[index], symbols, record)) {
      fault = "names no site of the kernel";
    }
    if (fault != nullptr) {
      out.corruption = fmt::format("the word {:#010x} at byte {} {}, so the last {} bytes were skipped",
                                   first, index * 4, fault, (words.size() - index) * 4);
      return;
    }
    out.records.push_back(record);
    index += length;
  }
}

uint64_t extend(uint64_t from, uint64_t low) { return from + ((low - from) & OPSTAMP_CLOCK_MASK); }

// Within one wrap, each time is found alone, so a bad one cannot spoil the others.
void time_short_span(std::span<PageRecord> records, uint64_t from, uint64_t to, ParsedPage& out) {
  uint64_t latest = from;
  for (PageRecord& record : records) {
    const uint64_t cycle = extend(from, record.marker.cycle);
    const bool top_bit_agrees =
        record.type == Type::kEnd || static_cast<uint32_t>(cycle) == record.marker.cycle;
    if (cycle >= latest && cycle <= to && top_bit_agrees) {
      latest = cycle;
    } else {
      record.marker.trust = Trust::kAnomalous;
      ++out.anomalous_markers;
    }
    record.marker.cycle = latest;
  }
}

// Each time builds on the last. A silence of a whole wrap between two then leaves the last one a wrap
// or more short of `to`, and there is no telling where the silence was.
void time_long_span(std::span<PageRecord> records, uint64_t from, uint64_t to, ParsedPage& out) {
  uint64_t latest = from;
  for (PageRecord& record : records) {
    latest = extend(latest, record.marker.cycle);
    record.marker.cycle = std::min(latest, to);
  }
  if (latest <= to && to - latest <= OPSTAMP_CLOCK_MASK) return;
  const bool overshot = latest > to;
  for (PageRecord& record : records) record.marker.trust = overshot ? Trust::kAnomalous : Trust::kAmbiguous;
  (overshot ? out.anomalous_markers : out.ambiguous_markers) += records.size();
}

// Gives times to the records between two moments that are known to 64 bits.
void time_span(std::span<PageRecord> records, uint64_t from, uint64_t to, ParsedPage& out) {
  if (to < from) out.clock_moved = true;
  if (to < from || to - from <= OPSTAMP_CLOCK_MASK) {
    time_short_span(records, from, to, out);
  } else {
    time_long_span(records, from, to, out);
  }
}

}  // namespace

std::optional<opstamp_page> parse_header(std::string_view page) {
  if (page.size() < sizeof(opstamp_page) || page.size() > OPSTAMP_MAX_PAGE_BYTES) return std::nullopt;
  opstamp_page header;
  std::memcpy(&header, page.data(), sizeof header);
  const bool is_gap = (header.extent & OPSTAMP_PAGE_GAP) != 0;
  if ((header.extent & ~OPSTAMP_PAGE_FLAGS) != page.size() || header.stream != 0) return std::nullopt;
  if (is_gap && page.size() != sizeof(opstamp_gap)) return std::nullopt;
  return header;
}

void parse_page(const opstamp_page& header, std::span<const uint32_t> words, ImageSymbols& symbols,
                ParsedPage& out, bool is_coarse) {
  out.records.clear();
  out = {.records = std::move(out.records)};
  read_records(words, symbols, out, is_coarse);
  const std::span records(out.records);
  uint64_t from = header.open_cycle;
  size_t start = 0;
  for (size_t i = 0; i < records.size(); ++i) {
    if (!is_anchor(records[i])) continue;
    time_span(records.subspan(start, i - start), from, records[i].marker.cycle, out);
    from = records[i].marker.cycle;
    start = i + 1;
  }
  time_span(records.subspan(start), from, header.close_cycle, out);
  if (out.anomalous_markers > 1) out.clock_moved = true;
}

}  // namespace opstamp
