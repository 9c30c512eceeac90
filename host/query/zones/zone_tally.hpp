// Zones' totals without their paths, for zone_summary.csv and for `diff`.
#pragma once

#include <functional>
#include <vector>

#include "host/query/zones/zone_total.hpp"
#include "host/store/store.hpp"

namespace opstamp {

// Nothing if the sum cannot be trusted. An imported one may have a count of 0, for unknown.
std::optional<ZoneTotal> total_of_sum(const Marker& sum, const RiscRun& run, const MarkerCosts& costs);

// Adds up one run's zones and sums under keys, which are small numbers that the caller gives to sites.
class ZoneTally {
 public:
  struct Entry {
    ZoneTotal total;
    uint64_t self_cycles = 0;
    uint64_t passes_cycles = 0;  // of every pass, even one inside another
    bool is_timed = false;       // false if none of its passes was exact
    bool is_met = false;
    uint32_t open = 0;  // how many exact passes the walk is inside
  };

  // Calls visit(key, entry) for each key that the run has. A pass inside another of the same key is counted,
  // but adds to none of the totals, since the outer pass has its time already.
  void add_up(const RiscRun& run, const SiteTable& sites, const MarkerCosts& costs, auto key_of, auto visit) {
    walk_zones(
        run, sites, [&](const ZoneRow& zone) { meet(key_of(zone.site)).open += zone.is_exact() ? 1 : 0; },
        [&](const ZoneRow& zone) {
          if (zone.is_exact()) add_pass(entries_[key_of(zone.site)], zone);
        });
    for (const Marker& marker : run.totals) {
      Entry& entry = meet(key_of(marker.site));
      const std::optional<ZoneTotal> sum = total_of_sum(marker, run, costs);
      if (!sum) continue;
      entry.total.add(*sum);
      entry.self_cycles += sum->total_cycles;
      entry.passes_cycles += sum->total_cycles;
      entry.is_timed = true;
    }
    for (const size_t key : met_) visit(key, std::exchange(entries_[key], {}));
    met_.clear();
  }

 private:
  Entry& meet(size_t key) {
    if (key >= entries_.size()) entries_.resize(key + 1);
    if (!std::exchange(entries_[key].is_met, true)) met_.push_back(key);
    return entries_[key];
  }

  static void add_pass(Entry& entry, const ZoneRow& zone) {
    const uint64_t cycles = zone.cycles();
    entry.total.add(--entry.open == 0
                        ? ZoneTotal{1, cycles, cycles, cycles, zone.stall_cycles, zone.corrected_cycles()}
                        : ZoneTotal{1, 0, cycles, cycles});
    entry.self_cycles += zone.self_cycles();
    entry.passes_cycles += cycles;
    entry.is_timed = true;
  }

  std::vector<Entry> entries_;  // by key
  std::vector<size_t> met_;
};

// Each site's figures for each launch, on one device and kind of RISC, over all cores.
class SiteTotals {
 public:
  struct Row {
    Risc risc = Risc::kBrisc;
    SiteId site{};
    ZoneTotal total;
  };

  // In the order of RISCs and then of sites. They last until the next call.
  std::span<const Row> of(std::span<const RiscRun> runs, const SiteTable& sites, const MarkerCosts& costs);

 private:
  ZoneTally tally_;
  std::vector<Row> rows_;
};

}  // namespace opstamp
