// What to try next, with the figures that suggest it.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/op.hpp"

namespace opstamp::report {

// The op must have been rated.
std::vector<std::string> advise_on_op(const Op& op, const Peaks& peaks);

// On host ops and gaps.
std::vector<std::string> advise_on_run(const std::vector<Op>& ops);

}  // namespace opstamp::report
