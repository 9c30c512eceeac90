#include "host/query/zones/tree_filler.hpp"

#include <algorithm>

#include "host/query/zones/zone_tally.hpp"

namespace opstamp {
namespace {

void add_sum(ZoneNode& node, const std::optional<ZoneTotal>& sum) {
  if (!sum) {
    ++node.untimed;
  } else if (sum->count == 0) {
    node.add({.passes = {sum->total_cycles, std::nullopt, sum->corrected_cycles}});
  } else {
    node.add(
        {.passes = {sum->total_cycles, sum->count, sum->corrected_cycles, sum->min_cycles, sum->max_cycles}});
  }
}

[[gnu::noinline]] void add_time_away(ZoneNode& node, const Schedule& schedule, const RiscAddress& where,
                                     const ZoneRow& zone) {
  const std::optional<uint64_t> running = schedule.running_cycles(where, zone.begin_cycle, zone.end_cycle);
  add_if_known(node.away_cycles, running ? std::optional(zone.cycles() - *running) : std::nullopt);
}

}  // namespace

[[gnu::noinline]] void TreeFiller::enter_first(size_t node) {
  if (node >= shares_.size()) shares_.resize(node + 1);
  shares_[node].is_entered = true;
  entered_.push_back(node);
}

inline void TreeFiller::leave(ZoneNode& node, Share& share, const ZoneRow& zone) const {
  if (!zone.is_exact()) [[unlikely]] {
    ++node.untimed;
    share.is_known = false;
    return;
  }
  node.raw.add(zone.cycles());
  node.self_cycles += zone.self_cycles();
  if (const std::optional<uint64_t> cycles = zone.corrected_cycles(); cycles && corrects_) {
    node.corrected.add(*cycles);
    share.corrected_cycles += *cycles;
  } else {
    share.is_known = false;
  }
}

// A kernel zone is corrected for its sum zones, and the zones inside it are not, so they can add up to more
// than it does. That is settled run by run, so that one run's excess is not taken from another's self time.
void TreeFiller::add_corrected_self_times(ZoneTree& tree) {
  for (const size_t node : entered_) {
    const size_t parent = tree[node].parent;
    shares_[parent].inner_corrected_cycles += shares_[node].corrected_cycles;
    if (shares_[node].is_known && !tree.is_flattened()) continue;
    tree[node].corrected_self_cycles.reset();
    tree[parent].corrected_self_cycles.reset();
  }
  for (const size_t node : entered_) {
    const Share share = std::exchange(shares_[node], {});
    add_if_known(tree[node].corrected_self_cycles,
                 share.corrected_cycles - std::min(share.corrected_cycles, share.inner_corrected_cycles));
  }
  entered_.clear();
}

[[gnu::flatten]] void TreeFiller::add(ZoneTree& tree, const RiscRun& run, const SiteTable& sites,
                                      const MarkerCosts& costs, const Schedule* schedule) {
  const bool shares_hart = schedule != nullptr && schedule->has(run.origin.where.core);
  size_t kernel = ZoneTree::kRoot;
  path_.assign(1, ZoneTree::kRoot);
  const auto enter = [&](const ZoneRow& zone) {
    const size_t parent = path_[std::min<size_t>(zone.depth, ZoneTree::kMaxDepth - 1)];
    const size_t node = tree.child(parent, zone.site);
    if (node >= shares_.size() || !shares_[node].is_entered) [[unlikely]] {
      enter_first(node);
      if (kernel == ZoneTree::kRoot && sites[zone.site].role == Role::kKernel) kernel = node;
    }
    if (zone.depth + 1 == path_.size()) [[unlikely]]
      path_.push_back(node);
    path_[zone.depth + 1] = node;
  };
  walk_zones(run, sites, enter, [&](const ZoneRow& zone) {
    const size_t node = path_[zone.depth + 1];
    leave(tree[node], shares_[node], zone);
    if (shares_hart && zone.is_exact()) [[unlikely]]
      add_time_away(tree[node], *schedule, run.origin.where, zone);
  });
  add_corrected_self_times(tree);
  for (const Marker& total : run.totals)
    add_sum(tree[tree.child(kernel, total.site, true)], total_of_sum(total, run, costs));
}

}  // namespace opstamp
