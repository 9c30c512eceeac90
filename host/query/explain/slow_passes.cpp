#include "host/query/explain/slow_passes.hpp"

namespace opstamp::explain {

void SlowPasses::launch(const Store& store, const OpRecord& op) {
  constexpr uint64_t kLeastRatio = 4;
  constexpr uint64_t kLeastPasses = 3;
  const SiteTable& sites = store.profile.sites;
  for (const RiscRun& run : op.runs) {
    if (run.lost_markers != 0 || run.is_damaged || !run.clock_is_sound) continue;
    std::map<SiteId, Pass> by_site;
    walk_zones(
        run, sites, [](const ZoneRow& /*zone*/) {},
        [&](const ZoneRow& zone) {
          if (sites[zone.site].role != Role::kUser || !zone.is_exact()) return;
          const uint64_t cycles = zone.cycles() - zone.stall_cycles;
          Pass& pass = by_site[zone.site];
          ++pass.count;
          pass.usual_cycles += cycles;
          if (cycles > pass.cycles) std::tie(pass.cycles, pass.number) = std::pair(cycles, pass.count);
        });
    for (auto& [site, pass] : by_site) {
      if (pass.count < kLeastPasses) continue;
      pass.usual_cycles = (pass.usual_cycles - pass.cycles) / (pass.count - 1);
      if (pass.cycles < kLeastRatio * pass.usual_cycles) continue;
      pass.zone = sites[site].name;
      Pass& slowest = passes_[{op.launch.serial, run.origin.where}];
      if (pass.cycles > slowest.cycles) slowest = std::move(pass);
    }
  }
}

const SlowPasses::Pass* SlowPasses::find(uint32_t serial, const RiscAddress& where) const {
  const auto found = passes_.find({serial, where});
  return found != passes_.end() ? &found->second : nullptr;
}

}  // namespace opstamp::explain
