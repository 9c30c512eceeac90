#include "host/analysis/zone_totals.hpp"

#include <algorithm>

namespace opstamp {

void ZoneTotal::add(const ZoneTotal& other) {
  count += other.count;
  total_cycles += other.total_cycles;
  min_cycles = std::min(min_cycles, other.min_cycles);
  max_cycles = std::max(max_cycles, other.max_cycles);
  stall_cycles += other.stall_cycles;
  if (corrected_cycles && other.corrected_cycles) {
    *corrected_cycles += *other.corrected_cycles;
  } else {
    corrected_cycles.reset();
  }
}

void ZoneTotals::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  costs_ = run.costs;
}

void ZoneTotals::zones(const Origin& origin, std::span<const Zone> zones) {
  BySite& totals = running_[origin.where];
  for (const Zone& zone : zones) {
    totals[zone.site].add(
        {1, zone.cycles(), zone.cycles(), zone.cycles(), zone.stall_cycles, zone.corrected_cycles()});
  }
}

void ZoneTotals::run_ended(const RiscRun& run) {
  BySite totals = std::move(running_[run.origin.where]);
  running_.erase(run.origin.where);
  for (const Marker& total : run.totals) {
    if (total.trust != Trust::kExact) continue;
    const uint64_t overhead = std::min(total.value, uint64_t{total.sum.count} * costs_.empty_sum_cycles);
    totals[total.site].add({total.sum.count, total.value, total.sum.min_cycles, total.sum.max_cycles, 0,
                            total.value - overhead});
  }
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

}  // namespace opstamp
