// tt-metal's tracy_ops_data.csv: a message and a time on each row, with messages quoted by backticks.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "host/base/json_text.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/table_reader.hpp"
#include "host/ingest/expect/expected_ops.hpp"

namespace opstamp {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kOpPrefix = "TT_DNN_DEVICE_OP:";
constexpr std::string_view kSignpostPrefix = "TT_SIGNPOST: ";
constexpr std::string_view kTracePrefix = "TT_METAL_TRACE_";

const Json& member(const Json& object, const char* key) {
  static const Json kNothing;
  return object.is_object() && object.contains(key) ? object[key] : kNothing;
}

std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : json_text(value);
}

void add_tensors(std::string_view side, const Json& tensors, HostCells& cells) {
  for (size_t i = 0; tensors.is_array() && i < tensors.size(); ++i) {
    const auto put = [&](std::string_view suffix, std::string text) {
      cells[fmt::format("{}_{}_{}", side, i, suffix)] = std::move(text);
    };
    for (const char* axis : {"W", "Z", "Y", "X"})
      put(fmt::format("{}_PAD[LOGICAL]", axis), text_of(member(member(tensors[i], "shape"), axis)));
    put("LAYOUT", text_of(member(tensors[i], "layout")));
    put("DATATYPE", text_of(member(tensors[i], "dtype")));
    const Json& storage = member(tensors[i], "storage_type");
    const Json& memory = member(storage, "memory_config");
    put("MEMORY", storage.is_object() ? fmt::format("DEV_{}_{}_{}", text_of(member(storage, "device_id")),
                                                    text_of(member(memory, "buffer_type")),
                                                    text_of(member(memory, "memory_layout")))
                                      : text_of(storage));
  }
}

// The JSON may have been cut off, and then the op has only its name.
HostCells cells_in(std::string_view text) {
  constexpr int kMaxDepth = 32;
  const Json json = Json::parse(
      text, [](int depth, Json::parse_event_t, Json&) { return depth < kMaxDepth; }, false);
  HostCells cells;
  if (const Json& attributes = member(json, "attributes"); attributes.is_object()) {
    std::vector<Attribute> list;
    for (const auto& [name, value] : attributes.items()) list.push_back({name, text_of(value)});
    cells["ATTRIBUTES"] = attributes_text(list);
  }
  const Json& kernels = member(member(json, "kernel_info"), "compute_kernels");
  if (kernels.is_array() && !kernels.empty())
    cells["MATH FIDELITY"] = text_of(member(kernels.front(), "math_fidelity"));
  add_tensors("INPUT", member(json, "input_tensors"), cells);
  add_tensors("OUTPUT", member(json, "output_tensors"), cells);
  return cells;
}

std::vector<std::string_view> fields_of(std::string_view text) {
  std::vector<std::string_view> fields;
  for (size_t at = 0; (at = text.find_first_not_of(", \r", at)) != std::string_view::npos;
       at += fields.back().size()) {
    fields.push_back(text.substr(at, text.find_first_of(", \r", at) - at));
  }
  return fields;
}

class HostLog {
 public:
  explicit HostLog(const std::string& name) : name_(name) {}

  // Returns false if it is a message of ours that cannot be read.
  bool take(std::string_view message) {
    if (message.starts_with(kOpPrefix)) return take_op(message);
    if (message.starts_with(kSignpostPrefix)) {
      // Its further lines are a message.
      const std::string_view rest = message.substr(kSignpostPrefix.size());
      signposts.emplace_back(rest.substr(0, rest.find_first_of("\r\n")));
    }
    return !message.starts_with(kTracePrefix) || take_trace(message);
  }

  std::vector<ExpectedOp> ops;
  std::vector<std::string> signposts;

 private:
  struct Trace {
    std::vector<ExpectedOp> ops;
    uint32_t replays = 0;
  };

