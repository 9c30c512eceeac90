// How long each core ran its kernels in one launch. Every output that gives a core's time takes it from here.
#pragma once

#include <span>
#include <vector>

#include "host/store/cycles.hpp"
#include "host/store/records.hpp"

namespace opstamp {

// The first begin and the last end of some intervals. One that is still open leaves it without an end.
class Hull {
 public:
  void add(const Interval& interval) {
    first_ = std::min(first_, interval.begin_cycle.value_or(UINT64_MAX));
    last_ = std::max(last_, interval.end_cycle.value_or(0));
    has_begin_ = has_begin_ || interval.begin_cycle;
    has_end_ = has_end_ || interval.end_cycle;
    is_open_ = is_open_ || (interval.begin_cycle && !interval.end_cycle);
  }
  Interval interval() const {
    Interval hull;
    if (has_begin_) hull.begin_cycle = first_;
    if (has_end_ && !is_open_) hull.end_cycle = last_;
    return hull;
  }

 private:
  uint64_t first_ = UINT64_MAX;
  uint64_t last_ = 0;
  bool has_begin_ = false;
  bool has_end_ = false;
  bool is_open_ = false;
};

struct CoreSpan {
  CoreCoord core;
  Interval kernel;                   // it has no end if any of the core's kernels never ended
  std::vector<const RiscRun*> runs;  // whose kernels began, and whose clocks are sound
};

// One for each core that has a RISC among `runs`, in the order of cores. Interrupt levels are left out.
std::vector<CoreSpan> core_spans(std::span<const RiscRun> runs);

}  // namespace opstamp
