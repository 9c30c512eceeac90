#include "host/compat/zones/totals.hpp"

#include "host/base/track_names.hpp"
#include "host/render/csv/zone_summary.hpp"

namespace opstamp {

void ZoneTotals::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  run_ = run;
}

// These stand in for the rows of a run that is fed by hand, which may come without any markers.
void ZoneTotals::zones(const Origin& origin, std::span<const Zone> zones) {
  BySite& totals = running_[origin.where];
  for (const Zone& zone : zones) {
    totals[zone.site].add(
        {1, zone.cycles(), zone.cycles(), zone.cycles(), zone.stall_cycles, zone.corrected_cycles()});
  }
}

void ZoneTotals::run_ended(const RiscRun& run) {
  auto fed = running_.extract(run.origin.where);
  if (run.origin.where.core == kDispatchCore) return;
  BySite totals = fed && !run.rows ? std::move(fed.mapped()) : BySite();
  SiteTotals tally;
  for (const SiteTotals::Row& row : tally.of({&run, 1}, *sites_, run_.costs)) totals[row.site].add(row.total);
  ended_.try_emplace({run.origin.serial, run.origin.where}, std::move(totals));
}

void ZoneTotals::op(const OpRecord& op) {
  std::map<std::pair<Risc, SiteId>, ZoneTotal> merged;
  for (const RiscRun& run : op.runs) {
    const auto entry = ended_.extract({op.launch.serial, run.origin.where});
    if (!entry || !run.clock_is_sound) continue;
    for (const auto& [site, total] : entry.mapped()) merged[{run.origin.where.risc, site}].add(total);
  }
  for (const auto& [key, total] : merged) handler_(op, key.first, (*sites_)[key.second], total);
}

ZonesCsv::ZonesCsv(const std::filesystem::path& path)
    : file_(std::make_shared<ZoneSummary>(path)),
      totals_([this](const OpRecord& op, Risc risc, const Site& site, const ZoneTotal& total) {
        file_->write_row(op, name_of(risc, totals_.run()), site, total);
      }) {}

void ZonesCsv::commit() { file_->commit(); }

}  // namespace opstamp
