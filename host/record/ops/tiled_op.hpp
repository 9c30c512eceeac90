// What the library's ops have in common: an output, whose placement decides which core makes each tile,
// and a reader, a compute and a writer kernel.
#pragma once

#include <map>
#include <opstamp/op_args.hpp>

#include "host/record/ops/queue.hpp"

namespace opstamp::ops {

// By default, an output of the first input's shape is placed like it, and any other is interleaved in its
// memory.
struct Output {
  std::string name = "output";
  std::optional<TensorConfig> config;  // its shape may be left empty
  Tensor into;                         // an existing tensor to write, in place of a new one
  std::vector<CoreCoord> cores;        // that share the work if it is in DRAM; by default, all
};

inline void graph_fields(const Output& output, graph::Fields& field) {
  field("name", output.name);
  field("config", output.config);
  field("into", output.into);
  field("cores", output.cores);
}

struct TiledOp {
  std::string name;
  std::string reader;   // in the library's folder
  std::string compute;  // empty if tiles are only moved
  std::vector<Tensor> inputs;
  Shape shape;  // of the output
  std::map<Arg, uint32_t> args;
  uint64_t reads_per_tile = 1;  // of each input, for each output tile
  bool works_in_place = false;
  OpDetails details;
  Reference reference;
};

// Throws Error unless the tensor is int32, in 32x32 tiles, of at least that rank, and not empty.
void check_operand(const std::string& op, const DeviceTensor& tensor, size_t least_rank);

Tensor make_output(Queue& queue, const std::string& op, const DeviceTensor& first_input, const Shape& shape,
                   const Output& output);

Tensor launch_tiled(Queue& queue, TiledOp op, const Output& output);

}  // namespace opstamp::ops
