#include "host/render/html/op_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/base/graph/arguments.hpp"
#include "host/query/report/advice.hpp"
#include "host/render/html/attribute_rows.hpp"
#include "host/render/html/tensor_json.hpp"

namespace opstamp::page {
namespace {

constexpr size_t kListedEdges = 12;
constexpr size_t kListedArguments = 200;
constexpr size_t kListedTensors = 32;  // of inputs, and of outputs
constexpr size_t kListedCallers = 64;
// A note that is too large with the first length gets the second.
constexpr size_t kNoteTextBytes = 20'000;
constexpr size_t kBriefNoteTextBytes = 128;

// Returns whether any string was too long.
bool cut_strings(Json& json, size_t max_bytes) {
  if (json.is_string()) {
    auto& text = json.get_ref<std::string&>();
    if (text.size() <= max_bytes) return false;
    text = graph::shortened(std::move(text), max_bytes);
    return true;
  }
  bool has_cut = false;
  if (json.is_structured()) {
    for (Json& member : json) has_cut |= cut_strings(member, max_bytes);
  }
  return has_cut;
}

void cut_note(Json& note, size_t max_bytes) {
  if (!cut_strings(note, max_bytes)) return;
  note["advice"].push_back(fmt::format("To keep this file small, text here is cut to {} bytes.", max_bytes));
}

// How many of a list's `count` entries the note has room for. Its advice says if that is not all.
size_t listed(Json& note, std::string_view what, size_t count, size_t max_count) {
  if (count <= max_count) return count;
  note["advice"].push_back(fmt::format("To keep this file small, only the first {} of its {} {} are shown.",
                                       max_count, count, what));
  return max_count;
}

Json cores_json(const LaunchFigures& figures) {
  Json cores = Json::array();
  for (const CoreFigures& core : figures.cores) {
    Json riscs = Json::array();
    for (const auto& [risc, cycles] : core.riscs)
      riscs.push_back(Json::array({index_of(risc), or_null(cycles)}));
    cores.push_back({core.core.x, core.core.y, or_null(core.kernel_cycles), riscs});
  }
  return cores;
}

Json zones_json(const LaunchFigures& figures) {
  Json zones = Json::array();
  for (const ZoneLine& line : figures.zones) {
    const ZoneFigures& of = line.figures;
    zones.push_back({index_of(line.risc), line.depth, index_of(line.site), int{line.is_sum}, line.untimed,
                     int{of.is_exact}, or_null(of.count), or_null(of.total), or_null(of.self),
                     or_null(of.min), or_null(of.median), or_null(of.p99), or_null(of.max),
                     or_null(of.running)});
  }
  return zones;
}

class NoteWriter {
 public:
  explicit NoteWriter(const NoteSources& sources)
      : sources_(sources), calls_(sources.calls), call_lines_(calls_.size()) {
    for (size_t index = sources.lines.size(); index-- > 0;) {
      if (const std::optional<size_t> call = call_of(sources.lines[index])) call_lines_[*call] = index;
    }
  }

  Json note(size_t index) {
    const report::RatedLine op = sources_.rated(index);
    Json note{{"advice", report::advise_on_op(op, sources_.peaks)}, {"arguments", Json::array()}};
    if (const auto& details = op.description().details) {
      add_details(note, *details);
    } else {
      add_cells(note["arguments"], op);
    }
    if (const std::optional<size_t> call = call_of(op)) add_flow(note, calls_[*call]);
    const std::optional<uint32_t> serial = op.ops->serial[op.row];
    if (const auto* figures =
            serial ? sources_.launches.find(*serial, op.ops->device.or_zero(op.row)) : nullptr) {
      note["cores"] = cores_json(*figures);
      note["zones"] = zones_json(*figures);
    } else if (const Ops& ops = *op.ops; ops.core_max_ns[op.row]) {
      note["spread"] = {or_null(ops.core_min_ns[op.row]), or_null(ops.core_mean_ns[op.row]),
                        or_null(ops.core_max_ns[op.row])};
    }
    const std::span<const Measure> measures = op.ops->measures[op.row];
    for (const Measure& measure : measures.first(listed(note, "counters", measures.size(), kListedArguments)))
      note["measures"].push_back({static_cast<int>(measure.kind), measure.name, measure.count, measure.value,
                                  measure.reference_cycles});
    auto& arguments = note["arguments"].get_ref<Json::array_t&>();
    arguments.resize(listed(note, "arguments", arguments.size(), kListedArguments));
    cut_note(note, kNoteTextBytes);
    return note;
  }

  Table& tensors() { return tensors_; }

 private:
  std::optional<size_t> call_of(const report::Line& line) const {
    return calls_.find(line.ops->serial.or_zero(line.row), static_cast<OpId>(line.op_id().value_or(0)));
  }

