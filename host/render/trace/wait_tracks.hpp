// A trace's tracks for waits, with an arrow from what woke each; buffers' pages; and the critical path.
#pragma once

#include "host/query/ops/common_clock.hpp"
#include "host/render/trace/trace_writer.hpp"

namespace opstamp {

// Arrows are numbered from `first_arrow`.
void write_wait_tracks(const Ops& ops, const CommonClock& clock, uint64_t first_arrow, TraceWriter& writer);

}  // namespace opstamp
