// What to try next, with the figures that suggest it.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/line.hpp"

namespace opstamp::report {

// The op must have been rated.
std::vector<std::string> advise_on_op(const RatedLine& op, const Peaks& peaks);

// On host ops and gaps.
std::vector<std::string> advise_on_run(const std::vector<RatedLine>& ops);

}  // namespace opstamp::report
