#include "host/render/html/op_notes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/query/report/advice.hpp"
#include "host/render/html/tensor_json.hpp"

namespace opstamp::page {
namespace {

constexpr size_t kListedEdges = 12;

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
                     or_null(of.min), or_null(of.median), or_null(of.p99), or_null(of.max)});
  }
  return zones;
}

class NoteWriter {
 public:
  NoteWriter(const std::vector<OpRow>& rows, size_t shown_rows, const LaunchCollector& launches,
             const CallFlow& flow)
      : rows_(rows), launches_(launches), flow_(flow), flow_rows_(flow.ops().size()) {
    for (size_t row = std::min(shown_rows, rows.size()); row-- > 0;) {
      if (const std::optional<size_t> op = flow.find(rows[row])) flow_rows_[*op] = row;
    }
  }

  Json note(size_t index, const report::Op& op, const report::Peaks& peaks) {
    Json note{{"advice", report::advise_on_op(op, peaks)}, {"arguments", Json::array()}};
    const OpRow* row = index < rows_.size() ? &rows_[index] : nullptr;
    if (row != nullptr && row->details) {
      add_details(note, *row->details);
    } else {
      add_cells(note["arguments"], op);
    }
    if (row == nullptr) return note;
    if (const std::optional<size_t> place = flow_.find(*row)) add_flow(note, flow_.ops()[*place]);
    const LaunchFigures* figures = launches_.find(row->serial, row->device);
    if (figures != nullptr && row->type == OpRow::Type::kDevice) {
      note["cores"] = cores_json(*figures);
      note["zones"] = zones_json(*figures);
    }
    return note;
  }

  Table& tensors() { return tensors_; }

 private:
  void add_details(Json& note, const OpDetails& details) {
    for (const Attribute& attribute : details.attributes)
      note["arguments"].push_back(Json::array({attribute.name, attribute.value}));
    for (const auto& [key, tensors] : {std::pair("inputs", &details.inputs), {"outputs", &details.outputs}}) {
      for (const TensorInfo& tensor : *tensors)
        note[key].push_back(Json::array({tensor.name, place_of(tensor)}));
    }
  }

  size_t place_of(const TensorInfo& tensor) {
    const auto known = std::ranges::find_if(known_, [&](const auto& entry) {
      return entry.first->memory == tensor.memory && entry.first->spec == tensor.spec;
    });
    if (known != known_.end()) return known->second;
    return known_.emplace_back(&tensor, tensors_.place_of(tensor_json(tensor))).second;
  }

  // All that tt-metal's files say of an op.
  static void add_cells(Json& arguments, const report::Op& op) {
    if (!op.attributes.empty() && op.attributes != "{}")
      arguments.push_back(Json::array({"attributes", op.attributes}));
    for (const auto& [name, operand] :
         {std::pair("input 0", &op.input0), {"input 1", &op.input1}, {"output", &op.output}}) {
      if (!operand->shape) continue;
      std::string text;
      for (const double size : *operand->shape)
        text += (text.empty() ? "" : " x ") + std::to_string(static_cast<uint64_t>(size));
      arguments.push_back(Json::array({name, text + ", " + operand->type + ", " + operand->memory}));
    }
  }

  Json edges_json(const std::vector<Edge>& edges) const {
    Json json = Json::array();
    for (const Edge& edge : std::span(edges).first(std::min(edges.size(), kListedEdges))) {
      Json& entry = json.emplace_back(Json{{"tensor", *edge.tensor}});
      if (!edge.op) continue;
      entry["name"] = *flow_.ops()[*edge.op].name;
      entry["id"] = value_of(flow_.ops()[*edge.op].op_id);
      entry["row"] = or_null(flow_rows_[*edge.op]);
    }
    return json;
  }

  void add_flow(Json& note, const FlowOp& op) const {
    for (size_t i = 0; i < op.arguments.size(); i += 2)
      note["arguments"].push_back(Json::array({*op.arguments[i], *op.arguments[i + 1]}));
    Json callers = Json::array();
    for (const std::string* name : op.callers) callers.push_back(*name);
    note["graph"] = {{"callers", callers},
                     {"inputs", edges_json(op.inputs)},
                     {"inputCount", op.inputs.size()},
                     {"readers", edges_json(op.readers)},
                     {"readerCount", op.readers.size()}};
  }

  const std::vector<OpRow>& rows_;
  const LaunchCollector& launches_;
  const CallFlow& flow_;
  std::vector<std::optional<size_t>> flow_rows_;  // each op's first row
  std::vector<std::pair<const TensorInfo*, size_t>> known_;
  Table tensors_;
};

}  // namespace

void add_op_notes(Json& page, std::span<const report::Op> ops, const report::Peaks& peaks, const Input& input,
                  const LaunchCollector& launches, const CallFlow& flow, size_t max_bytes) {
  std::vector<size_t> order(ops.size());
  std::iota(order.begin(), order.end(), 0);
  // An op with no device time has hung, or ran on the host: both are worth a look.
  std::ranges::stable_sort(order, std::greater(), [&](size_t row) {
    const report::Op& op = ops[row];
    return std::pair(!op.findings.empty(), op.time_ns.value_or(op.host_ns.value_or(HUGE_VAL)));
  });
  NoteWriter writer(input.rows, ops.size(), launches, flow);
  Json& notes = page["notes"] = Json::object();
  size_t bytes = 0;
  for (const size_t row : order) {
    if (!is_op(ops[row])) continue;
    if (bytes + writer.tensors().bytes() > max_bytes) break;
    bytes += text_of(notes[std::to_string(row)] = writer.note(row, ops[row], peaks)).size();
  }
  page["tensors"] = writer.tensors().take();
}

}  // namespace opstamp::page
