// What to try on one op, with the figures that suggest it, and the most that each could gain.
#pragma once

#include "host/query/report/line.hpp"

namespace opstamp::report {

// The op must have been rated. The greatest gain comes first.
std::vector<Tip> tips_for(const RatedLine& op, const Peaks& peaks);

}  // namespace opstamp::report
