// One zone's figures over many passes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace opstamp {

inline void add_if_known(std::optional<uint64_t>& sum, const std::optional<uint64_t>& more) {
  if (sum && more) {
    *sum += *more;
  } else {
    sum.reset();
  }
}

struct ZoneTotal {
  uint64_t count = 0;
  uint64_t total_cycles = 0;
  uint64_t min_cycles = UINT64_MAX;
  uint64_t max_cycles = 0;
  std::optional<uint64_t> stall_cycles = 0;
  std::optional<uint64_t> corrected_cycles = 0;

  void add(const ZoneTotal& other) {
    count += other.count;
    total_cycles += other.total_cycles;
    min_cycles = std::min(min_cycles, other.min_cycles);
    max_cycles = std::max(max_cycles, other.max_cycles);
    add_if_known(stall_cycles, other.stall_cycles);
    add_if_known(corrected_cycles, other.corrected_cycles);
  }
};

}  // namespace opstamp
