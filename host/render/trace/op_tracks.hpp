// The tracks of a timeline that come from the op table: the host's work, signposts, and each device's ops.
#pragma once

#include <map>

#include "host/render/trace/trace_writer.hpp"
#include "host/store/ops.hpp"

namespace opstamp {

class CommonClock;

// By device and serial, the time to which a launch that never ended is drawn.
using CutOffs = std::map<std::pair<uint16_t, uint32_t>, uint64_t>;

void write_op_tracks(const Ops& ops, const CommonClock& clock, const CutOffs& cut_offs, TraceWriter& writer);

}  // namespace opstamp
