#include "host/record/workload/tensor_keys.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/record/ops/ops.hpp"

namespace opstamp {
namespace {

constexpr size_t kMaxResources = 256;
constexpr std::array<std::string_view, 4> kFillNames{"random", "zeros", "index", "none"};

Shape read_shape(const TomlValue& list) {
  Shape shape;
  for (const TomlValue& size : list.array(0, kMaxTensorRank)) shape.push_back(size.integer(0, INT64_MAX));
  return shape;
}

void read_fill(const TomlValue& table, TensorDeclaration& tensor) {
  const bool is_convertible = element_bytes(tensor.config.spec.dtype) != 0;
  if (!is_convertible) tensor.fill = Fill::kNone;
  const auto fill = table.find("fill");
  if (!fill) return;
  tensor.fill = fill->is_integer() ? Fill::kConstant : static_cast<Fill>(fill->choice(kFillNames));
  if (fill->is_integer()) tensor.constant = fill->integer(INT32_MIN, INT32_MAX);
  if (!is_convertible && tensor.fill != Fill::kNone) fill->fail("must be \"none\" for a block-float type");
}

}  // namespace

std::vector<CoreRange> read_rectangles(const TomlValue& list, const Chip& chip) {
  std::vector<CoreRange> ranges;
  for (const TomlValue& rectangle : list.array(1, kMaxListValues)) {
    if (!rectangle.is_array()) list.fail("must be a list of rectangles, such as [[0, 0, 1, 1]]");
    std::vector<uint16_t> at;
    for (const TomlValue& number : rectangle.array(4, 4)) at.push_back(number.integer(0, UINT16_MAX));
    if (at[0] > at[2] || at[1] > at[3]) rectangle.fail("must be x0, y0, x1, y1, with x0 <= x1 and y0 <= y1");
    if (at[2] >= chip.grid_x || at[3] >= chip.grid_y) {
      rectangle.fail(fmt::format("reaches core ({},{}), outside the {}x{} grid", at[2], at[3], chip.grid_x,
                                 chip.grid_y));
    }
    ranges.push_back({{at[0], at[1]}, {at[2], at[3]}});
  }
  return ranges;
}

TensorDeclaration read_tensor(const std::string& name, const TomlValue& table, const Chip& chip) {
  table.allow_only(Keys{"shape", "dtype", "layout", "tile", "memory", "scheme", "grid", "orientation",
                        "shard_shape", "shard_align", "distribution", "dims", "fill"});
  TensorDeclaration tensor{name, table.place()};
  TensorSpec& spec = tensor.config.spec;
  table.read("dtype", spec.dtype, kDataTypeNames);
  table.read("layout", spec.layout, kLayoutNames);
  table.read("scheme", spec.scheme, kSchemeNames);
  table.read("orientation", spec.orientation, kOrientationNames);
  table.read("shard_align", spec.shard_align, kShardAlignNames);
  table.read("distribution", spec.distribution, kDistributionNames);
  if (const auto shape = table.find("shape")) spec.shape = read_shape(*shape);
  tensor.has_shape = table.find("shape").has_value();
  if (const auto shape = table.find("shard_shape")) spec.shard_shape = read_shape(*shape);
  if (const auto grid = table.find("grid")) spec.grid = read_rectangles(*grid, chip);
  if (const auto tile = table.find("tile")) {
    const std::vector<TomlValue> sides = tile->array(2, 2);
    spec.tile_height = sides[0].integer(0, UINT32_MAX);
    spec.tile_width = sides[1].integer(0, UINT32_MAX);
  }
  if (const auto dims = table.find("dims")) {
    for (const TomlValue& dim : dims->array(0, kMaxTensorRank))
      spec.dims.push_back(dim.integer(INT32_MIN, INT32_MAX));
  }
  if (spec.scheme != Scheme::kInterleaved || !spec.grid.empty()) tensor.config.memory = Memory::kL1;
  table.read("memory", tensor.config.memory, kMemoryNames);
  if (tensor.config.memory == Memory::kDram && !spec.grid.empty())
    table.fail("is in DRAM, so it has no grid");
  read_fill(table, tensor);
  return tensor;
}

std::vector<std::string> read_names(const TomlValue& list) {
  std::vector<std::string> names;
  for (const TomlValue& name : list.array(0, kMaxResources)) names.push_back(name.text());
  return names;
}

LibraryCall read_library_call(const TomlValue& step) {
  step.allow_only(Keys{"op", "id", "repeat", "cores", "inputs", "output", "scalar", "dim"});
  std::vector<std::string_view> names(kLibraryOpNames.begin(), kLibraryOpNames.end());
  names.insert(names.end(), ops::kFunctionNames.begin(), ops::kFunctionNames.end());
  const size_t chosen = step.find("op")->choice(names);
  LibraryCall call;
  call.op = static_cast<LibraryOp>(std::min(chosen, kLibraryOpNames.size()));
  if (call.op == LibraryOp::kElementwise)
    call.function = static_cast<ops::Function>(chosen - kLibraryOpNames.size());
  const TomlValue inputs = *step.find("inputs");
  const bool may_be_binary = call.op == LibraryOp::kElementwise && call.function <= ops::Function::kMinimum;
  inputs.array(call.op == LibraryOp::kMatmul ? 2 : 1, call.op == LibraryOp::kMatmul || may_be_binary ? 2 : 1);
  call.inputs = read_names(inputs);
  const auto output = step.find("output");
  if (!output) step.fail("needs \"output\", a name for its result");
  call.output = output->text();
  if (const auto scalar = step.find("scalar")) {
    if (call.op != LibraryOp::kElementwise || call.inputs.size() > 1)
      scalar->fail("is only for elementwise ops with one input");
    call.scalar = scalar->integer(INT32_MIN, INT32_MAX);
  }
  if (const auto dim = step.find("dim")) {
    if (call.op < LibraryOp::kReduceSum || call.op > LibraryOp::kReduceMin)
      dim->fail("is only for reductions");
    call.dim = dim->integer(INT32_MIN, INT32_MAX);
  }
  return call;
}

void read_resources(const TomlValue& table, LaunchStep& step) {
  if (const auto tensors = table.find("tensors")) step.tensors = read_names(*tensors);
  table.read("semaphores", step.semaphores, 0, kMaxResources);
  const auto buffers = table.find("circular_buffers");
  if (!buffers) return;
  for (const TomlValue& buffer : buffers->array(0, kMaxResources)) {
    buffer.allow_only(Keys{"pages", "page_bytes"});
    CircularBufferSpec& spec = step.circular_buffers.emplace_back();
    buffer.read("pages", spec.pages, 1, INT32_MAX);
    buffer.read("page_bytes", spec.page_bytes, 1, INT32_MAX);
    if (spec.page_bytes % sizeof(uint32_t) != 0) buffer.find("page_bytes")->fail("must be a multiple of 4");
  }
}

}  // namespace opstamp
