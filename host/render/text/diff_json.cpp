#include "host/base/json_text.hpp"
#include "host/render/text/diff_output.hpp"

namespace opstamp {
namespace {

using DiffJson = nlohmann::ordered_json;

DiffJson zone_json(const ZoneChange& change) {
  const auto side = [](const std::optional<ZoneSum>& sum) {
    return sum ? DiffJson{{"count", sum->count}, {"total_ns", sum->total_ns}, {"self_ns", sum->self_ns}}
               : DiffJson();
  };
  return {{"name", change.zone.name},
          {"risc", change.zone.track_name()},
          {"role", kRoleNames.at(static_cast<size_t>(change.zone.role))},
          {"source", change.zone.source},
          {"base", side(change.base)},
          {"new", side(change.next)},
          {"work_growth_ns", change.work_growth_ns}};
}

DiffJson code_changes_json(const std::vector<CodeChange>& changes) {
  const auto side = [](const std::optional<uint64_t>& figure) {
    return figure ? DiffJson(*figure) : DiffJson();
  };
  DiffJson list = DiffJson::array();
  for (const CodeChange& change : changes)
    list.push_back({{"function", change.function},
                    {"source", change.place},
                    {"base", side(change.base)},
                    {"new", side(change.next)}});
  return list;
}

DiffJson op_change_json(const OpChange& op) {
  constexpr std::array<std::string_view, 3> kKinds{"matched", "appeared", "vanished"};
  DiffJson zones = DiffJson::array();
  for (const ZoneChange& zone : op.zones) zones.push_back(zone_json(zone));
  return {{"name", op.name},
          {"shape", op.shape},
          {"kind", kKinds.at(static_cast<size_t>(op.kind))},
          {"first_op_id", op.first_id},
          {"launches", op.launches},
          {"base_ns", op.base.ns},
          {"new_ns", op.next.ns},
          {"failure", op.failure.empty() ? DiffJson() : DiffJson(op.failure)},
          {"zones", std::move(zones)},
          {"functions", code_changes_json(op.code.functions)},
          {"lines", code_changes_json(op.code.lines)}};
}

}  // namespace

std::string diff_as_json(const Comparison& comparison) {
  DiffJson json{{"passes", comparison.passes()},
                {"base",
                 {{"file", comparison.base_file},
                  {"kernel_ns", comparison.base_ns},
                  {"total_ns", comparison.base_total_ns}}},
                {"new",
                 {{"file", comparison.next_file},
                  {"kernel_ns", comparison.next_ns},
                  {"total_ns", comparison.next_total_ns}}},
                {"code_unit", comparison.counts_instructions ? "instructions" : "cycles"},
                {"ops", DiffJson::array()},
                {"checks", DiffJson::array()},
                {"errors", comparison.errors},
                {"warnings", comparison.warnings},
                {"notes", comparison.notes}};
  for (const OpChange& op : comparison.ops) json["ops"].push_back(op_change_json(op));
  for (const LimitCheck& check : comparison.checks)
    json["checks"].push_back({{"name", check.name}, {"outcome", check.outcome}, {"passes", check.passes}});
  return json_text(json, 1) + '\n';
}

}  // namespace opstamp
