// One row for an op that ran on several devices.
#pragma once

#include <functional>
#include <vector>

#include "host/query/report/line.hpp"

namespace opstamp::report {

// Its devices wait for each other, so the slowest is only the one that came first.
bool is_collective(std::string_view name);

// Keeps the slowest device's row, or for a collective the lowest device's with the mean duration.
// Rows are matched by name, their inputs' shapes and op id; or by order, where devices share no id.
// With `is_wanted`, a launch is kept, whole, only if one of its rows is wanted.
std::vector<Line> merge_devices(std::vector<Line> ops,
                                const std::function<bool(const Line&)>& is_wanted = {});

// If not, each line is a launch of its own.
bool has_several_devices(const std::vector<Line>& ops);

// Its two steps: the rows of each launch, and the op that stands for one launch's rows.
std::vector<std::vector<size_t>> group_launches(const std::vector<Line>& ops);
Line merge_group(std::vector<Line> members);

}  // namespace opstamp::report
