#include "host/base/tensor/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/text.hpp"

namespace opstamp {

void check_shape_size(std::span<const uint64_t> shape, std::string_view what) {
  if (shape.size() > kMaxTensorRank) {
    throw InvalidSpec("too_large", fmt::format("the {} has {} dimensions, and the limit is {}", what,
                                               grouped(shape.size()), kMaxTensorRank));
  }
  uint64_t room = kMaxTensorElements;
  for (const uint64_t entry : shape) room /= std::max<uint64_t>(entry, 1);
  if (room == 0) {
    throw InvalidSpec("too_large", fmt::format("the {} {} passes the limit of {} elements", what,
                                               shape_text(shape), grouped(kMaxTensorElements)));
  }
}

uint64_t volume_of(std::span<const uint64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies<>());
}

Shape aligned_shape(Shape shape, std::span<const uint64_t> steps) {
  if (shape.size() < steps.size()) shape = folded_shape(shape, steps.size());
  const std::span<uint64_t> tail = std::span(shape).last(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) tail[i] = multiple_above(tail[i], steps[i]);
  return shape;
}

Shape folded_shape(std::span<const uint64_t> shape, size_t rank) {
  Shape folded(rank, 1);
  for (size_t i = 0; i < shape.size(); ++i) {
    const size_t from_end = shape.size() - i;
    folded[from_end < rank ? rank - from_end : 0] *= shape[i];
  }
  return folded;
}

uint64_t flatten_index(std::span<const uint64_t> index, std::span<const uint64_t> shape) {
  uint64_t position = 0;
  for (size_t i = 0; i < shape.size(); ++i) position = position * shape[i] + index[i];
  return position;
}

Shape unflatten_index(uint64_t position, std::span<const uint64_t> shape) {
  Shape index(shape.size());
  for (size_t i = shape.size(); i-- > 0;) {
    index[i] = position % shape[i];
    position /= shape[i];
  }
  return index;
}

std::string shape_text(std::span<const uint64_t> shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

}  // namespace opstamp
