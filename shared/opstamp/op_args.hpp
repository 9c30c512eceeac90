// The arguments that the host gives the op library's kernels. Freestanding.
#pragma once

#include <stdint.h>

namespace opstamp::ops {

inline constexpr uint32_t kTileSide = 32;
inline constexpr uint32_t kTileElements = kTileSide * kTileSide;

// The launch's tensors and circular buffers both come in this order.
enum Operand : uint32_t { kOutput, kFirstInput, kSecondInput };

// Sizes are in elements, without padding.
enum class Arg : uint32_t {
  kOutputHeight,
  kOutputWidth,
  kInnerSize,  // the dimension that a matmul or a reduction sums over
  kFunction,
  kScalar,
  kShared,     // 1 if the second input is one matrix for all batches, or one row for all rows
  kAlongRows,  // 1 if a reduction leaves one value for each row
  kFirstPage,  // from here on, the output pages that this core makes
};

enum class Function : uint32_t {
  kAdd,
  kSubtract,
  kMultiply,
  kMaximum,
  kMinimum,
  kRelu,
  kNegate,
  kAbs,
  kShiftRight
};

}  // namespace opstamp::ops
