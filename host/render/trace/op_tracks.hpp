// The tracks of a timeline that come from the op table: the host's work, signposts, and each device's ops.
#pragma once

#include "host/query/ops/trace_clock.hpp"
#include "host/render/trace/trace_writer.hpp"

namespace opstamp {

// By device and serial, the time to which a launch that never ended is drawn.
using CutOffs = std::map<std::pair<uint16_t, uint32_t>, uint64_t>;

// `rows` are in launch order.
void write_op_tracks(std::span<const OpRow> rows, const TraceClock& clock, const CutOffs& cut_offs,
                     TraceWriter& writer);

}  // namespace opstamp
