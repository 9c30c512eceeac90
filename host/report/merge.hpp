// One row for an op that ran on several devices.
#pragma once

#include <vector>

#include "host/report/op.hpp"

namespace opstamp::report {

// Keeps the slowest device's row, or for a collective the lowest device's with the mean duration.
// Rows are matched by op id. Where devices share no id, they are matched by name and order.
std::vector<Op> merge_devices(std::vector<Op> ops);

}  // namespace opstamp::report
