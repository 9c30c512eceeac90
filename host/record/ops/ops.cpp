#include "host/record/ops/ops.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/record/ops/reference.hpp"

namespace opstamp::ops {
namespace {

// By Function.
constexpr std::array<const char*, 9> kOpCodes{"Add",  "Subtract", "Multiply", "Maximum",   "Minimum",
                                              "Relu", "Negate",   "Abs",      "ShiftRight"};

std::string op_code(Function function) { return kOpCodes.at(static_cast<size_t>(function)); }

Shape with_last(Shape shape, size_t from_end, uint64_t size) {
  shape[shape.size() - from_end] = size;
  return shape;
}

uint64_t tiles_in(uint64_t elements) { return divide_up(elements, kTileSide); }

Tensor run_matmul(Queue& queue, const Tensor& left, const Tensor& right, const Output& output) {
  for (const Tensor& input : {left, right}) check_operand("Matmul", *input, 2);
  const Matrices size(left->shape());
  const Matrices other(right->shape());
  const bool is_shared = other.batches == 1;
  if (other.height != size.width ||
      (!is_shared && !std::equal(left->shape().begin(), left->shape().end() - 2, right->shape().begin(),
                                 right->shape().end() - 2))) {
    throw Error(fmt::format("Matmul takes [..., M, K] and either [K, N] or [..., K, N], not {} and {}",
                            describe(*left), describe(*right)));
  }
  // Integer products are exact, which is what the highest fidelity means.
  return launch_tiled(
      queue,
      {.name = "Matmul",
       .reader = "matmul_reader.cpp",
       .compute = "matmul_compute.cpp",
       .inputs = {left, right},
       .shape = with_last(left->shape(), 1, other.width),
       .args = {{Arg::kInnerSize, size.width}, {Arg::kShared, is_shared}},
       .reads_per_tile = tiles_in(size.width),
       .details = {.attributes = {{"bcast_batch", is_shared ? "true" : "false"}},
                   .fidelity = "HiFi4",
                   .operations = 2 * left->elements() * other.width},
       .reference =
           [=](const auto& inputs) { return reference::matmul(*inputs[0], size, *inputs[1], other.width); }},
      output);
}

Tensor run_binary(Queue& queue, Function function, const Tensor& first, const Tensor& second,
                  const Output& output) {
  const std::string name = op_code(function);
  if (function > Function::kMinimum) throw Error(name + " takes one tensor");
  for (const Tensor& input : {first, second}) check_operand(name, *input, 1);
  const bool is_row = first->shape() != second->shape();
  if (is_row &&
      (second->elements() != second->shape().back() || second->shape().back() != first->shape().back())) {
    throw Error(fmt::format("{} takes two tensors of one shape, or a tensor and a row, not {} and {}", name,
                            describe(*first), describe(*second)));
  }
  return launch_tiled(
      queue,
      {.name = name,
       .reader = "binary_reader.cpp",
       .compute = "binary_compute.cpp",
       .inputs = {first, second},
       .shape = first->shape(),
       .args = {{Arg::kFunction, static_cast<uint32_t>(function)}, {Arg::kShared, is_row}},
       .works_in_place = true,
       .details = {.attributes = {{"function", std::string(name_in(kFunctionNames, function))},
                                  {"broadcast", is_row ? "row" : "none"}},
                   .operations = first->elements()},
       .reference =
           [=](const auto& inputs) { return reference::elementwise(function, *inputs[0], *inputs[1]); }},
      output);
}

Tensor run_unary(Queue& queue, Function function, const Tensor& input, std::optional<int32_t> scalar,
                 const Output& output) {
  const std::string name = op_code(function);
  check_operand(name, *input, 1);
  const bool needs_scalar = function <= Function::kMinimum || function == Function::kShiftRight;
  if (needs_scalar != scalar.has_value())
    throw Error(name + (needs_scalar ? " of one tensor needs a scalar" : " takes no scalar"));
  if (function == Function::kShiftRight && (*scalar < 0 || *scalar > 31))
    throw Error(fmt::format("ShiftRight shifts by 0 to 31, not {}", *scalar));
  OpDetails details{.attributes = {{"function", std::string(name_in(kFunctionNames, function))}},
                    .operations = input->elements()};
  if (scalar) details.attributes.push_back({"scalar", std::to_string(*scalar)});
  return launch_tiled(
      queue,
      {.name = name,
       .reader = "unary_reader.cpp",
       .compute = "unary_compute.cpp",
       .inputs = {input},
       .shape = input->shape(),
       .args = {{Arg::kFunction, static_cast<uint32_t>(function)}, {Arg::kScalar, scalar.value_or(0)}},
       .works_in_place = true,
       .details = details,
       .reference =
           [=](const auto& inputs) {
             return reference::elementwise(function, *inputs[0], {scalar.value_or(0)});
           }},
      output);
}

Tensor run_reduce(Queue& queue, Function function, const Tensor& input, int64_t dim, const Output& output) {
  if (function != Function::kAdd && function != Function::kMaximum && function != Function::kMinimum) {
    throw Error("Reduce takes add, maximum or minimum");
  }
  const std::string name = "Reduce" + (function == Function::kAdd ? "Sum" : op_code(function).substr(0, 3));
  check_operand(name, *input, 1);
  const auto rank = static_cast<int64_t>(input->shape().size());
  const int64_t from_end = dim < 0 ? -std::max<int64_t>(dim, -INT32_MAX) : rank - dim;
  if (from_end < 1 || from_end > std::min<int64_t>(rank, 2)) {
    throw Error(fmt::format("{} reduces one of the last two dimensions of {}, not dimension {}", name,
                            describe(*input), dim));
  }
  const Matrices size(input->shape());
  const bool along_rows = from_end == 1;
  const uint64_t inner = along_rows ? size.width : size.height;
  return launch_tiled(
      queue,
      {.name = name,
       .reader = "reduce_reader.cpp",
       .compute = "reduce_compute.cpp",
       .inputs = {input},
       .shape = with_last(input->shape(), from_end, 1),
       .args = {{Arg::kFunction, static_cast<uint32_t>(function)},
                {Arg::kInnerSize, inner},
                {Arg::kAlongRows, along_rows}},
       .reads_per_tile = tiles_in(inner),
       .details = {.attributes = {{"function", std::string(name_in(kFunctionNames, function))},
                                  {"dim", std::to_string(-from_end)}},
                   .operations = input->elements()},
       .reference =
           [=](const auto& inputs) { return reference::reduce(function, *inputs[0], size, along_rows); }},
      output);
}

Tensor run_transpose(Queue& queue, const Tensor& input, const Output& output) {
  check_operand("Transpose", *input, 2);
  const Matrices size(input->shape());
  return launch_tiled(
      queue,
      {.name = "Transpose",
       .reader = "transpose_reader.cpp",
       .compute = "transpose_compute.cpp",
       .inputs = {input},
       .shape = with_last(with_last(input->shape(), 1, size.height), 2, size.width),
       .details = {.attributes = {{"dims", "-2 -1"}}},
       .reference = [=](const auto& inputs) { return reference::transpose(*inputs[0], size); }},
      output);
}

Tensor run_reshard(Queue& queue, const Tensor& input, const Output& output) {
  check_operand("Reshard", *input, 1);
  return launch_tiled(queue,
                      {.name = "Reshard",
                       .reader = "unary_reader.cpp",
                       .inputs = {input},
                       .shape = input->shape(),
                       .reference = [](const auto& inputs) { return *inputs[0]; }},
                      output);
}

Tensor run_argmax(Queue& queue, const Tensor& input, const Output& output) {
  check_operand("Argmax", *input, 1);
  const Matrices size(input->shape());
  Tensor result = make_output(queue, "Argmax", *input, with_last(input->shape(), 1, 1), output);
  queue.run_on_host(
      "Argmax",
      {.attributes = {{"dim", "-1"}},
       .operations = input->elements(),
       .moved_bytes = (input->placement().num_pages() + result->placement().num_pages()) *
                      input->placement().page_bytes()},
      {{input}, {result}, [=](const auto& inputs) { return reference::argmax(*inputs[0], size); }});
  return result;
}

}  // namespace

Tensor matmul(Queue& queue, const Tensor& left, const Tensor& right, const Output& output) {
  return queue.graph().call("ops::matmul", {{"left", left}, {"right", right}, {"output", output}},
                            [&] { return run_matmul(queue, left, right, output); });
}

Tensor binary(Queue& queue, Function function, const Tensor& first, const Tensor& second,
              const Output& output) {
  return queue.graph().call(
      "ops::" + std::string(name_in(kFunctionNames, function)),
      {{"function", function}, {"first", first}, {"second", second}, {"output", output}},
      [&] { return run_binary(queue, function, first, second, output); });
}

Tensor unary(Queue& queue, Function function, const Tensor& input, std::optional<int32_t> scalar,
             const Output& output) {
  return queue.graph().call(
      "ops::" + std::string(name_in(kFunctionNames, function)),
      {{"function", function}, {"input", input}, {"scalar", scalar}, {"output", output}},
      [&] { return run_unary(queue, function, input, scalar, output); });
}

Tensor reduce(Queue& queue, Function function, const Tensor& input, int64_t dim, const Output& output) {
  return queue.graph().call("ops::reduce",
                            {{"function", function}, {"input", input}, {"dim", dim}, {"output", output}},
                            [&] { return run_reduce(queue, function, input, dim, output); });
}

Tensor transpose(Queue& queue, const Tensor& input, const Output& output) {
  return queue.graph().call("ops::transpose", {{"input", input}, {"output", output}},
                            [&] { return run_transpose(queue, input, output); });
}

Tensor reshard(Queue& queue, const Tensor& input, const Output& output) {
  return queue.graph().call("ops::reshard", {{"input", input}, {"output", output}},
                            [&] { return run_reshard(queue, input, output); });
}

Tensor argmax(Queue& queue, const Tensor& input, const Output& output) {
  return queue.graph().call("ops::argmax", {{"input", input}, {"output", output}},
                            [&] { return run_argmax(queue, input, output); });
}

}  // namespace opstamp::ops
