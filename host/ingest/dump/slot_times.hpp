// Gives markers their full times, from the records around them that have theirs.
#pragma once

#include "host/ingest/dump/stream_log.hpp"

namespace opstamp::dump {

// The bits of the clock that a marker has.
constexpr uint64_t marker_clock_mask(uint32_t clock_bits) {
  return UINT32_MAX >> (32 - std::min(clock_bits, 32U));
}

// When a task may have been running. Both ends count.
struct Window {
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = UINT64_MAX;
};

// In order, from the records of its hart's task switches. Where those are lost, it may have run.
std::vector<Window> windows_of(uint32_t task, std::span<const LogRecord> switches);

// Each marker comes with the clock's low word. One whose time is in doubt is left with another `trust`.
// A task's windows, if there are any, tell how many wraps a silence lasted.
void time_markers(std::span<LogRecord> records, uint32_t clock_bits, std::span<const Window> windows);

}  // namespace opstamp::dump
