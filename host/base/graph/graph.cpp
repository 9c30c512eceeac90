#include "host/base/graph/graph.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"

namespace opstamp::graph {

std::string_view Node::param(std::string_view name) const {
  const auto found = std::ranges::find(params, name, &Attribute::name);
  return found == params.end() ? std::string_view("") : found->value;
}

std::optional<uint64_t> Node::number(std::string_view name) const {
  return exact_number<uint64_t>(param(name));
}

bool is_program_buffer(const Node& node) {
  return node.type == NodeType::kCircularBufferAllocate || node.other_type == "dataflow_buffer_allocate" ||
         node.other_type == "scratchpad_allocate";
}

std::vector<Call> calls_of(const Graph& graph) {
  std::vector<Call> calls;
  std::vector<size_t> open;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    if (graph[counter].type == NodeType::kFunctionStart) {
      open.push_back(calls.size());
      calls.push_back({counter, std::nullopt, static_cast<uint32_t>(open.size())});
    } else if (graph[counter].type == NodeType::kFunctionEnd && !open.empty()) {
      calls[open.back()].end = counter;
      open.pop_back();
    }
  }
  return calls;
}

std::vector<Counter> tensors_from(const Graph& graph, Counter end) {
  std::vector<Counter> tensors;
  for (const Counter target : graph[end].connections) {
    if (graph[target].type == NodeType::kTensor) tensors.push_back(target);
  }
  return tensors;
}

std::string tensor_label(const Graph& graph, Counter tensor) {
  const std::string_view id = graph[tensor].param("tensor_id");
  return id.empty() ? fmt::format("tensor[#{}]", tensor) : fmt::format("tensor[{}]", id);
}

void refuse_node(size_t counter, const std::string& problem) {
  throw Error(fmt::format("node {}: {}", counter, problem));
}

}  // namespace opstamp::graph
