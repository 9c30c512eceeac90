// Lengths of time in a device's cycles, and in ns.
#pragma once

#include "host/base/run.hpp"

namespace opstamp {

using Cycles = std::optional<int64_t>;

// In a file that a user may have edited, no op takes longer.
inline constexpr double kDayNs = 86400e9;

// Nothing if an end is unknown, or it runs backwards.
Cycles length_of(const Interval& interval);

// `cycles * 1000 / MHz`, rounded half to even.
int64_t to_ns(int64_t cycles, uint32_t clock_mhz);
int64_t to_ns(double cycles, uint32_t clock_mhz);
// The same, for a clock of any rate.
int64_t to_ns(int64_t cycles, const Chip& chip);
int64_t to_ns(double cycles, const Chip& chip);

}  // namespace opstamp
