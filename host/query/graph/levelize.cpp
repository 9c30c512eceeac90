// The data-flow view of a graph.
#include <set>

#include "host/query/graph/queries.hpp"

namespace opstamp::graph {
namespace {

class Leveller {
 public:
  explicit Leveller(const Graph& graph) : graph_(graph), tensors_(graph), firsts_(first_appearances(graph)) {
    for (Counter counter = 0; counter < graph.size(); ++counter) {
      if (graph[counter].type != NodeType::kTensor || graph[counter].level != 1 ||
          firsts_[counter] != counter)
        continue;
      sources_[counter] = vertices_.size();
      add({.node = counter, .name = tensor_label(graph, counter), .outputs = {tensors_.summary(counter)}});
    }
  }

  void add_call(const Call& call, bool shows_inner_calls) {
    while (open_.size() >= call.level) close_call();
    const size_t vertex = vertices_.size();
    const Node& start = graph_[call.start];
    add({.node = call.start,
         .name = start.name(),
         .level = call.level,
         .arguments = start.arguments,
         .outputs = tensors_.outputs_of(call)});
    if (!open_.empty()) vertices_[open_.back().vertex].internals.push_back(vertex);
    // Where the inner calls are shown, the edges stay theirs.
    const bool has_edges = !shows_inner_calls || !tensors_.has_inner_edges(call);
    open_.push_back({vertex, call.end.value_or(0), has_edges});
    if (!has_edges) return;
    for (const Counter input : tensors_.inputs_of(call)) {
      const auto source = sources_.find(firsts_[input]);
      if (source == sources_.end()) continue;
      vertices_[vertex].in_edges.push_back(source->second);
      std::vector<size_t>& consumers = vertices_[source->second].out_edges;
      if (consumers.empty() || consumers.back() != vertex) consumers.push_back(vertex);
    }
  }

  std::vector<Vertex> take() { return std::move(vertices_); }

 private:
  struct Open {
    size_t vertex = 0;
    Counter end = 0;
    bool has_edges = true;
  };

  void add(Vertex vertex) {
    std::set<std::string_view> seen;
    for (const TensorSummary& output : vertex.outputs) {
      if (seen.insert(output.shape).second) vertex.output_shapes.push_back(output.shape);
    }
    vertices_.push_back(std::move(vertex));
  }

  // Outer calls end later, so they take over as producers. So does a call that writes a tensor again.
  void close_call() {
    const Open call = open_.back();
    open_.pop_back();
    if (!call.has_edges) return;
    for (const TensorSummary& output : vertices_[call.vertex].outputs) {
      const Counter tensor = firsts_[output.counter];
      const bool keeps_own_vertex = tensor > call.end && graph_[tensor].level == 1;
      if (!keeps_own_vertex) sources_[tensor] = call.vertex;
    }
  }

  const Graph& graph_;
  TensorIndex tensors_;
  std::vector<Counter> firsts_;
  std::vector<Vertex> vertices_;
  std::map<Counter, size_t> sources_;  // for each tensor, the vertex that its value comes from
  std::vector<Open> open_;
};

}  // namespace

std::vector<Vertex> levelize(const Graph& graph, uint32_t max_level) {
  Leveller leveller(graph);
  for (const Call& call : calls_of(graph)) {
    if (call.level <= max_level) leveller.add_call(call, call.level < max_level);
  }
  return leveller.take();
}

}  // namespace opstamp::graph
