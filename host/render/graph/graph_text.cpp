#include "host/render/graph/graph_text.hpp"

#include <fmt/format.h>

#include "host/base/text.hpp"
#include "host/base/words.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp::graph {
namespace {

constexpr size_t kMaxOverviewCalls = 40;
constexpr size_t kMaxListedIds = 4;

std::string indent_for(size_t open_calls) { return std::string(4 * open_calls, ' '); }

std::string ids_of(const Launches& launches) {
  return some_of(
      launches.op_ids, [](OpId id) { return value_of(id); }, kMaxListedIds);
}

std::string time_of(const Launches& launches) {
  if (!launches.time) return "";
  const std::string runs = launches.time->runs > 1 ? " in " + counted(launches.time->runs, "run") : "";
  return grouped(launches.time->kernel_ns) + " ns" + runs;
}

// "matmul (op 3, 1,200 ns)"
std::string call_label(const Node& start) {
  const Launches& launches = start.launches;
  if (launches.op_ids.empty()) return printable(start.name());
  return fmt::format("{} (op{} {}{}{})", printable(start.name()), launches.op_ids.size() > 1 ? "s" : "",
                     ids_of(launches), launches.time ? ", " : "", time_of(launches));
}

std::string named_tensor(const Graph& graph, Counter tensor) {
  const std::string name = graph[tensor].name();
  return printable(tensor_label(graph, tensor) + (name.empty() ? "" : " " + name));
}

std::string describe_tensor(const Graph& graph, const TensorSummary& tensor) {
  std::string text = named_tensor(graph, tensor.counter) + ": " + tensor.shape;
  if (tensor.layout) {
    const TensorSpec& spec = tensor.layout->spec;
    text += fmt::format(", {}, {}, {}", name_in(kDataTypeNames, spec.dtype),
                        name_in(kLayoutNames, spec.layout), name_in(kSchemeNames, spec.scheme));
    if (!tensor.layout->shard_shape.empty())
      text += fmt::format(" in shards of [{}]", fmt::join(tensor.layout->shard_shape, ", "));
  }
  if (tensor.bytes) text += ", " + counted(*tensor.bytes, "byte");
  if (!tensor.memory.empty()) text += " in " + tensor.memory;
  return printable(text);
}

std::string render_peaks(const Graph& graph, const L1Usage& usage) {
  std::string text = fmt::format("Peak L1 in total: {}\n", counted(peak_l1_bytes(graph), "byte"));
  text += fmt::format("Peak L1 per core: {} (circular buffers {}, tensors {})\n",
                      counted(usage.any_core.total_bytes, "byte"),
                      grouped(usage.any_core.circular_buffer_bytes), grouped(usage.any_core.buffer_bytes));
  if (usage.unsized_buffers != 0) {
    text += fmt::format("  That leaves out {}, whose size per core the graph does not give.\n",
                        counted(usage.unsized_buffers, "L1 buffer"));
  }
  return text;
}

}  // namespace

std::string node_label(const Graph& graph, Counter counter) {
  const Node& node = graph[counter];
  if (node.type == NodeType::kFunctionStart) return call_label(node);
  if (node.type == NodeType::kTensor)
    return named_tensor(graph, counter) + " " + printable(node.param("shape"));
  if (node.type == NodeType::kFunctionEnd) {
    const std::string_view reason = node.param("abort_reason");
    return printable(fmt::format("end {}{}{}{}", node.name(),
                                 node.param("aborted") == "true" ? ", aborted" : "",
                                 reason.empty() ? "" : ": ", reason));
  }
  std::string text = printable(node.type_name());
  if (node.type_name() == "error") {
    for (const char* part : {"error_type", "error_operation", "error_message"}) {
      if (!node.param(part).empty()) text += ": " + printable(node.param(part));
    }
  }
  if (const uint64_t bytes = node.number("size").value_or(0); bytes != 0)
    text += " " + counted(bytes, "byte");
  if (!memory_of(node).empty()) text += " in " + printable(memory_of(node));
  return text;
}

