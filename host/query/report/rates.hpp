// An op's label, its DRAM and FLOPs rates, and what bounds it.
#pragma once

#include <string>

#include "host/query/report/line.hpp"

namespace opstamp::report {

// A cell that cannot be worked out stays blank.
void rate(RatedLine& op, const Peaks& peaks);

// "HiFi2 BF16 x BFP8 => BF16"
std::string precision_of(const RatedLine& op);

}  // namespace opstamp::report
