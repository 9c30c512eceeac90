#include "host/query/graph/inner_edges.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "host/query/graph/queries.hpp"

namespace opstamp::graph {

std::map<Counter, CallEdges> edges_from_inside(const Graph& graph) {
  std::map<Counter, CallEdges> lifted;
  // In our own graphs, a call that names no tensor has none.
  if (std::ranges::any_of(graph, [](const Node& node) { return node.layout != nullptr; })) return lifted;
  const std::vector<Counter> firsts = first_appearances(graph);
  const std::vector<Call> calls = calls_of(graph);
  std::map<Counter, Counter> last_uses;
  for (const Call& call : calls) {
    for (const Counter input : graph[call.start].input_tensors) last_uses[firsts[input]] = call.start;
  }
  // Going backwards, a call's inner calls are done before it.
  std::vector<std::vector<CallEdges>> by_level(kMaxCallDepth + 2);
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    if (call->level > kMaxCallDepth) continue;
    const Counter end = call->end.value_or(call->start);
    CallEdges edges{graph[call->start].input_tensors,
                    call->end ? tensors_from(graph, end) : std::vector<Counter>()};
    const std::vector<CallEdges> inner = std::exchange(by_level[call->level + 1], {});
    if (edges.inputs.empty() && edges.outputs.empty() && call->end && graph[end].param("aborted") != "true") {
      const auto last = std::ranges::find_if(inner, [](const CallEdges& of) { return !of.outputs.empty(); });
      std::set<Counter> seen;
      std::set<Counter> returned;
      for (auto child = inner.rbegin(); child != inner.rend(); ++child) {
        for (const Counter input : child->inputs) {
          if (seen.insert(firsts[input]).second) edges.inputs.push_back(input);
        }
        for (const Counter output : child->outputs) {
          seen.insert(firsts[output]);
          const bool is_result = &*child == &*last || last_uses[firsts[output]] > end;
          if (is_result && returned.insert(firsts[output]).second) edges.outputs.push_back(output);
        }
      }
      if (!seen.empty()) lifted[call->start] = edges;
    }
    by_level[call->level].push_back(std::move(edges));
  }
  return lifted;
}

}  // namespace opstamp::graph
