#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/graph/arguments.hpp"
#include "host/base/tensor/request.hpp"
#include "host/ingest/graph/json_reader.hpp"

namespace opstamp::graph {
namespace {

using Json = nlohmann::json;

constexpr int kMaxJsonDepth = 16;
constexpr size_t kMaxNodes = 4'000'000;
// The parser's time grows with the square of this.
constexpr size_t kMaxObjectsInNode = 256;
constexpr size_t kExcerptBytes = 60;
constexpr std::string_view kNoGraph =
    "this is not a graph, which is a JSON array of nodes, or a report with one as its \"graph\"";

std::string excerpt_of(const Json& value) { return printable(shortened(value.dump(), kExcerptBytes)); }

[[noreturn]] void refuse_value(std::string_view key, std::string_view expected, const Json& value) {
  throw Error(fmt::format("\"{}\" should hold {}, not {}", key, expected, excerpt_of(value)));
}

// Null if it is absent, or null.
const Json* field_of(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

// Scripts often write 32 as 32.0, and early traces as "32".
std::optional<uint64_t> whole_number(const Json& value) {
  if (value.is_number_unsigned()) return value.get<uint64_t>();
  if (value.is_string()) return Node{.params = {{"", value.get<std::string>()}}}.number("");
  if (!value.is_number_float()) return std::nullopt;
  const auto number = value.get<double>();
  if (number < 0 || number >= 0x1p53 || number != std::floor(number)) return std::nullopt;
  return static_cast<uint64_t>(number);
}

template <typename Number>
Number number_in(std::string_view key, const Json& value) {
  const std::optional<uint64_t> number = whole_number(value);
  const uint64_t most = sizeof(Number) == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX;
  if (!number || *number > most) refuse_value(key, fmt::format("a whole number from 0 to {}", most), value);
  return static_cast<Number>(*number);
}

std::string string_in(std::string_view key, const Json& value) {
  if (!value.is_string()) refuse_value(key, "text", value);
  return value.get<std::string>();
}

template <typename Entry>
std::vector<Entry> list_in(const Json& object, std::string_view key,
                           Entry (*read)(std::string_view, const Json&)) {
  std::vector<Entry> entries;
  const Json* list = field_of(object, key);
  if (list == nullptr) return entries;
  if (!list->is_array()) refuse_value(key, "a list", *list);
  entries.reserve(list->size());
  for (const Json& entry : *list) entries.push_back(read(key, entry));
  return entries;
}

Node node_of_type(const Json& object) {
  const Json* type = field_of(object, "node_type");
  if (type == nullptr) throw Error("\"node_type\" is missing");
  std::string name = string_in("node_type", *type);
  const auto* found = std::ranges::find(kNodeTypeNames, name);
  if (found == kNodeTypeNames.end()) return {.type = NodeType::kOther, .other_type = std::move(name)};
  return {.type = static_cast<NodeType>(found - kNodeTypeNames.begin())};
}

void read_params(const Json& object, Node& node) {
  const Json* params = field_of(object, "params");
  if (params == nullptr) return;
  if (!params->is_object()) refuse_value("params", "an object", *params);
  node.params.reserve(params->size());
  for (const auto& item : params->items()) {
    const Json& value = item.value();
    if (value.is_null()) continue;
    const bool is_size = item.key() == "size" || item.key() == "max_size_per_bank";
    if (is_size && (node.type != NodeType::kOther || is_program_buffer(node)))
      number_in<uint64_t>(item.key(), value);
    const std::optional<uint64_t> number = value.is_number() ? whole_number(value) : std::nullopt;
    node.params.push_back({item.key(), number              ? std::to_string(*number)
                                       : value.is_string() ? value.get<std::string>()
                                                           : value.dump()});
  }
}

void check_params(const Node& node) {
  const auto require = [&](std::string_view name) {
    if (std::ranges::find(node.params, name, &Attribute::name) == node.params.end())
      throw Error(fmt::format("a {} needs the param \"{}\"", node.type_name(), name));
  };
  const bool is_buffer = node.type == NodeType::kBuffer || node.type == NodeType::kBufferAllocate;
  if (node.type == NodeType::kFunctionStart) require("name");
  if (is_buffer || is_program_buffer(node)) require("size");
  if (is_buffer && node.param("buffer_type").empty()) require("type");
}

void read_extensions(const Json& object, Node& node) {
  const std::vector<std::string> names = list_in(object, "argument_names", string_in);
  if (!names.empty() && names.size() != node.arguments.size()) {
    throw Error(fmt::format("it has {} for {}", counted(names.size(), "argument name"),
                            counted(node.arguments.size(), "argument")));
  }
  for (size_t i = 0; i < names.size(); ++i) node.arguments[i].name = names[i];
  node.launches.op_ids = list_in(object, "op_ids", number_in<OpId>);
  node.launches.serials = list_in(object, "launch_serials", number_in<uint32_t>);
  node.launches.serials.resize(node.launches.op_ids.size());
  if (const Json* time = field_of(object, "device_time_ns")) {
    const Json* runs = field_of(object, "device_runs");
    node.launches.time = {number_in<uint64_t>("device_time_ns", *time),
                          runs == nullptr ? 1 : number_in<uint64_t>("device_runs", *runs)};
  }
  if (const Json* spec = field_of(object, "tensor_spec")) {
    node.layout = std::make_shared<TensorLayout>(
        TensorLayout{at_place("tensor_spec", [&] { return parse_placement_json(spec->dump()).spec; }),
                     list_in(object, "shard_shape", number_in<uint64_t>)});
  }
}

class NodeReader {
 public:
  // The parser's callback. It discards each node once it is read, so the document is never held whole.
  bool take(int depth, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    if (depth == 0 && event == Event::object_start) is_wrapped_ = true;
    if (is_wrapped_) {
      // A report holds much else beside its graph.
      if (depth == 1 && event == Event::key) is_in_graph_ = value == "graph";
      if (depth == 0 || (depth == 1 && event == Event::key)) return depth == 0 || is_in_graph_;
      if (!is_in_graph_) return false;
      --depth;
    }
    if (depth == 0) {
      if (event != Event::array_start && event != Event::array_end) throw Error(std::string(kNoGraph));
      has_started_ = true;
      return true;
    }
    if (depth == 1 && event == Event::object_end) {
      at_place(fmt::format("node {}", graph_.size()), [&] { add(value); });
      objects_ = values_ = 0;
      return false;
    }
    if (depth == 1 && event != Event::object_start) refuse_node(graph_.size(), "it is not an object");
    if (graph_.size() == kMaxNodes)
      throw Error("the graph has more than the limit of " + counted(kMaxNodes, "node"));
    if (++values_ > kMaxNodes)
      refuse_node(graph_.size(), "it holds more than the limit of " + counted(kMaxNodes, "value"));
    if (depth > kMaxJsonDepth) refuse_node(graph_.size(), "its JSON is nested too deeply");
    if (event == Event::object_start && ++objects_ > kMaxObjectsInNode)
      refuse_node(graph_.size(), fmt::format("it holds more than {} objects", kMaxObjectsInNode));
    return true;
  }

  [[noreturn]] void refuse_syntax(std::string_view message) const {
    const std::string cause = printable(shortened(std::string(message.substr(message.find("] ") + 2)), 200));
    if (has_started_) refuse_node(graph_.size(), "not valid JSON: " + cause);
    throw Error("not valid JSON: " + cause);
  }

  Graph finish() {
    if (!has_started_) throw Error(std::string(kNoGraph));
    if (graph_.empty()) throw Error("the graph has no nodes");
    for (Counter counter = 0; counter < graph_.size(); ++counter) check_edges(counter);
    derive_levels();
    for (Counter counter = 0; counter < graph_.size(); ++counter) {
      if (graph_[counter].type != NodeType::kTensor) continue;
      for (const Counter call : graph_[counter].connections) {
        if (graph_[call].type == NodeType::kFunctionStart && !has_inputs_[call])
          graph_[call].input_tensors.push_back(counter);
      }
    }
    return std::move(graph_);
  }

 private:
  void add(const Json& object) {
    const Json* counter = field_of(object, "counter");
    if (counter != nullptr && number_in<uint64_t>("counter", *counter) != graph_.size())
      throw Error(fmt::format("its counter is {}, and must be its place in the array", excerpt_of(*counter)));
    Node node = node_of_type(object);
    read_params(object, node);
    check_params(node);
    for (std::string& text : list_in(object, "arguments", string_in))
      node.arguments.push_back({"", std::move(text)});
    node.connections = list_in(object, "connections", number_in<Counter>);
    node.input_tensors = list_in(object, "input_tensors", number_in<Counter>);
    if (const Json* duration = field_of(object, "duration_ns"))
      node.duration_ns = number_in<uint64_t>("duration_ns", *duration);
    const Json* level = field_of(object, "stacking_level");
    if (level != nullptr) node.level = number_in<uint32_t>("stacking_level", *level);
    read_extensions(object, node);
    has_level_.push_back(level != nullptr);
    has_inputs_.push_back(field_of(object, "input_tensors") != nullptr);
    graph_.push_back(std::move(node));
  }

  void check_edges(Counter counter) const {
    for (const Counter target : graph_[counter].connections) {
      if (target >= graph_.size())
        refuse_node(counter, fmt::format("it connects to node {}, but the last node is {}", target,
                                         graph_.size() - 1));
    }
    for (const Counter input : graph_[counter].input_tensors) {
      if (input >= graph_.size() || graph_[input].type != NodeType::kTensor)
        refuse_node(counter, fmt::format("its input {} is not a tensor node", input));
    }
  }

  void derive_levels() {
    uint32_t open = 0;
    bool follows_end = false;  // a call's outputs take its level
    for (Counter counter = 0; counter < graph_.size(); ++counter) {
      Node& node = graph_[counter];
      if (node.type == NodeType::kFunctionStart && ++open > kMaxCallDepth)
        refuse_node(counter, fmt::format("calls are nested more than {} deep", kMaxCallDepth));
      const bool is_output = follows_end && node.type == NodeType::kTensor;
      if (!has_level_[counter]) node.level = open + (is_output ? 1 : 0);
      const bool closes = node.type == NodeType::kFunctionEnd && open > 0;
      if (closes) --open;
      follows_end = closes || is_output || (follows_end && node.type == NodeType::kBuffer);
    }
  }

  Graph graph_;
  std::vector<bool> has_level_;
  std::vector<bool> has_inputs_;
  size_t objects_ = 0;
  size_t values_ = 0;
  bool has_started_ = false;
  bool is_wrapped_ = false;
  bool is_in_graph_ = false;
};

}  // namespace

Graph from_json(std::string_view bytes) {
  NodeReader reader;
  try {
    const Json emptied =
        Json::parse(to_utf8(bytes), [&](int depth, Json::parse_event_t event, const Json& value) {
          return reader.take(depth, event, value);
        });
  } catch (const Json::exception& error) {
    reader.refuse_syntax(error.what());
  }
  return reader.finish();
}

}  // namespace opstamp::graph
