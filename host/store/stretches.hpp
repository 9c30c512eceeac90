// Spans of cycles that do not overlap, and how many of their cycles lie between two times.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace opstamp {

class Stretches {
 public:
  // In the order of their begins. One that touches the last is joined to it.
  void add(uint64_t begin_cycle, uint64_t end_cycle) {
    if (!all_.empty() && begin_cycle <= all_.back().end_cycle) {
      all_.back().end_cycle = std::max(all_.back().end_cycle, end_cycle);
    } else {
      all_.push_back({begin_cycle, end_cycle, cycles_until(begin_cycle)});
    }
  }

  uint64_t cycles_between(uint64_t begin_cycle, uint64_t end_cycle) const {
    return cycles_until(end_cycle) - cycles_until(begin_cycle);
  }

 private:
  struct Stretch {
    uint64_t begin_cycle = 0;
    uint64_t end_cycle = 0;
    uint64_t cycles_before = 0;  // in earlier stretches
  };

  uint64_t cycles_until(uint64_t cycle) const {
    const auto after = std::ranges::upper_bound(all_, cycle, {}, &Stretch::begin_cycle);
    if (after == all_.begin()) return 0;
    const Stretch& last = *(after - 1);
    return last.cycles_before + std::min(cycle, last.end_cycle) - last.begin_cycle;
  }

  std::vector<Stretch> all_;
};

}  // namespace opstamp
