// The rows of the `zones` table before they are cells, for a reader that is in a hurry.
#pragma once

#include "host/base/track_names.hpp"
#include "host/query/tables/interrupts.hpp"

namespace opstamp::tables {

// A run with the keys of its op and its track.
struct KeyedRun {
  RiscRun run;
  std::optional<size_t> op;
  std::optional<uint32_t> track;
};

void each_run(const Store& store, auto visit) {
  for (uint32_t number = 0; number < store.runs().size(); ++number) {
    RiscRun run = store.runs()[number];
    const Origin origin = run.origin;
    visit(KeyedRun{std::move(run), store.ops.find(origin.serial, origin.where.device),
                   store.tracks.find(origin.where)});
  }
}

inline constexpr std::array<std::string_view, 3> kZoneStates{"exact", "open", "untrusted"};

struct ZoneFacts {
  uint64_t key = 0;
  SiteId site{};
  uint32_t depth = 0;
  std::optional<uint64_t> parent;
  uint64_t begin_cycle = 0;
  std::optional<uint64_t> cycles, running_cycles, self_cycles, corrected_cycles;
  uint8_t state = 0;  // in kZoneStates
};

// Rows go out as their zones begin, but a self time is known only at the end. So a first walk notes those.
inline void note_self_cycles(const RiscRun& run, const SiteTable& sites, SlabVector<uint64_t>& self_cycles) {
  std::vector<uint64_t> open;
  self_cycles.resize(0);
  const auto enter = [&](const ZoneRow& /*zone*/) {
    open.push_back(self_cycles.size());
    self_cycles.push_back(0);
  };
  walk_zones(run, sites, enter, [&](const ZoneRow& zone) {
    self_cycles.set(open.back(), zone.self_cycles());
    open.pop_back();
  });
}

// Calls visit(keyed, facts). The store must have kept its runs.
void each_zone(const Store& store, auto visit) {
  const SiteTable& sites = store.profile.sites;
  const Interrupts interrupts(store);
  const bool shares_harts = has_harts(store.profile.run.chip.arch);
  const auto running_cycles = [&](const RiscAddress& where, const ZoneRow& zone) -> std::optional<uint64_t> {
    if (!shares_harts) return zone.cycles();
    return store.profile.run.has_listed_pages
               ? store.schedule.running_cycles(where, zone.begin_cycle, zone.end_cycle)
               : interrupts.running_cycles(where, zone);
  };
  SlabVector<uint64_t> self_cycles(store.slabs());
  std::vector<uint64_t> open;
  uint64_t key = 0;
  each_run(store, [&](const KeyedRun& keyed) {
    const RiscRun& run = keyed.run;
    note_self_cycles(run, sites, self_cycles);
    const uint64_t first_key = key;
    const auto enter = [&](const ZoneRow& zone) {
      ZoneFacts facts{.key = key, .site = zone.site, .depth = zone.depth, .begin_cycle = zone.begin_cycle};
      if (!open.empty()) facts.parent = open.back();
      facts.state = !zone.is_trusted() || !run.clock_is_sound ? 2 : zone.is_open() ? 1 : 0;
      if (facts.state == 0) {
        facts.cycles = zone.cycles();
        facts.running_cycles = running_cycles(run.origin.where, zone);
        if (zone.shape.has_loss_inside == 0) facts.self_cycles = self_cycles[key - first_key];
        facts.corrected_cycles = zone.corrected_cycles();
      }
      visit(keyed, facts);
      open.push_back(key++);
    };
    walk_zones(run, sites, enter, [&](const ZoneRow& /*zone*/) { open.pop_back(); });
  });
}

}  // namespace opstamp::tables
