#include "host/query/graph/queries.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "host/base/error.hpp"

namespace opstamp::graph {

std::string_view memory_of(const Node& node) {
  const std::string_view type = node.param("type");
  if (!type.empty()) return type;
  const std::string_view number = node.param("buffer_type");
  if (number == "1" || number.ends_with("L1")) return "L1";
  return number == "0" || number.ends_with("DRAM") ? "DRAM" : "";
}

// Traces of 2024 use a freed buffer's node again, and then only the allocation has the true size and memory.
TensorIndex::TensorIndex(const Graph& graph) : graph_(graph), inner_edges_(edges_from_inside(graph)) {
  std::map<Counter, std::vector<Counter>> allocations;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    if (graph[counter].type != NodeType::kBufferAllocate) continue;
    for (const Counter buffer : graph[counter].connections) allocations[buffer].push_back(counter);
  }
  for (Counter buffer = 0; buffer < graph.size(); ++buffer) {
    if (graph[buffer].type != NodeType::kBuffer) continue;
    const std::vector<Counter>& made = allocations[buffer];
    for (const Counter tensor : graph[buffer].connections) {
      const auto later = std::ranges::upper_bound(made, tensor);
      storage_.try_emplace(tensor, later == made.begin() ? buffer : *std::prev(later));
    }
  }
}

TensorSummary TensorIndex::summary(Counter tensor) const {
  const Node& node = graph_[tensor];
  const auto found = storage_.find(tensor);
  const Node& storage = found == storage_.end() ? node : graph_[found->second];
  return {tensor, std::string(node.param("shape")), storage.number("size"), std::string(memory_of(storage)),
          node.layout};
}

std::vector<TensorSummary> TensorIndex::outputs_of(const Call& call) const {
  std::vector<TensorSummary> outputs;
  if (!call.end) return outputs;
  for (const Counter tensor :
       has_inner_edges(call) ? inner_edges_.at(call.start).outputs : tensors_from(graph_, *call.end))
    outputs.push_back(summary(tensor));
  return outputs;
}

const std::vector<Counter>& TensorIndex::inputs_of(const Call& call) const {
  return has_inner_edges(call) ? inner_edges_.at(call.start).inputs : graph_[call.start].input_tensors;
}

std::vector<std::string> call_trace(const Graph& graph) {
  std::vector<std::string> names;
  for (const Call& call : calls_of(graph)) names.push_back(graph[call.start].name());
  return names;
}

std::vector<Operation> operations(const Graph& graph) {
  const TensorIndex tensors(graph);
  std::vector<Operation> all;
  for (const Call& call : calls_of(graph)) {
    const Node& start = graph[call.start];
    all.push_back({call, start.name(), start.arguments, tensors.outputs_of(call), start.launches});
    if (call.end && graph[*call.end].param("aborted") == "true")
      all.back().abort_reason = graph[*call.end].param("abort_reason");
  }
  return all;
}

std::vector<Counter> find_output_tensors(const Graph& graph) {
  for (Counter counter = graph.size(); counter-- > 0;) {
    if (graph[counter].type != NodeType::kFunctionEnd) continue;
    const std::vector<Counter> tensors = tensors_from(graph, counter);
    const std::set<Counter> distinct(tensors.begin(), tensors.end());
    if (!distinct.empty()) return {distinct.begin(), distinct.end()};
  }
  return {};
}

std::vector<Counter> output_tensors(const Graph& graph) {
  std::vector<Counter> tensors = find_output_tensors(graph);
  if (tensors.empty()) throw Error("no call in the graph returns a tensor");
  return tensors;
}

std::vector<TensorSummary> output_info(const Graph& graph) {
  const TensorIndex tensors(graph);
  std::vector<TensorSummary> outputs;
  for (const Counter tensor : output_tensors(graph)) outputs.push_back(tensors.summary(tensor));
  return outputs;
}

std::vector<Counter> first_appearances(const Graph& graph) {
  std::vector<Counter> firsts(graph.size());
  std::unordered_map<std::string_view, Counter> by_id;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    const std::string_view id =
        graph[counter].type == NodeType::kTensor ? graph[counter].param("tensor_id") : "";
    firsts[counter] = id.empty() ? counter : by_id.try_emplace(id, counter).first->second;
  }
  return firsts;
}

TensorCounts count_tensors(const Graph& graph) {
  const std::vector<Counter> firsts = first_appearances(graph);
  std::set<Counter> created;
  for (const Call& call : calls_of(graph)) {
    const std::string name = graph[call.start].name();
    if (!call.end || (name != "create_device_tensor" && !name.ends_with("::create_device_tensor"))) continue;
    for (const Counter tensor : tensors_from(graph, *call.end)) created.insert(firsts[tensor]);
  }
  const std::vector<Counter> outputs = output_tensors(graph);
  for (const Counter output : outputs) created.erase(firsts[output]);
  return {created.size(), outputs.size()};
}

}  // namespace opstamp::graph
