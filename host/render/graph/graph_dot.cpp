#include <fmt/format.h>

#include "host/base/graph/arguments.hpp"
#include "host/base/json_text.hpp"
#include "host/render/graph/graph_text.hpp"

namespace opstamp::graph {
namespace {

constexpr std::array<std::string_view, 4> kClusterColours{"#e3eefa", "#e4f5e0", "#fdf1d8", "#f1e4f5"};
// Graphviz refuses a very long string.
constexpr size_t kMaxLabelBytes = 200;

// JSON escapes quotes and backslashes as DOT does, and mends bad UTF-8. Graphviz also expands entities.
std::string dot_string(const std::string& label) {
  std::string text;
  for (const char letter : shortened(label, kMaxLabelBytes))
    text += letter == '&' ? "&amp;" : std::string(1, letter);
  return json_quoted(text);
}

}  // namespace

std::string render_dot(const Graph& graph) {
  for (const Call& call : calls_of(graph)) {
    if (!call.end)
      refuse_node(call.start, "the call " + dot_string(node_label(graph, call.start)) + " is never closed");
  }
  std::string text = "digraph ops {\nnode [shape=box, style=filled, fillcolor=white];\n";
  size_t open = 0;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    const NodeType type = graph[counter].type;
    if (type == NodeType::kFunctionStart) {
      text += fmt::format("subgraph cluster_{} {{\nstyle=filled; fillcolor=\"{}\";\n", counter,
                          kClusterColours.at(open++ % kClusterColours.size()));
    }
    text += fmt::format("n{} [label={}];\n", counter, dot_string(node_label(graph, counter)));
    if (type == NodeType::kFunctionEnd && open > 0) {
      --open;
      text += "}\n";
    }
  }
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    for (const Counter target : graph[counter].connections)
      text += fmt::format("n{} -> n{};\n", counter, target);
  }
  return text + "}\n";
}

}  // namespace opstamp::graph
