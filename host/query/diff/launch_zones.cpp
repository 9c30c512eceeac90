#include "host/query/diff/launch_zones.hpp"

#include "host/base/source_place.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/zones/tree_filler.hpp"

namespace opstamp {

size_t LaunchZones::number_of(const RiscAddress& where, const Site& site, const RunInfo& run) {
  const Risc risc = where.risc;
  const auto [entry, is_new] = by_name_.try_emplace({risc, site.name, site.role}, names_.size());
  if (is_new) {
    names_.push_back({std::min(risc, kFirstForeignRisc), printable(name_of(site, run)),
                      printable(short_place(site.file, site.line)), site.role,
                      has_harts(run.chip.arch) || is_foreign(risc) ? printable(name_of(where, run)) : ""});
  }
  return entry->second;
}

void LaunchZones::launch(const Store& store, const OpRecord& op) {
  const SiteTable& sites = store.profile.sites;
  std::vector<ZoneTime>& times = launches_[{op.launch.serial, op.device}];
  for (const RiscRun& run : op.runs) {
    if (!has_zone_figures(run)) continue;
    const Risc risc = run.origin.where.risc;
    std::vector<std::optional<size_t>>& numbers = by_site_[index_of(risc)];
    numbers.resize(sites.size());
    const auto key_of = [&](SiteId site) {
      std::optional<size_t>& number = numbers[index_of(site)];
      if (!number) number = number_of(run.origin.where, sites[site], store.profile.run);
      return *number;
    };
    tally_.add_up(run, sites, {}, key_of, [&](size_t zone, const ZoneTally::Entry& entry) {
      auto time = std::ranges::lower_bound(times, zone, {}, &ZoneTime::zone);
      if (time == times.end() || time->zone != zone) time = times.insert(time, {zone});
      time->count += entry.total.count;
      time->total_cycles += entry.total.total_cycles;
      time->passes_cycles += entry.passes_cycles;
      time->self_cycles += entry.self_cycles;
      time->peak_self_cycles = std::max(time->peak_self_cycles, entry.self_cycles);
      time->longest_cycles = std::max(time->longest_cycles, entry.total.max_cycles);
    });
  }
  times.shrink_to_fit();
}

}  // namespace opstamp
