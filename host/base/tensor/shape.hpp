// Arithmetic on shapes, and the limits that keep it within 64 bits.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

inline constexpr size_t kMaxTensorRank = 32;
inline constexpr uint64_t kMaxTensorElements = uint64_t{1} << 56;  // of a tensor or a shard, with padding
inline constexpr uint64_t kMaxTensorBytes = uint64_t{1} << 62;     // reserved on all cores together
inline constexpr uint64_t kMaxTensorCores = 16384;

constexpr uint64_t divide_up(uint64_t number, uint64_t divisor) {
  return number / divisor + (number % divisor == 0 ? 0 : 1);
}

constexpr uint64_t multiple_above(uint64_t number, uint64_t step) { return divide_up(number, step) * step; }

// Throws InvalidSpec if the rank or the volume passes its limit. Entries of 0 count as 1, so that every
// partial product of an empty shape fits too. `what` names the shape in the message.
void check_shape_size(std::span<const uint64_t> shape, std::string_view what);

// The shape must have passed check_shape_size.
uint64_t volume_of(std::span<const uint64_t> shape);

// Prepends 1s up to the rank of `steps`, then rounds the trailing entries up to multiples of them.
Shape aligned_shape(Shape shape, std::span<const uint64_t> steps);

// Multiplies leading entries together, or prepends 1s, to reach `rank`, which is at least 1.
Shape folded_shape(std::span<const uint64_t> shape, size_t rank);

// Between an index and its position in row-major order. Both must lie inside `shape`.
uint64_t flatten_index(std::span<const uint64_t> index, std::span<const uint64_t> shape);
Shape unflatten_index(uint64_t position, std::span<const uint64_t> shape);

// "[2, 64, 96]"
std::string shape_text(std::span<const uint64_t> shape);

}  // namespace opstamp
