#include "host/record/ops/tiled_op.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/record/ops/reference.hpp"

namespace opstamp::ops {
namespace {

constexpr uint32_t kTileBytes = kTileElements * sizeof(int32_t);
// One page fills while the other is in use.
constexpr CircularBufferSpec kDoubleBuffer{kTileBytes, 2};

// A core makes the tiles that it holds. Those bound for DRAM are dealt out in turn.
void share_work(const Chip& chip, const DeviceTensor& result, const Output& output, bool is_dry,
                Program& program) {
  const std::vector<CoreCoord> workers = output.cores.empty() ? cores_of(chip) : output.cores;
  const bool is_in_dram = result.info().memory == Memory::kDram;
  if (!is_in_dram && !output.cores.empty()) {
    throw Error(fmt::format("{} runs on the cores that hold {}, so it takes no list of cores", program.name,
                            describe(result)));
  }
  if (is_dry) {
    // Only the cores matter, and the tensor may have more pages than could be listed.
    program.cores = is_in_dram ? workers : result.placement().cores();
    program.cores.resize(std::min<uint64_t>(program.cores.size(), result.placement().num_pages()));
    return;
  }
  for (uint64_t page = 0; page < result.placement().num_pages(); ++page) {
    program.core_args[is_in_dram ? workers[page % workers.size()] : result.home_of(page).first].push_back(
        page);
  }
  for (const auto& [core, pages] : program.core_args) program.cores.push_back(core);
}

void declare_traffic(const TiledOp& op, const DeviceTensor& result, OpDetails& details) {
  const auto add = [&](const DeviceTensor& tensor, uint64_t bytes) {
    details.moved_bytes += bytes;
    if (tensor.info().memory == Memory::kDram) details.dram_bytes += bytes;
  };
  const uint64_t output_bytes = result.placement().num_pages() * kTileBytes;
  add(result, output_bytes);
  for (const Tensor& input : op.inputs) add(*input, output_bytes * op.reads_per_tile);
}

void add_kernels(Queue& queue, const TiledOp& op, Program& program) {
  for (const Risc risc : kRiscs) {
    const std::string file =
        risc == Risc::kBrisc ? "writer.cpp" : (risc == Risc::kNcrisc ? op.reader : op.compute);
    if (!file.empty()) program.kernels[index_of(risc)] = queue.build_from_library(file, risc);
  }
  program.circular_buffers.assign(1 + op.inputs.size(), kDoubleBuffer);
  if (op.compute.empty()) program.circular_buffers[kOutput].pages = 0;
}

}  // namespace

void check_operand(const std::string& op, const DeviceTensor& tensor, size_t least_rank) {
  const TensorSpec& spec = tensor.info().spec;
  const auto refuse = [&](const std::string& wanted, std::string_view found) {
    throw Error(fmt::format("{} takes only {}, and {} is {}", op, wanted, describe(tensor), found));
  };
  if (spec.dtype != DataType::kInt32) refuse("int32 tensors", name_in(kDataTypeNames, spec.dtype));
  if (spec.layout != Layout::kTile) refuse("tiled tensors", "row_major");
  if (spec.tile_height != kTileSide || spec.tile_width != kTileSide) {
    refuse("32x32 tiles", fmt::format("in {}x{} tiles", spec.tile_height, spec.tile_width));
  }
  if (spec.shape.size() < least_rank)
    refuse(fmt::format("tensors of rank {} or more", least_rank),
           fmt::format("of rank {}", spec.shape.size()));
  if (tensor.elements() == 0) refuse("tensors with elements", "empty");
}

Tensor make_output(Queue& queue, const std::string& op, const DeviceTensor& first_input, const Shape& shape,
                   const Output& output) {
  TensorConfig config{.memory = first_input.info().memory};
  if (shape == first_input.shape()) config.spec = first_input.info().spec;
  config = output.config.value_or(config);
  if (config.spec.shape.empty()) config.spec.shape = shape;
  const Shape& given = output.into ? output.into->shape() : config.spec.shape;
  if (given != shape) {
    throw Error(fmt::format("{} gives the shape [{}], but its output {} has [{}]", op, fmt::join(shape, ", "),
                            output.into ? output.into->info().name : output.name, fmt::join(given, ", ")));
  }
  Tensor result = output.into ? output.into : queue.create(output.name, config);
  check_operand(op, *result, 0);
  return result;
}

Tensor launch_tiled(Queue& queue, TiledOp op, const Output& output) {
  Tensor result = make_output(queue, op.name, *op.inputs.front(), op.shape, output);
  if (!op.works_in_place && std::ranges::find(op.inputs, result) != op.inputs.end()) {
    throw Error(fmt::format("{} cannot write over its input {}", op.name, describe(*result)));
  }
  if (!queue.graph().is_dry()) result->page_table();
  Program program{.name = op.name,
                  .args = std::vector<uint32_t>(static_cast<size_t>(Arg::kFirstPage)),
                  .details = op.details};
  const Matrices size(op.shape);
  op.args.insert({{Arg::kOutputHeight, size.height}, {Arg::kOutputWidth, size.width}});
  for (const auto& [arg, value] : op.args) program.args[static_cast<size_t>(arg)] = value;
  share_work(queue.chip(), *result, output, queue.graph().is_dry(), program);
  declare_traffic(op, *result, program.details);
  add_kernels(queue, op, program);
  program.op_id = queue.take_id();
  queue.launch(std::move(program), {op.inputs, {result}, op.reference});
  return result;
}

}  // namespace opstamp::ops
