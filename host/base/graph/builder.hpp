// Turns events into nodes and edges. Any sequence of events gives a well-formed graph.
#pragma once

#include <unordered_map>
#include <utility>

#include "host/base/graph/graph.hpp"

namespace opstamp::graph {

// One run of a launch, on its slowest device.
struct LaunchTime {
  uint32_t serial = 0;
  OpId op_id = OpId::kUntagged;
  uint64_t kernel_ns = 0;
};

class Builder {
 public:
  Builder();

  void add(const GraphEvent& event);
  // Closes the calls that are still open, and adds capture_end with those params.
  void end(std::vector<Attribute> params = {}, std::optional<uint64_t> duration_ns = std::nullopt);
  // Joins by serial, and a launch without one to every unclaimed run of its op id. Call it after end().
  void add_times(const std::vector<LaunchTime>& times);

  // The nodes made since the last call, without what later events can change: connections and launches.
  // A long graph can so be set aside as it grows.
  std::vector<Node> take_nodes() { return std::exchange(fresh_, {}); }
  // Gives the node those two parts. Call it after end().
  void complete(Counter counter, Node& node);
  // Both of the above, for a graph that was kept whole.
  Graph take_graph();

  size_t size() const { return size_; }

 private:
  struct OpenCall {
    Counter start = 0;
    uint32_t depth = 0;
    std::string name;
  };
  struct Link {
    Counter from = 0;
    Counter to = 0;
  };
  struct Launched {
    Counter start = 0;  // of a call that was open around it
    OpId op_id = OpId::kUntagged;
    uint32_t serial = 0;
    bool is_on_host = false;
  };

  Counter scope() const { return open_.empty() ? 0 : open_.back().start; }
  Counter append(NodeType type, std::vector<Attribute> params);
  Counter append_in_scope(NodeType type, std::vector<Attribute> params);
  Counter buffer_of(const GraphTensor& tensor);
  Counter mention(const GraphTensor& tensor);
  void open_call(const GraphEvent& event);
  void close_call(const GraphEvent& event);
  void abandon_from(uint64_t depth, const std::string& reason);
  void add_memory(const GraphEvent& event);
  void add_program(const GraphEvent& event);
  void sort_by_node();

  std::vector<Node> fresh_;
  Counter size_ = 0;
  // Flat lists take a fifth of the room of a list for each node. The first two are sorted when they are read.
  std::vector<Link> edges_;
  std::vector<Launched> launched_;
  std::vector<std::pair<Counter, DeviceTime>> times_;
  bool is_sorted_ = false;
  std::vector<OpenCall> open_;
  std::optional<Counter> last_end_;                // if no call has started since
  std::unordered_map<uint64_t, Counter> tensors_;  // these two by tensor id
  std::unordered_map<uint64_t, Counter> buffers_;
  bool has_calls_ = false;
};

}  // namespace opstamp::graph
