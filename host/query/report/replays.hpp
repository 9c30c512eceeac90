// The time of each whole replay of a trace.
#pragma once

#include "host/query/report/line.hpp"

namespace opstamp::report {

// On the device that took longest over it.
struct Replay {
  uint64_t trace_id = 0;
  uint64_t number = 0;
  Count device;
  size_t ops = 0;
  Number kernel_ns;  // the ops' sum. Each figure is unknown if one of its parts is
  Number whole_ns;   // from the first kernel's start to the last one's end
};

// `lines` are one input's, unmerged and in the order that they ran.
std::vector<Replay> replays_in(const std::vector<Line>& lines);

}  // namespace opstamp::report
