// An op's label, its DRAM and FLOPs rates, and what bounds it.
#pragma once

#include <string>

#include "host/query/report/line.hpp"

namespace opstamp::report {

// An op that reaches this share of a peak is bound by it.
inline constexpr double kBoundPercent = 65;

// A cell that cannot be worked out stays blank. `active_experts` is for a sparse matmul with no `nnz`.
void rate(RatedLine& op, const Peaks& peaks, const Count& active_experts = {});

// "DRAM", "FLOP", "BOTH" or "SLOW", even for an op that uses no DRAM; or "" if its rates are unknown.
std::string limit_of(const RatedLine& op);

// "HiFi2 BF16 x BFP8 => BF16"
std::string precision_of(const RatedLine& op);

}  // namespace opstamp::report
