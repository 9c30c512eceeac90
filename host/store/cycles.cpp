#include "host/store/cycles.hpp"

#include <algorithm>
#include <cmath>

namespace opstamp {

Cycles length_of(const Interval& interval) {
  if (!interval.begin_cycle || !interval.end_cycle) return std::nullopt;
  const auto cycles = static_cast<int64_t>(*interval.end_cycle - *interval.begin_cycle);
  return cycles >= 0 ? std::optional(cycles) : std::nullopt;
}

int64_t to_ns(int64_t cycles, uint32_t clock_mhz) {
  const __int128 scaled = (cycles < 0 ? -__int128{cycles} : __int128{cycles}) * 1000;
  __int128 ns = scaled / clock_mhz;
  const __int128 twice_rest = scaled % clock_mhz * 2;
  if (twice_rest > clock_mhz || (twice_rest == clock_mhz && ns % 2 == 1)) ++ns;
  const auto size = static_cast<int64_t>(std::min<__int128>(ns, INT64_MAX));
  return cycles < 0 ? -size : size;
}

int64_t to_ns(double cycles, uint32_t clock_mhz) {
  return std::llrint(std::clamp(cycles * 1000 / clock_mhz, -9e18, 9e18));
}

}  // namespace opstamp
