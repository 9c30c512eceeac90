#include <fmt/format.h>

#include <algorithm>

#include "host/base/json_text.hpp"
#include "host/render/graph/json_writer.hpp"

namespace opstamp::graph {
namespace {

constexpr std::array<std::string_view, 8> kNumberParams{"size",      "address",          "tensor_id",
                                                        "device_id", "buffer_type",      "page_size",
                                                        "num_cores", "max_size_per_bank"};

// A graph has several nodes for each launch, so their text is built in place, without temporary strings.
void append_string(std::string& json, const std::string& text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    (json += '"').append(text) += '"';
  } else {
    json += json_quoted(text);
  }
}

void append_number(std::string& json, auto number) {
  const fmt::format_int digits(static_cast<uint64_t>(number));
  json.append(digits.data(), digits.size());
}

// Appends `before`, and then each item, with commas between.
void append_list(std::string& json, std::string_view before, const auto& items, auto append) {
  json += before;
  for (const auto& item : items) {
    if (&item != items.data()) json += ", ";
    append(item);
  }
}

void append_numbers(std::string& json, std::string_view before, const auto& numbers) {
  append_list(json, before, numbers, [&](auto number) { append_number(json, number); });
  json += ']';
}

void append_param(std::string& json, const Node& node, const Attribute& param) {
  const bool is_numeric = std::ranges::find(kNumberParams, param.name) != kNumberParams.end();
  const std::optional<uint64_t> number = is_numeric ? node.number(param.name) : std::nullopt;
  append_string(json, param.name);
  json += ": ";
  number ? append_number(json, *number) : append_string(json, param.value);
}

// In the form that `opstamp shard --spec` reads.
std::string json_spec(const TensorSpec& spec) {
  std::string grid;
  append_list(grid, "", spec.grid, [&](const CoreRange& range) {
    grid += fmt::format("[{}, {}, {}, {}]", range.first.x, range.first.y, range.last.x, range.last.y);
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
  std::string text;
  text.reserve(512);
  append_number(text += R"({"counter": )", counter);
  text.append(R"(, "node_type": )").append(json_quoted(node.type_name()));
  append_list(text, R"(, "params": {)", node.params,
              [&](const Attribute& param) { append_param(text, node, param); });
  append_list(text, R"(}, "arguments": [)", node.arguments,
              [&](const Attribute& argument) { append_string(text, argument.value); });
  append_numbers(text, R"(], "input_tensors": [)", node.input_tensors);
  append_number(text += R"(, "stacking_level": )", node.level);
  if (std::ranges::any_of(node.arguments, [](const Attribute& argument) { return !argument.name.empty(); })) {
    append_list(text, R"(, "argument_names": [)", node.arguments,
                [&](const Attribute& argument) { append_string(text, argument.name); });
    text += ']';
  }
  if (node.duration_ns) append_number(text += R"(, "duration_ns": )", *node.duration_ns);
  if (node.layout) {
    text += fmt::format(R"(, "tensor_spec": {}, "shard_shape": [{}])", json_spec(node.layout->spec),
                        fmt::join(node.layout->shard_shape, ", "));
  }
  return text;
}

std::string json_tail(const Node& node) {
  std::string text;
  text.reserve(160);
  append_numbers(text, R"(, "connections": [)", node.connections);
  const Launches& launches = node.launches;
  if (!launches.op_ids.empty()) {
    append_numbers(text, R"(, "op_ids": [)", launches.op_ids);
    append_numbers(text, R"(, "launch_serials": [)", launches.serials);
  }
  if (launches.time) {
    append_number(text += R"(, "device_time_ns": )", launches.time->kernel_ns);
    append_number(text += R"(, "device_runs": )", launches.time->runs);
  }
  text += '}';
  return text;
}

std::string to_json(const Graph& graph) {
  std::string text = "[";
  for (Counter counter = 0; counter < graph.size(); ++counter)
    text += (counter == 0 ? "\n" : ",\n") + json_head(counter, graph[counter]) + json_tail(graph[counter]);
  return text + "\n]\n";
}

}  // namespace opstamp::graph
