// Between the released report's ops and the lines that refer to the `ops` table. It is not installed.
#pragma once

#include "host/compat/ops/report.hpp"

namespace opstamp::report {

Op op_of(const RatedLine& line);

// A table with a row for each op, and a line for each row.
OpReport lines_for(std::span<const Op> ops);

}  // namespace opstamp::report
