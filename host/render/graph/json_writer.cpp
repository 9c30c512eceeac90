#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/render/graph/json_writer.hpp"

namespace opstamp::graph {
namespace {

constexpr std::array<std::string_view, 8> kNumberParams{"size",      "address",          "tensor_id",
                                                        "device_id", "buffer_type",      "page_size",
                                                        "num_cores", "max_size_per_bank"};

std::string json_string(const std::string& text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) return '"' + text + '"';
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <typename Items, typename Spell>
std::string joined(const Items& items, Spell spell) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + spell(item);
  return text;
}

std::string json_params(const Node& node) {
  return joined(node.params, [&](const Attribute& param) {
    const bool is_numeric = std::ranges::find(kNumberParams, param.name) != kNumberParams.end();
    const std::optional<uint64_t> number = is_numeric ? node.number(param.name) : std::nullopt;
    return json_string(param.name) + ": " + (number ? std::to_string(*number) : json_string(param.value));
  });
}

// In the form that `opstamp shard --spec` reads.
std::string json_spec(const TensorSpec& spec) {
  const std::string grid = joined(spec.grid, [](const CoreRange& range) {
    return fmt::format("[{}, {}, {}, {}]", range.first.x, range.first.y, range.last.x, range.last.y);
  });
  return fmt::format(
      R"({{"shape": [{}], "dtype": "{}", "layout": "{}", "tile": [{}, {}], "scheme": "{}", "grid": [{}], )"
      R"("orientation": "{}", "shard_shape": {}, "shard_align": "{}", "distribution": "{}", "dims": [{}], )"
      R"("memory_alignment": {}}})",
      fmt::join(spec.shape, ", "), name_in(kDataTypeNames, spec.dtype), name_in(kLayoutNames, spec.layout),
      spec.tile_height, spec.tile_width, name_in(kSchemeNames, spec.scheme), grid,
      name_in(kOrientationNames, spec.orientation),
      spec.shard_shape ? fmt::format("[{}]", fmt::join(*spec.shard_shape, ", ")) : "null",
      name_in(kShardAlignNames, spec.shard_align), name_in(kDistributionNames, spec.distribution),
      fmt::join(spec.dims, ", "), spec.memory_alignment_bytes);
}

}  // namespace

std::string json_head(Counter counter, const Node& node) {
  std::string text = fmt::format(
      R"({{"counter": {}, "node_type": "{}", "params": {{{}}}, "arguments": [{}], "input_tensors": [{}], "stacking_level": {})",
      counter, name_in(kNodeTypeNames, node.type), json_params(node),
      joined(node.arguments, [](const Attribute& argument) { return json_string(argument.value); }),
      fmt::join(node.input_tensors, ", "), node.level);
  if (std::ranges::any_of(node.arguments, [](const Attribute& argument) { return !argument.name.empty(); })) {
    text += fmt::format(R"(, "argument_names": [{}])", joined(node.arguments, [](const Attribute& argument) {
                          return json_string(argument.name);
                        }));
  }
  if (node.duration_ns) text += fmt::format(R"(, "duration_ns": {})", *node.duration_ns);
  if (node.layout) {
    text += fmt::format(R"(, "tensor_spec": {}, "shard_shape": [{}])", json_spec(node.layout->spec),
                        fmt::join(node.layout->shard_shape, ", "));
  }
  return text;
}

std::string json_tail(const Node& node) {
  std::string text = fmt::format(R"(, "connections": [{}])", fmt::join(node.connections, ", "));
  const Launches& launches = node.launches;
  if (!launches.op_ids.empty()) {
    text += fmt::format(
        R"(, "op_ids": [{}], "launch_serials": [{}])",
        joined(launches.op_ids, [](OpId id) { return std::to_string(static_cast<uint32_t>(id)); }),
        fmt::join(launches.serials, ", "));
  }
  if (launches.time)
    text += fmt::format(R"(, "device_time_ns": {}, "device_runs": {})", launches.time->kernel_ns,
                        launches.time->runs);
  return text + "}";
}

std::string to_json(const Graph& graph) {
  std::string text = "[";
  for (Counter counter = 0; counter < graph.size(); ++counter)
    text += (counter == 0 ? "\n" : ",\n") + json_head(counter, graph[counter]) + json_tail(graph[counter]);
  return text + "\n]\n";
}

}  // namespace opstamp::graph
