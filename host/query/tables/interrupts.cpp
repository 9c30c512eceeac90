#include "host/query/tables/interrupts.hpp"

#include <algorithm>

namespace opstamp::tables {

std::vector<Interrupts::Away*> Interrupts::interrupted_by(const RiscAddress& level) {
  std::vector<Away*> tracks;
  for (const Risc risc : {Risc::kBrisc, Risc::kIrq1, Risc::kIrq2}) {
    if (risc < level.risc) tracks.push_back(&away_[{level.device, level.core, risc}]);
  }
  return tracks;
}

// A full buffer loses its oldest markers, so all is known again from the next zone that was kept. Damage may
// be anywhere.
void Interrupts::add_run(const RiscRun& run, const SiteTable& sites,
                         std::map<RiscAddress, bool>& awaits_zone) {
  const std::vector<Away*> tracks = interrupted_by(run.origin.where);
  const auto unknown_until = [&](uint64_t cycle) {
    for (Away* away : tracks) away->known_from_cycle = std::max(away->known_from_cycle, cycle);
  };
  bool& is_after_loss = awaits_zone[run.origin.where];
  is_after_loss = is_after_loss || run.lost_markers != 0;
  if ((run.is_damaged && !run.halt_cycle) || !run.clock_is_sound) unknown_until(UINT64_MAX);
  const auto enter = [&](const ZoneRow& zone) {
    if (zone.depth != 0) return;
    if (!zone.is_trusted()) return unknown_until(UINT64_MAX);
    if (std::exchange(is_after_loss, false)) unknown_until(zone.begin_cycle);
    // No zone can have ended inside a handler that was still running at the halt.
    if (zone.is_open()) return unknown_until(run.halt_cycle ? 0 : UINT64_MAX);
    for (Away* away : tracks) away->spans.emplace_back(zone.begin_cycle, zone.end_cycle);
  };
  walk_zones(run, sites, enter, [](const ZoneRow& /*zone*/) {});
}

Interrupts::Interrupts(const Store& store) {
  if (!store.profile.run.is_from_dump || store.profile.run.has_listed_pages) return;
  std::map<RiscAddress, bool> awaits_zone;
  const auto give_up_on = [&](const RiscAddress& level) {
    for (Away* away : interrupted_by(level)) away->known_from_cycle = UINT64_MAX;
  };
  for (const Finding& finding : store.profile.findings.all()) {
    if (!finding.risc || !finding.core || !is_interrupt(*finding.risc)) continue;
    const RiscAddress level{finding.device.value_or(0), *finding.core, *finding.risc};
    if (finding.kind == FindingKind::kMarkersDropped) awaits_zone[level] = true;
    if (finding.kind == FindingKind::kCorruptData || finding.kind == FindingKind::kTruncated)
      give_up_on(level);
  }
  for (uint32_t number = 0; number < store.runs().size(); ++number) {
    const RiscRun run = store.runs()[number];
    if (is_interrupt(run.origin.where.risc)) add_run(run, store.profile.sites, awaits_zone);
  }
  for (const auto& [level, is_after_loss] : awaits_zone) {
    if (is_after_loss) give_up_on(level);
  }
  for (auto& [where, away] : away_) {
    std::ranges::sort(away.spans);
    for (const auto& [begin_cycle, end_cycle] : std::exchange(away.spans, {}))
      away.stretches.add(begin_cycle, end_cycle);
  }
}

std::optional<uint64_t> Interrupts::running_cycles(const RiscAddress& where, const ZoneRow& zone) const {
  const auto found = away_.find(where);
  if (found == away_.end()) return zone.cycles();
  const Away& away = found->second;
  if (zone.begin_cycle < away.known_from_cycle) return std::nullopt;
  return zone.cycles() - away.stretches.cycles_between(zone.begin_cycle, zone.end_cycle);
}

}  // namespace opstamp::tables
