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
  if (!op.advice.empty()) json["advice"] = op.advice;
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

Json json_of(const Source& source) {
  Json json;
  json["file"] = source.file;
  json["chip"] = source.peaks.name;
  put(json, "cores", source.peaks.workers);
  put(json, "dram_gb_per_s", source.peaks.dram_gb_per_s);
  json["window"] = source.window;
  json["ops_outside"] = source.ops_outside;
  json["ids_checked"] = source.ids_checked;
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
  json["ops"] = array_of(report.ops);
  json["stacked"] = array_of(report.stacks);
  json["advice"] = report.advice;
  return json_text(json, 1, true) + '\n';
}

}  // namespace opstamp::report
