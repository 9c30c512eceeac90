#include "host/record/ops/reference.hpp"

#include <algorithm>

namespace opstamp::ops {

Matrices::Matrices(const Shape& shape) {
  for (const uint64_t size : shape) {
    batches *= height;
    height = width;
    width = size;
  }
}

namespace reference {
namespace {

// Computed in 64 bits and then cut to 32, which is how the kernels wrap.
int32_t apply(Function function, int64_t a, int64_t b) {
  switch (function) {
    case Function::kAdd: return static_cast<int32_t>(a + b);
    case Function::kSubtract: return static_cast<int32_t>(a - b);
    case Function::kMultiply: return static_cast<int32_t>(a * b);
    case Function::kMaximum: return static_cast<int32_t>(std::max(a, b));
    case Function::kMinimum: return static_cast<int32_t>(std::min(a, b));
    case Function::kRelu: return static_cast<int32_t>(std::max<int64_t>(a, 0));
    case Function::kNegate: return static_cast<int32_t>(-a);
    case Function::kAbs: return static_cast<int32_t>(std::abs(a));
    case Function::kShiftRight: return static_cast<int32_t>(a >> b);
  }
  return 0;
}

}  // namespace

Values matmul(const Values& left, Matrices size, const Values& right, uint64_t columns) {
  Values product(size.batches * size.height * columns);
  for (uint64_t row = 0; row < size.batches * size.height; ++row) {
    const uint64_t matrix = row / size.height * size.width * columns % right.size();
    for (uint64_t k = 0; k < size.width; ++k) {
      for (uint64_t column = 0; column < columns; ++column) {
        int32_t& sum = product[row * columns + column];
        sum = static_cast<int32_t>(sum + int64_t{left[row * size.width + k]} *
                                             right[matrix + k * columns + column]);
      }
    }
  }
  return product;
}

Values elementwise(Function function, const Values& first, const Values& second) {
  Values result(first.size());
  for (size_t i = 0; i < first.size(); ++i) result[i] = apply(function, first[i], second[i % second.size()]);
  return result;
}

Values reduce(Function function, const Values& input, Matrices size, bool along_rows) {
  Values result(size.batches * (along_rows ? size.height : size.width));
  for (size_t i = 0; i < input.size(); ++i) {
    const uint64_t row = i / size.width;
    const uint64_t column = i % size.width;
    int32_t& folded = result[along_rows ? row : row / size.height * size.width + column];
    folded = (along_rows ? column : row % size.height) == 0 ? input[i] : apply(function, folded, input[i]);
  }
  return result;
}

Values transpose(const Values& input, Matrices size) {
  Values result(input.size());
  for (size_t i = 0; i < input.size(); ++i) {
    const uint64_t row = i / size.width;
    result[(row / size.height * size.width + i % size.width) * size.height + row % size.height] = input[i];
  }
  return result;
}

Values argmax(const Values& input, Matrices size) {
  Values result;
  for (auto row = input.begin(); row != input.end(); row += size.width) {
    result.push_back(std::max_element(row, row + size.width) - row);
  }
  return result;
}

}  // namespace reference
}  // namespace opstamp::ops
