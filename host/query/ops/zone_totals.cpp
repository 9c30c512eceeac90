#include "host/query/ops/zone_totals.hpp"

#include <algorithm>

namespace opstamp {

void ZoneTotals::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  costs_ = run.costs;
}

void ZoneTotals::zones(const Origin& origin, std::span<const Zone> zones) {
  BySite& totals = running_[origin.where];
  std::array<BySite::value_type*, 32> recent{};
  for (const Zone& zone : zones) {
    BySite::value_type*& entry = recent[index_of(zone.site) % recent.size()];
    if (entry == nullptr || entry->first != zone.site) entry = &*totals.try_emplace(zone.site).first;
    entry->second.add(
        {1, zone.cycles(), zone.cycles(), zone.cycles(), zone.stall_cycles, zone.corrected_cycles()});
  }
}

void ZoneTotals::run_ended(const RiscRun& run) {
  BySite totals = std::move(running_[run.origin.where]);
  running_.erase(run.origin.where);
  if (run.origin.where.core == kDispatchCore) return;
  for (const Marker& total : run.totals) {
    if (total.trust != Trust::kExact) continue;
    // A sum has no times, so what lay inside it is known only if the kernel had nothing else.
    ZoneTotal sum{total.sum.count, total.value, total.sum.min_cycles, total.sum.max_cycles, 0, std::nullopt};
    if (run.stall_cycles != 0) sum.stall_cycles.reset();
    if (run.kernel_overhead_cycles == costs_.empty_kernel_cycles + sum.count * costs_.sum_cycles) {
      sum.corrected_cycles = total.value - std::min(total.value, sum.count * costs_.empty_sum_cycles);
    }
    totals[total.site].add(sum);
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