  // "Name", HASH, DEVICE, perhaps a cache-hit flag, and ID.
  bool take_op(std::string_view message) {
    const std::string_view head = message.substr(0, std::min(message.find("->"), message.find('\n')));
    const size_t first = head.find('"');
    const size_t last = head.rfind('"');
    if (first == last) return false;
    const std::vector<std::string_view> fields = fields_of(head.substr(last + 1));
    if (fields.size() < 3) return false;
    const uint64_t device = parse_count(fields[1], false).value_or(UINT64_MAX);
    const uint64_t id = parse_count(fields.back(), false).value_or(UINT64_MAX);
    if (device > UINT16_MAX || id > UINT32_MAX) return false;
    check_list_size(name_, ++op_messages_);
    std::shared_ptr<const HostCells>& details = details_[{device, std::string(fields[0])}];
    if (const size_t json = message.find('{', head.size()); json != std::string_view::npos || !details) {
      HostCells cells = cells_in(message.substr(std::min(json, message.size())));
      cells["PROGRAM HASH"] = fields[0];
      details = std::make_shared<HostCells>(std::move(cells));
    }
    const auto recording = recording_.find(device);
    (recording == recording_.end() ? ops : recording->second->ops)
        .push_back({device, OpId{static_cast<uint32_t>(id)}, 0,
                    std::string(head.substr(first + 1, last - first - 1)), details});
    if (recording == recording_.end()) ops.back().signposts_before = signposts.size();
    return true;
  }

  // A recorded op runs only when its trace is replayed.
  bool take_trace(std::string_view message) {
    const std::string_view action =
        message.substr(kTracePrefix.size(), message.find(':') - kTracePrefix.size());
    if (action != "BEGIN" && action != "END" && action != "REPLAY") return true;
    const std::vector<std::string_view> fields = fields_of(message.substr(message.find(':') + 1));
    const std::optional<uint64_t> device = fields.size() == 2 ? parse_count(fields[0], false) : std::nullopt;
    if (!device) return false;
    Trace& trace = traces_[{*device, std::string(fields[1])}];
    if (action == "BEGIN") recording_[*device] = &(trace = {});
    if (action == "END") recording_.erase(*device);
    if (action != "REPLAY") return true;
    check_list_size(name_, ops.size() + trace.ops.size());
    ++trace.replays;
    for (const ExpectedOp& op : trace.ops) {
      ops.emplace_back(op).replay = trace.replays;
      ops.back().signposts_before = signposts.size();
    }
    return true;
  }

  const std::string& name_;
  size_t op_messages_ = 0;
  // By device, and hash or trace id.
  std::map<std::pair<uint64_t, std::string>, std::shared_ptr<const HostCells>> details_;
  std::map<std::pair<uint64_t, std::string>, Trace> traces_;
  std::map<uint64_t, Trace*> recording_;
};

}  // namespace

std::vector<ExpectedOp> parse_host_log(std::string_view text, const std::string& name, Findings& findings,
                                       std::vector<std::string>* signposts) {
  HostLog log(name);
  constexpr uint64_t kListedMessages = 100;
  uint64_t skipped = 0;
  for (uint64_t line = 1; !text.empty();) {
    const bool is_quoted = text.starts_with('`');
    const size_t end = std::min(text.size(), is_quoted ? text.find('`', 1) : text.find_first_of(";\n"));
    if (!log.take(is_quoted ? text.substr(1, end - 1) : text.substr(0, end)) &&
        ++skipped <= kListedMessages) {
      findings.add({FindingKind::kCorruptData,
                    fmt::format("{}:{}: the message could not be read, and was skipped", name, line)});
    }
    const std::string_view row = text.substr(0, std::min(text.size() - 1, text.find('\n', end)) + 1);
    line += std::ranges::count(row, '\n');
    text.remove_prefix(row.size());
  }
  if (skipped > kListedMessages) {
    findings.add(
        {FindingKind::kCorruptData,
         fmt::format("{}: {} were skipped", name, counted(skipped - kListedMessages, "more message"))});
  }
  if (signposts != nullptr) *signposts = std::move(log.signposts);
  return std::move(log.ops);
}

}  // namespace opstamp
