// Gives markers their full times, from the records around them that have theirs.
#pragma once

#include "host/ingest/dump/stream_log.hpp"

namespace opstamp::dump {

// Each marker comes with the clock's low word. One whose time is in doubt is left with another `trust`.
void time_markers(std::span<LogRecord> records, uint32_t clock_bits);

}  // namespace opstamp::dump
