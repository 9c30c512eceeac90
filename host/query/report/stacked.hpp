// Device time summed by op, by where its first input lives, or by category.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/line.hpp"

namespace opstamp::report {

enum class GroupBy : uint8_t { kOp, kMemory, kCategory };

struct Stack {
  std::string name;
  Count device;  // only if devices are kept apart
  std::string category;
  size_t count = 0;
  double time_ns = 0;
  double percent = 0;  // of its device's time
  // Of the ops' FLOPs %.
  Number least;
  Number most;
  Number mean;
  Number deviation;
  Number weighted_mean;
};

// "Compute", "CCL" for a collective, "DM", "TM", "Host" or "Other".
std::string_view category_of(const RatedLine& op);

std::string stack_name(const RatedLine& op, GroupBy group_by);

// The longest comes first.
std::vector<Stack> stack_ops(const std::vector<RatedLine>& ops, GroupBy group_by, bool by_device);

}  // namespace opstamp::report
