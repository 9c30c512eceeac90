// The op library. Ops compute on int32 in 32x32 tiles, wrapping at 32 bits, under any placement. Each
// device op's result is read back and compared with the host's. All throw Error for operands that do not
// suit.
#pragma once

#include "host/record/ops/tiled_op.hpp"

namespace opstamp::ops {

// By Function.
inline constexpr std::array<std::string_view, 9> kFunctionNames{
    "add", "subtract", "multiply", "maximum", "minimum", "relu", "negate", "abs", "shift_right"};

inline std::string graph_text(Function function) { return enum_text("Function", kFunctionNames, function); }

// [..., M, K] by [K, N], or by [..., K, N] with the same batches.
Tensor matmul(Queue& queue, const Tensor& left, const Tensor& right, const Output& output = {});

// kAdd to kMinimum. `second` has the shape of `first`, or is one row to use for all of its rows.
Tensor binary(Queue& queue, Function function, const Tensor& first, const Tensor& second,
              const Output& output = {});

// kRelu, kNegate and kAbs take no scalar. The other functions take it as their second operand.
Tensor unary(Queue& queue, Function function, const Tensor& input,
             std::optional<int32_t> scalar = std::nullopt, const Output& output = {});

// kAdd, kMaximum or kMinimum over one of the last two dimensions, which stays with size 1.
Tensor reduce(Queue& queue, Function function, const Tensor& input, int64_t dim, const Output& output = {});

// Swaps the last two dimensions.
Tensor transpose(Queue& queue, const Tensor& input, const Output& output = {});

// Copies the tensor to the output's placement.
Tensor reshard(Queue& queue, const Tensor& input, const Output& output);

// Runs on the host: the place of each row's first largest element.
Tensor argmax(Queue& queue, const Tensor& input, const Output& output = {});

}  // namespace opstamp::ops
