// An op graph, in the node schema of TT-NN's graph capture. docs/graph.md.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/graph_event.hpp"

namespace opstamp::graph {

// A node's place in its graph.
using Counter = uint32_t;

inline constexpr size_t kMaxCallDepth = 256;

enum class NodeType : uint8_t {
  kCaptureStart,
  kCaptureEnd,
  kFunctionStart,
  kFunctionEnd,
  kTensor,
  kBuffer,
  kBufferAllocate,
  kBufferDeallocate,
  kCircularBufferAllocate,
  kCircularBufferDeallocateAll,
  kOther,  // its name is in Node::other_type
};
inline constexpr std::array<std::string_view, 10> kNodeTypeNames{"capture_start",
                                                                 "capture_end",
                                                                 "function_start",
                                                                 "function_end",
                                                                 "tensor",
                                                                 "buffer",
                                                                 "buffer_allocate",
                                                                 "buffer_deallocate",
                                                                 "circular_buffer_allocate",
                                                                 "circular_buffer_deallocate_all"};

struct DeviceTime {
  uint64_t kernel_ns = 0;  // summed over the runs, each on its slowest device
  uint64_t runs = 0;       // more than the launches, if a trace replayed them
};

// What a call and the calls inside it launched.
struct Launches {
  std::vector<OpId> op_ids;
  std::vector<uint32_t> serials;  // for each op id; 0 where there is none
  std::optional<DeviceTime> time;
};

struct TensorLayout {
  TensorSpec spec;
  Shape shard_shape;  // as it was worked out; empty when interleaved
};

struct Node {
  NodeType type = NodeType::kCaptureStart;
  uint32_t level = 0;
  std::vector<Attribute> params;
  std::vector<Attribute> arguments;  // TT-NN's have no names
  std::vector<Counter> connections;
  std::vector<Counter> input_tensors;
  std::optional<uint64_t> duration_ns;
  Launches launches;
  std::shared_ptr<const TensorLayout> layout;  // on our own tensor nodes
  std::string other_type;

  // Empty if there is no such param.
  std::string_view param(std::string_view name) const;
  // Nothing unless the param is a whole number.
  std::optional<uint64_t> number(std::string_view name) const;
  std::string_view type_name() const {
    return type == NodeType::kOther ? std::string_view(other_type)
                                    : kNodeTypeNames.at(static_cast<size_t>(type));
  }
  std::string name() const { return std::string(param("name")); }
};

// Queries rely on what the reader and the builder ensure: every edge leads to a node.
using Graph = std::vector<Node>;

// A circular buffer, a dataflow buffer or a scratchpad. Each takes L1 until the next
// circular_buffer_deallocate_all.
bool is_program_buffer(const Node& node);

struct Call {
  Counter start = 0;
  std::optional<Counter> end;
  uint32_t level = 1;
};

// In the order of their starts. An end with no open call is passed over.
std::vector<Call> calls_of(const Graph& graph);

// The tensors that a function_end returns.
std::vector<Counter> tensors_from(const Graph& graph, Counter end);

// "tensor[40]". The earliest traces have no ids, so there the counter stands in.
std::string tensor_label(const Graph& graph, Counter tensor);

// Throws Error: "node 7: ...".
[[noreturn]] void refuse_node(size_t counter, const std::string& problem);

}  // namespace opstamp::graph