std::string render_overview(const Graph& graph) {
  const std::vector<Call> calls = calls_of(graph);
  const TensorIndex tensors(graph);
  TextTable table({{"Op ids"}, {"Call", true}, {"Device time"}, {"Returns", true}});
  size_t top_level = 0;
  for (const Call& call : calls) {
    if (call.level != 1 || ++top_level > kMaxOverviewCalls) continue;
    const Node& start = graph[call.start];
    const std::vector<TensorSummary> outputs = tensors.outputs_of(call);
    std::string result = outputs.empty() ? "" : describe_tensor(graph, outputs.front());
    if (outputs.size() > 1) result += fmt::format(", and {} more", outputs.size() - 1);
    if (call.end && graph[*call.end].param("aborted") == "true") result = "aborted";
    table.add({ids_of(start.launches), printable(start.name()), time_of(start.launches), result});
  }
  if (top_level > kMaxOverviewCalls)
    table.add({"", fmt::format("and {} more, which the calltrace query lists",
                               grouped(top_level - kMaxOverviewCalls))});
  std::string errors;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    if (graph[counter].type_name() == "error")
      errors += fmt::format("Node {} is an {}\n", counter, node_label(graph, counter));
  }
  return fmt::format("{}, {}, {} at the top level\n{}\n{}\n{}{}", counted(graph.size(), "node"),
                     counted(calls.size(), "call"), grouped(top_level), errors, table.render(),
                     find_output_tensors(graph).empty() ? "" : render_outputs(graph) + "\n",
                     render_peaks(graph, peak_l1_per_core(graph)));
}

std::string render_call_trace(const Graph& graph) {
  std::string text;
  for (const Call& call : calls_of(graph))
    text += indent_for(call.level - 1) + call_label(graph[call.start]) + "\n";
  return text;
}

std::string render_operations(const Graph& graph) {
  std::string text;
  for (const Operation& op : operations(graph)) {
    const std::string indent = indent_for(op.call.level - 1);
    text += indent + call_label(graph[op.call.start]) + "\n";
    for (size_t i = 0; i < op.arguments.size(); ++i) {
      const Attribute& argument = op.arguments[i];
      text += fmt::format("{}  {} = {}\n", indent,
                          argument.name.empty() ? std::to_string(i) : printable(argument.name),
                          printable(argument.value));
    }
    for (const TensorSummary& output : op.outputs)
      text += fmt::format("{}  -> {}\n", indent, describe_tensor(graph, output));
    if (op.abort_reason) text += fmt::format("{}  aborted: {}\n", indent, printable(*op.abort_reason));
  }
  return text;
}

std::string render_outputs(const Graph& graph) {
  const TensorCounts counts = count_tensors(graph);
  std::string text = fmt::format("{}, and {}:\n", counted(counts.intermediates, "intermediate tensor"),
                                 counted(counts.outputs, "output"));
  for (const TensorSummary& output : output_info(graph)) text += "  " + describe_tensor(graph, output) + "\n";
  return text;
}

std::string render_memory(const Graph& graph) {
  const L1Usage usage = peak_l1_per_core(graph);
  TextTable table({{"Core", true}, {"Circular buffers"}, {"Tensors"}, {"Peak bytes"}});
  for (const auto& [core, peak] : usage.cores) {
    table.add({fmt::format("({},{})", core.x, core.y), grouped(peak.circular_buffer_bytes),
               grouped(peak.buffer_bytes), grouped(peak.total_bytes)});
  }
  if (usage.unplaced_buffers != 0)
    table.add({fmt::format("That leaves out {}, whose cores the graph does not give.",
                           counted(usage.unplaced_buffers, "buffer"))});
  const std::string unplaced =
      usage.unplaced_buffers == 0
          ? ""
          : "There is no table of cores, as the graph gives no buffer's cores in a form that is known.\n";
  return render_peaks(graph, usage) + (usage.cores.empty() ? unplaced : "\n" + table.render());
}

std::string render_levels(const Graph& graph, uint32_t max_level) {
  TextTable table({{"Vertex"},
                   {"Level"},
                   {"Name", true},
                   {"In", true},
                   {"Out", true},
                   {"Internals", true},
                   {"Output shape", true}});
  const auto list = [](const auto& entries) { return printable(fmt::format("{}", fmt::join(entries, " "))); };
  size_t number = 0;
  for (const Vertex& vertex : levelize(graph, max_level)) {
    const Node& node = graph[vertex.node];
    table.add({std::to_string(number++), std::to_string(vertex.level),
               node.type == NodeType::kTensor ? named_tensor(graph, vertex.node) : call_label(node),
               list(vertex.in_edges), list(vertex.out_edges), list(vertex.internals),
               list(vertex.output_shapes)});
  }
  return table.render();
}

std::string render_listing(const Graph& graph) {
  std::string text;
  size_t open = 0;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    if (graph[counter].type == NodeType::kFunctionEnd && open > 0) --open;
    text += indent_for(open) + node_label(graph, counter) + "\n";
    if (graph[counter].type == NodeType::kFunctionStart) ++open;
  }
  return text;
}

}  // namespace opstamp::graph
