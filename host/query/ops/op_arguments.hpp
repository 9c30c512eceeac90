// The `arguments` table: each op's attributes, and then the arguments of its kernels.
#pragma once

#include <functional>

#include "host/store/ops.hpp"

namespace opstamp {

struct OpArgument {
  std::string name;  // "arg0", "arg1" and so on for a kernel's
  std::string text;
  std::optional<double> number;  // if the text is one
};

// Calls take(row, argument) for each, in the order of rows.
void each_argument(const Ops& ops, const std::function<void(size_t row, const OpArgument&)>& take);

}  // namespace opstamp