  void add_details(Json& note, const OpDetails& details) {
    for (const Attribute& attribute : details.attributes)
      note["arguments"].push_back(Json::array({attribute.name, attribute.value}));
    for (const auto& [key, tensors] : {std::pair("inputs", &details.inputs), {"outputs", &details.outputs}}) {
      for (const TensorInfo& tensor :
           std::span(*tensors).first(listed(note, key, tensors->size(), kListedTensors)))
        note[key].push_back(Json::array({tensor.name, place_of(tensor)}));
    }
  }

  size_t place_of(const TensorInfo& tensor) {
    const auto known = std::ranges::find_if(known_, [&](const auto& entry) {
      return entry.first->memory == tensor.memory && entry.first->spec == tensor.spec;
    });
    if (known != known_.end()) return known->second;
    Json json = tensor_json(tensor);
    cut_strings(json, kNoteTextBytes);
    return known_.emplace_back(&tensor, tensors_.place_of(json)).second;
  }

  // All that tt-metal's files say of an op.
  static void add_cells(Json& arguments, const report::Line& op) {
    for (const auto& [name, operand] :
         {std::pair("input 0", &op.input(0)), {"input 1", &op.input(1)}, {"output", &op.output()}}) {
      const auto shape = operand->shape();
      if (!shape) continue;
      std::string text;
      for (const double size : *shape)
        text += (text.empty() ? "" : " x ") + std::to_string(static_cast<uint64_t>(size));
      arguments.push_back(Json::array({name, text + ", " + operand->type + ", " + operand->memory}));
    }
    for (const Attribute& row : attribute_rows(op.description().attributes))
      arguments.push_back(Json::array({row.name, row.value}));
  }

  Json edges_json(const std::vector<TensorEdge>& edges) const {
    Json json = Json::array();
    for (const TensorEdge& edge : std::span(edges).first(std::min(edges.size(), kListedEdges))) {
      Json& entry = json.emplace_back(Json{{"tensor", *edge.tensor}});
      if (!edge.op) continue;
      entry["name"] = *calls_[*edge.op].name;
      entry["id"] = value_of(calls_[*edge.op].op_id);
      entry["row"] = or_null(call_lines_[*edge.op]);
    }
    return json;
  }

  void add_flow(Json& note, const OpCall& op) const {
    for (size_t i = 0; i < op.arguments.size(); i += 2)
      note["arguments"].push_back(Json::array({*op.arguments[i], *op.arguments[i + 1]}));
    Json callers = Json::array();
    for (const std::string* name :
         std::span(op.callers).first(listed(note, "callers", op.callers.size(), kListedCallers)))
      callers.push_back(*name);
    note["graph"] = {{"callers", callers},
                     {"inputs", edges_json(op.inputs)},
                     {"inputCount", op.inputs.size()},
                     {"readers", edges_json(op.readers)},
                     {"readerCount", op.readers.size()}};
  }

  const NoteSources& sources_;
  const OpCalls& calls_;
  std::vector<std::optional<uint32_t>> call_lines_;  // each call's first line
  std::vector<std::pair<const TensorInfo*, size_t>> known_;
  Table tensors_;
};

}  // namespace

void append_op_notes(std::string& text, const NoteSources& sources, size_t max_bytes) {
  std::vector<std::tuple<bool, double, size_t>> order;
  order.reserve(sources.lines.size());
  for (size_t index = 0; index < sources.lines.size(); ++index) {
    const report::Line& op = sources.lines[index];
    // An op with no device time has hung, or ran on the host: both are worth a look.
    const double ns = op.time_ns.value_or(op.ops->host_ns[op.row].value_or(HUGE_VAL));
    if (op.is_op()) order.emplace_back(op.findings().empty(), -ns, index);
  }
  std::ranges::sort(order);
  NoteWriter writer(sources);
  text += R"("notes":{)";
  size_t bytes = 0;
  size_t tensors = 0;
  for (const auto& [is_clean, ns, index] : order) {
    if (bytes + writer.tensors().bytes() > max_bytes) break;
    Json note = writer.note(index);
    const auto member = [&, key = index] {
      return fmt::format(R"({}"{}":{})", bytes == 0 ? "" : ",", key, text_of(note));
    };
    std::string added = member();
    if (bytes_in_page(added) > kNoteSlackBytes / 2) {
      cut_note(note, kBriefNoteTextBytes);
      added = member();
    }
    bytes += bytes_in_page(added);
    if (const size_t used = bytes + writer.tensors().bytes();
        used > max_bytes && used - max_bytes > kNoteSlackBytes)
      break;
    text += added;
    tensors = writer.tensors().size();
  }
  text.append(R"(},"tensors":)").append(text_of(writer.tensors().take(tensors)));
}

}  // namespace opstamp::page
