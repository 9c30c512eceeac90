#include "host/render/folder/findings_json.hpp"

#include <nlohmann/json.hpp>

#include <utility>

#include "host/base/json_text.hpp"
#include "host/base/track_names.hpp"
#include "host/render/csv/csv.hpp"

namespace opstamp {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Finding& finding, bool is_error, const RunInfo& run) {
  Json json{{"kind", name_of(finding.kind)}, {"severity", is_error ? "error" : "warning"}};
  if (finding.device) json["device"] = *finding.device;
  if (finding.core) json["core"] = {finding.core->x, finding.core->y};
  if (finding.core && has_harts(run.chip.arch)) json["hart"] = hart_on(*finding.core);
  if (finding.risc) json["risc"] = name_of(*finding.risc, run);
  if (finding.op_id) json["op_id"] = value_of(*finding.op_id);
  if (finding.expected) json["expected"] = value_of(*finding.expected);
  if (finding.actual) json["actual"] = value_of(*finding.actual);
  if (finding.count) json["count"] = *finding.count;
  if (finding.zone) json["zone"] = *finding.zone;
  json["message"] = finding.message;
  return json;
}

Json json_of(const MarkerCosts& costs) {
  return {{"zone", costs.zone_cycles},
          {"event", costs.event_cycles},
          {"data", costs.data_cycles},
          {"sum_zone", costs.sum_cycles},
          {"page_turn", costs.turn_cycles},
          {"empty_zone", costs.empty_zone_cycles},
          {"empty_sum_zone", costs.empty_sum_cycles},
          {"empty_kernel", costs.empty_kernel_cycles}};
}

Json json_of(const std::vector<DeviceClock>& clocks) {
  Json all = Json::array();
  for (const DeviceClock& clock : clocks) {
    all.push_back({{"device", clock.device},
                   {"offset_ns", clock.offset_ns},
                   {"offset_error_ns", clock.offset_error_ns}});
    if (clock.drift_ppm)
      all.back().update({{"drift_ppm", *clock.drift_ppm}, {"drift_error_ppm", clock.drift_error_ppm}});
  }
  return all;
}

}  // namespace

// A finding a line, so that a long list is never held twice.
void write_findings_json(const std::filesystem::path& path, const Profile& profile) {
  TextFile file(path);
  file.write(fmt::format(
      R"({{"ok": {}, "launches": {}, "markers": {}, "markers_lost": {}, "ids_checked": {},)",
      profile.findings.ok(), profile.launches, profile.markers, profile.lost_markers, profile.ids_checked));
  if (profile.had_expect) file.write(R"( "expect": true,)");
  if (!profile.id_check.empty())
    file.write(fmt::format(R"( "id_check": {}, "id_check_is_whole": {},)", json_text(Json(profile.id_check)),
                           profile.id_check_is_whole));
  if (profile.run.audited) file.write(fmt::format(R"( "markers_audited": {},)", profile.audited_markers));
  if (profile.checked_results > 0)
    file.write(fmt::format(R"( "results_checked": {},)", profile.checked_results));
  if (profile.run.costs.zone_cycles != 0)
    file.write("\n \"marker_cost_cycles\": " + json_of(profile.run.costs).dump() + ",");
  if (profile.clocks.size() > 1) file.write("\n \"clocks\": " + json_of(profile.clocks).dump() + ",");
  file.write("\n \"findings\": [");
  std::string_view separator = "\n  ";
  for (const Finding& finding : profile.findings.all()) {
    file.write(std::exchange(separator, ",\n  "));
    file.write(json_text(json_of(finding, profile.findings.is_error(finding.kind), profile.run)));
  }
  file.write("]}\n");
  file.commit();
}

}  // namespace opstamp
