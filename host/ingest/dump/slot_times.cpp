#include "host/ingest/dump/slot_times.hpp"

namespace opstamp::dump {
namespace {

// Within one wrap, each time is found alone, so a bad one cannot spoil the others.
void time_within_wrap(std::span<LogRecord> markers, uint64_t from, uint64_t to, uint64_t mask) {
  uint64_t latest = from;
  for (LogRecord& marker : markers) {
    const uint64_t cycle = from + ((marker.cycle - from) & mask);
    if (cycle < latest || cycle > to) marker.trust = Trust::kAnomalous;
    marker.cycle = latest = marker.trust == Trust::kExact ? cycle : latest;
  }
}

// Each time builds on the last. Returns the latest.
uint64_t time_in_turn(std::span<LogRecord> markers, uint64_t latest, uint64_t mask) {
  for (LogRecord& marker : markers) {
    const uint64_t step = (marker.cycle - latest) & mask;
    // That is a small step back, and no long silence.
    if (step > mask - mask / 4096) marker.trust = Trust::kAnomalous;
    marker.cycle = latest += marker.trust == Trust::kExact ? step : 0;
  }
  return latest;
}

// A silence of a whole wrap leaves the last marker a wrap or more short of `to`, wherever it was.
void time_across_wraps(std::span<LogRecord> markers, uint64_t from, uint64_t to, uint64_t mask) {
  const uint64_t latest = time_in_turn(markers, from, mask);
  if (latest <= to && to - latest <= mask) return;
  for (LogRecord& marker : markers) {
    marker.trust = latest > to ? Trust::kAnomalous : Trust::kAmbiguous;
    marker.cycle = std::min(marker.cycle, to);
  }
}

}  // namespace

void time_markers(std::span<LogRecord> records, uint32_t clock_bits) {
  const uint64_t mask = UINT32_MAX >> (32 - std::min(clock_bits, 32U));
  const auto has_low_word = [](const LogRecord& record) { return record.type < LogRecord::kTotal; };
  uint64_t from = 0;
  for (auto next = records.begin(); next != records.end();) {
    const auto anchor = std::find_if_not(next, records.end(), has_low_word);
    const std::span markers(next, anchor);
    if (anchor == records.end() || anchor->type == LogRecord::kDamage) {
      from = time_in_turn(markers, from, mask);
      if (anchor == records.end()) return;
      anchor->cycle = from;
    } else if (anchor->cycle < from || anchor->cycle - from <= mask) {
      time_within_wrap(markers, from, anchor->cycle, mask);
    } else {
      time_across_wraps(markers, from, anchor->cycle, mask);
    }
    from = anchor->cycle;
    next = anchor + 1;
  }
}

}  // namespace opstamp::dump
