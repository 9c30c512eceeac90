// The ops as plain loops over logical elements. They know nothing of tiles or placement.
#pragma once

#include <opstamp/op_args.hpp>

#include "host/record/ops/tensor.hpp"

namespace opstamp::ops {

// A tensor as a stack of matrices. Missing dimensions are 1.
struct Matrices {
  explicit Matrices(const Shape& shape);

  uint64_t batches = 1;
  uint64_t height = 1;
  uint64_t width = 1;
};

namespace reference {

// `right` is one matrix, or one for each of `left`'s.
Values matmul(const Values& left, Matrices size, const Values& right, uint64_t columns);
// `second` repeats as often as it needs to.
Values elementwise(Function function, const Values& first, const Values& second);
Values reduce(Function function, const Values& input, Matrices size, bool along_rows);
Values transpose(const Values& input, Matrices size);
Values argmax(const Values& input, Matrices size);

}  // namespace reference
}  // namespace opstamp::ops
