// Questions about a graph's calls, tensors and memory. docs/graph.md defines each answer.
#pragma once

#include <map>

#include "host/query/graph/inner_edges.hpp"

namespace opstamp::graph {

struct TensorSummary {
  Counter counter = 0;
  std::string shape;
  std::optional<uint64_t> bytes;
  std::string memory;                          // "L1" or "DRAM"; empty if it has no buffer
  std::shared_ptr<const TensorLayout> layout;  // null in TT-NN's graphs
};

struct Operation {
  Call call;
  std::string name;
  std::vector<Attribute> arguments;
  std::vector<TensorSummary> outputs;
  Launches launches;
  std::optional<std::string> abort_reason;
};

std::vector<std::string> call_trace(const Graph& graph);
// Every call, with or without arguments.
std::vector<Operation> operations(const Graph& graph);

// Those of the last call that returns any. Empty if none does.
std::vector<Counter> find_output_tensors(const Graph& graph);
// These three throw Error if no call returns a tensor.
std::vector<Counter> output_tensors(const Graph& graph);
std::vector<TensorSummary> output_info(const Graph& graph);
struct TensorCounts {
  size_t intermediates = 0;
  size_t outputs = 0;
};
TensorCounts count_tensors(const Graph& graph);

// For each node, the first with its tensor id. Some traces add a node each time that a tensor appears.
std::vector<Counter> first_appearances(const Graph& graph);

// "L1", "DRAM", or empty, for a buffer node or one of its events.
std::string_view memory_of(const Node& node);

// Whole L1 buffers, plus one core's circular buffers.
uint64_t peak_l1_bytes(const Graph& graph);

struct CoreUsage {
  uint64_t circular_buffer_bytes = 0;
  uint64_t buffer_bytes = 0;
  uint64_t total_bytes = 0;  // the peak of their sum
  bool operator==(const CoreUsage&) const = default;
};

struct L1Usage {
  CoreUsage any_core;                    // as if every buffer were on one core
  std::map<CoreCoord, CoreUsage> cores;  // from the buffers that name their cores
  size_t unsized_buffers = 0;            // left out of both, for want of max_size_per_bank
  size_t unplaced_buffers = 0;           // left out of `cores`
};
L1Usage peak_l1_per_core(const Graph& graph);

struct Vertex {
  Counter node = 0;
  std::string name;
  uint32_t level = 1;
  std::vector<Attribute> arguments;
  std::vector<size_t> in_edges;  // these three hold places in the list of vertices
  std::vector<size_t> out_edges;
  std::vector<size_t> internals;
  std::vector<std::string> output_shapes;
  std::vector<TensorSummary> outputs;
};

// The flow of data between the top-level tensors and the calls down to `max_level`.
std::vector<Vertex> levelize(const Graph& graph, uint32_t max_level = 1);

// Finds each tensor's buffer once, for many summaries.
class TensorIndex {
 public:
  explicit TensorIndex(const Graph& graph);
  TensorSummary summary(Counter tensor) const;
  std::vector<TensorSummary> outputs_of(const Call& call) const;
  const std::vector<Counter>& inputs_of(const Call& call) const;
  // Whether those two are only known from the calls inside it.
  bool has_inner_edges(const Call& call) const { return inner_edges_.contains(call.start); }

 private:
  const Graph& graph_;
  std::map<Counter, Counter> storage_;  // the buffer, or its latest allocation
  std::map<Counter, CallEdges> inner_edges_;
};

}  // namespace opstamp::graph
