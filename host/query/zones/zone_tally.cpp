#include "host/query/zones/zone_tally.hpp"

#include <algorithm>

#include "host/query/zones/tree_filler.hpp"

namespace opstamp {

std::optional<ZoneTotal> total_of_sum(const Marker& sum, const RiscRun& run, const MarkerCosts& costs) {
  if (sum.trust != Trust::kExact) return std::nullopt;
  ZoneTotal total{sum.sum.count, sum.value, sum.sum.min_cycles, sum.sum.max_cycles, 0, std::nullopt};
  // A sum has no times, so what lay inside it is known only if the kernel had nothing else.
  if (run.stall_cycles != 0) total.stall_cycles.reset();
  if (run.kernel_overhead_cycles == costs.empty_kernel_cycles + total.count * costs.sum_cycles)
    total.corrected_cycles = sum.value - std::min(sum.value, total.count * costs.empty_sum_cycles);
  return total;
}

std::span<const SiteTotals::Row> SiteTotals::of(std::span<const RiscRun> runs, const SiteTable& sites,
                                                const MarkerCosts& costs) {
  const auto key_of_row = [](const Row& row) { return std::pair(row.risc, row.site); };
  rows_.clear();
  for (const RiscRun& run : runs) {
    if (!has_zone_figures(run)) continue;
    tally_.add_up(
        run, sites, costs, [](SiteId site) { return index_of(site); },
        [&](size_t site, const ZoneTally::Entry& entry) {
          if (!entry.is_timed) return;
          const Row blank{run.origin.where.risc, SiteId{static_cast<uint32_t>(site)}};
          auto row = std::ranges::lower_bound(rows_, key_of_row(blank), {}, key_of_row);
          if (row == rows_.end() || key_of_row(*row) != key_of_row(blank)) row = rows_.insert(row, blank);
          row->total.add(entry.total);
        });
  }
  return rows_;
}

}  // namespace opstamp
