#include <nlohmann/json.hpp>

#include "host/base/json_text.hpp"
#include "host/query/report/rates.hpp"
#include "host/render/report/render.hpp"

namespace opstamp::report {
namespace {

using Json = nlohmann::ordered_json;

// What does not apply is left out.
template <typename T>
void put(Json& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = *value;
}

void put(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

Json json_of(const CoreBalance& balance) {
  Json json;
  json["core"] = {balance.slowest_core.x, balance.slowest_core.y};
  json["risc"] = balance.slowest_risc_name;
  json["max_us"] = balance.slowest_ns / 1000;
  json["mean_us"] = balance.mean_ns / 1000;
  json["min_us"] = balance.fastest_ns / 1000;
  if (balance.pages) {
    json["tensor"] = balance.pages->tensor;
    json["pages"] = balance.pages->on_slowest;
    json["mean_pages"] = balance.pages->mean;
  }
  if (balance.split) {
    json["busiest_risc"] = balance.busiest_risc_name;
    json["compute_percent"] = balance.split->compute_percent;
    json["wait_percent"] = balance.split->wait_percent;
    put(json, "longest_wait", balance.split->longest_wait);
  }
  return json;
}

Json json_of(const DeviceSpread& spread) {
  Json json;
  json["count"] = spread.devices;
  json["fastest"] = spread.fastest;
  json["fastest_us"] = spread.fastest_ns / 1000;
  json["slowest"] = spread.slowest;
  json["slowest_us"] = spread.slowest_ns / 1000;
  return json;
}

Json json_of(const Measure& measure) {
  if (measure.kind == Measure::Kind::kListed) return {{"name", measure.name}, {"value", measure.value}};
  const auto value = static_cast<uint64_t>(measure.value);
  if (measure.kind == Measure::Kind::kNocEvent)
    return {{"name", measure.name}, {"count", measure.count}, {"bytes", value}};
  return {{"name", measure.name},
          {"count", measure.count},
          {"value", value},
          {"reference_cycles", static_cast<uint64_t>(measure.reference_cycles)}};
}

Json json_of(const RatedLine& op) {
  Json json;
  json["id"] = op.id;
  json["type"] = name_in(kOpKindNames, op.kind());
  json["name"] = op.name();
  json["label"] = op.label;
  if (!op.is_op()) return json;
  json["category"] = category_of(op);
  put(json, "op_id", op.op_id());
  put(json, "device", op.device);
  put(json, "cores", op.cores);
  put(json, "time_us", in_us(op.time_ns));
  put(json, "gap_us", in_us(op.gap_ns));
  if (op.kind() == OpKind::kHost) put(json, "host_us", in_us(op.ops->host_ns[op.row]));
  put(json, "total_percent", op.total_percent);
  put(json, "time_percent", op.time_percent);
  put(json, "bound", op.bound);
  put(json, "dram_gb_per_s", op.dram_gb_per_s);
  put(json, "dram_percent", op.dram_percent);
  put(json, "tflops", op.tflops);
  put(json, "flops_percent", op.flops_percent);
  put(json, "precision", precision_of(op));
  put(json, "input_0_memory", op.input(0).memory);
  put(json, "findings", op.findings());
  if (const auto spread = op.spread()) json["devices"] = json_of(*spread);
  if (op.balance) json["slowest_core"] = json_of(*op.balance);
  put(json, "available_cores", op.available_cores);
  put(json, "sub_device", op.ops->sub_device[op.row]);
  put(json, "replay", op.ops->replay[op.row]);
  put(json, "ideal_us", in_us(op.ops->ideal_ns[op.row]));
  for (const Measure& measure : op.ops->measures[op.row])
    json[measure.kind == Measure::Kind::kNocEvent ? "noc_events" : "counters"].push_back(json_of(measure));
  if (op.advice.empty()) return json;
  json["advice"] = op.advice;
  json["gain_us"] = op.gain_ns() / 1000;
  return json;
}

Json json_of(const Stack& stack) {
  Json json;
  json["name"] = stack.name;
  put(json, "device", stack.device);
  json["category"] = stack.category;
  json["count"] = stack.count;
  json["time_us"] = stack.time_ns / 1000;
  json["time_percent"] = stack.percent;
  put(json, "min_flops_percent", stack.least);
  put(json, "max_flops_percent", stack.most);
  put(json, "mean_flops_percent", stack.mean);
  put(json, "std_flops_percent", stack.deviation);
  put(json, "weighted_mean_flops_percent", stack.weighted_mean);
  return json;
}

Json json_of(const AdviceItem& item, const std::vector<RatedLine>& ops) {
  Json json{{"name", item.name},
            {"ops", item.ops},
            {"time_us", item.time_ns / 1000},
            {"gain_us", item.gain_ns / 1000}};
  for (const AdvicePoint& point : item.points) {
    json["points"].push_back({{"text", sentence_of(point, ops)},
                              {"ops", point.ops},
                              {"gain_us", point.gain_ns / 1000},
                              {"example_id", ops[point.op].id}});
  }
  return json;
}

Json json_of(const Replay& replay) {
  Json json{{"trace_id", replay.trace_id}, {"replay", replay.number}, {"ops", replay.ops}};
  put(json, "device", replay.device);
  put(json, "whole_us", in_us(replay.whole_ns));
  put(json, "time_us", in_us(replay.kernel_ns));
  return json;
}

Json json_of(const Source& source) {
  Json json;
  json["file"] = source.file;
  json["chip"] = source.peaks.name;
  put(json, "cores", source.peaks.workers);
  put(json, "dram_gb_per_s", source.peaks.dram_gb_per_s);
  json["window"] = source.window;
  json["ops_outside"] = source.ops_outside;
  json["ids_checked"] = source.ids_checked;
  if (source.recordings > 0) json["trace_capture_rows"] = source.recordings;
  for (const Replay& replay : source.replays) json["replays"].push_back(json_of(replay));
  json["findings"] = Json::array();
  for (const Problem& finding : source.findings) {
    json["findings"].push_back({{"kind", finding.kind},
                                {"severity", finding.is_error ? "error" : "warning"},
                                {"message", finding.message}});
  }
  return json;
}

template <typename Item>
Json array_of(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(json_of(item));
  return array;
}

}  // namespace

std::string render_json(const OpReport& report) {
  Json json;
  json["ok"] = report.errors() == 0;
  json["inputs"] = array_of(report.sources);
  json["warnings"] = report.warnings;
  json["time_us"] = report.time_ns / 1000;
  json["gap_us"] = report.gap_ns / 1000;
  put(json, "busy_us", in_us(report.busy_ns));
  put(json, "dram_gb_per_s", report.dram_gb_per_s);
  put(json, "dram_percent", report.dram_percent);
  json["ops"] = Json::array();
  for (const RatedLine* op : listed_ops(report.ops, report.listing)) json["ops"].push_back(json_of(*op));
  json["stacked"] = array_of(report.stacks);
  json["advice"] = report.advice;
  json["ranked_advice"] = Json::array();
  for (const AdviceItem& item : report.ranked_advice)
    json["ranked_advice"].push_back(json_of(item, report.ops));
  return json_text(json, 1, true) + '\n';
}

}  // namespace opstamp::report
