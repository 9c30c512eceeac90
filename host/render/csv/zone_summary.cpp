#include "host/render/csv/zone_summary.hpp"

#include "host/base/track_names.hpp"

namespace opstamp {

ZoneSummary::ZoneSummary(const std::filesystem::path& path) : file_(path) {
  file_.write(
      "OP CODE,GLOBAL CALL COUNT,DEVICE ID,RISC,ZONE,COUNT,TOTAL [cycles],TOTAL CORRECTED [cycles],"
      "PROFILER STALL [cycles],MIN [cycles],MAX [cycles],SOURCE LINE,SOURCE FILE\n");
}

void ZoneSummary::launch(const Store& store, const OpRecord& op) {
  const Profile& profile = store.profile;
  for (const SiteTotals::Row& row : totals_.of(op.runs, profile.sites, profile.run.costs))
    write_row(op, name_of(row.risc, profile.run), profile.sites[row.site], row.total);
}

void ZoneSummary::write_row(const OpRecord& op, std::string_view risc, const Site& site,
                            const ZoneTotal& total) {
  const auto [cells, is_new] = site_cells_.try_emplace(&site);
  if (is_new) cells->second = {csv_text(site.name), fmt::format("{},{}", site.line, csv_text(site.file))};
  if (op_name_ != op.launch.name) op_cell_ = csv_text(op_name_ = op.launch.name);
  // An imported sum has only its total.
  const auto known = [&](uint64_t value) { return total.count == 0 ? "" : std::to_string(value); };
  file_.print(FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{}\n"), op_cell_, value_of(op.launch.op_id),
              op.device, risc, cells->second.name, known(total.count), total.total_cycles,
              csv_number(total.corrected_cycles), csv_number(total.stall_cycles), known(total.min_cycles),
              known(total.max_cycles), cells->second.source);
}

}  // namespace opstamp
