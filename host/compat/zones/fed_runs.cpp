#include "host/compat/zones/fed_runs.hpp"

namespace opstamp {

void FedRuns::add_markers(const Origin& origin, std::span<const Marker> markers, const SiteTable& sites) {
  const auto [entry, is_new] = runs_.try_emplace(origin.where);
  Fed& fed = entry->second;
  if (is_new) fed.builder.start(std::make_shared<RunRows>(space_, 0), false);
  fed.origin = origin;
  for (const Marker& marker : markers) {
    if (marker.type == MarkerType::kZoneStart) {
      fed.builder.begin(Layer::kUser, marker);
    } else if (marker.type != MarkerType::kZoneEnd) {
      fed.builder.point(marker);
    } else if (const std::optional<size_t> begin =
                   fed.builder.find_by_name(Layer::kUser, marker.site, sites)) {
      const OpenRow zone = fed.builder.end(Layer::kUser, *begin, marker);
      if (corrects_ && zone.place) fed.ended.push_back(zone);
    }
  }
}

void FedRuns::add_zones(const Origin& origin, std::span<const Zone> zones, const SiteTable& sites) {
  const auto found = runs_.find(origin.where);
  if (found == runs_.end()) return;
  std::vector<OpenRow>& ended = found->second.ended;
  auto next = ended.begin();
  for (const Zone& zone : zones) {
    if (!zone.overhead_cycles) continue;
    const auto is_same = [&](const OpenRow& row) {
      return row.site == zone.site && row.begin_cycle == zone.begin_cycle && row.end_cycle == zone.end_cycle;
    };
    const bool is_kernel = sites[zone.site].role == Role::kKernel;
    const auto match = std::find_if(is_kernel ? ended.begin() : next, ended.end(), is_same);
    if (match == ended.end()) continue;
    if (!is_kernel) next = match + 1;
    match->overhead_cycles = *zone.overhead_cycles;
    match->shape.has_no_overhead = 0;
    found->second.builder.fill(*match);
  }
  // The kernel zone comes late, once the cost of its sum zones is known.
  std::erase_if(ended, [&](const OpenRow& row) { return sites[row.site].role != Role::kKernel; });
}

RiscRun FedRuns::finish(RiscRun run) {
  const auto fed = runs_.extract(run.origin.where);
  if (!fed || run.rows) return run;
  ZoneBuilder& builder = fed.mapped().builder;
  while (!builder.open(Layer::kUser).empty())
    builder.cut_off(Layer::kUser, std::max(builder.latest_cycle(), run.halt_cycle.value_or(0)));
  run.rows = builder.finish();
  return run;
}

std::vector<Origin> FedRuns::under_way(bool even_with_open_zones) const {
  std::vector<Origin> origins;
  for (const auto& [where, fed] : runs_) {
    if (even_with_open_zones || fed.builder.open(Layer::kUser).empty()) origins.push_back(fed.origin);
  }
  return origins;
}

}  // namespace opstamp
