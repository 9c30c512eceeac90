#include "host/store/cycles.hpp"

#include <algorithm>
#include <cmath>

namespace opstamp {

Cycles length_of(const Interval& interval) {
  if (!interval.begin_cycle || !interval.end_cycle) return std::nullopt;
  const auto cycles = static_cast<int64_t>(*interval.end_cycle - *interval.begin_cycle);
  return cycles >= 0 ? std::optional(cycles) : std::nullopt;
}

namespace {

int64_t to_ns_at_hz(int64_t cycles, uint64_t hz) {
  const __int128 scaled = (cycles < 0 ? -__int128{cycles} : __int128{cycles}) * 1'000'000'000;
  __int128 ns = scaled / hz;
  const __int128 twice_rest = scaled % hz * 2;
  if (twice_rest > hz || (twice_rest == hz && ns % 2 == 1)) ++ns;
  const auto size = static_cast<int64_t>(std::min<__int128>(ns, INT64_MAX));
  return cycles < 0 ? -size : size;
}

int64_t to_ns_at_mhz(double cycles, double mhz) {
  return std::llrint(std::clamp(cycles * 1000 / mhz, -9e18, 9e18));
}

}  // namespace

int64_t to_ns(int64_t cycles, uint32_t clock_mhz) {
  return to_ns_at_hz(cycles, clock_mhz * uint64_t{1'000'000});
}
int64_t to_ns(int64_t cycles, const Chip& chip) { return to_ns_at_hz(cycles, hz_of(chip)); }
int64_t to_ns(double cycles, uint32_t clock_mhz) { return to_ns_at_mhz(cycles, clock_mhz); }
int64_t to_ns(double cycles, const Chip& chip) { return to_ns_at_mhz(cycles, mhz_of(chip)); }

}  // namespace opstamp
