#include "host/query/zones/zone_tree.hpp"

#include <algorithm>

#include "host/query/zones/zone_total.hpp"

namespace opstamp {

void ZoneNode::add(const ZoneNode& other) {
  raw.add(other.raw);
  corrected.add(other.corrected);
  self_cycles += other.self_cycles;
  add_if_known(corrected_self_cycles, other.corrected_self_cycles);
  untimed += other.untimed;
  add_if_known(away_cycles, other.away_cycles);
  passes.cycles += other.passes.cycles;
  add_if_known(passes.count, other.passes.count);
  add_if_known(passes.corrected_cycles, other.passes.corrected_cycles);
  passes.min_cycles = std::min(passes.min_cycles, other.passes.min_cycles);
  passes.max_cycles = std::max(passes.max_cycles, other.passes.max_cycles);
  for (const auto& [name, cycles] : other.waits) waits[name] += cycles;
  has_unplaced_waits = has_unplaced_waits || other.has_unplaced_waits;
}

std::optional<uint64_t> ZoneNode::waiting_cycles(const SiteTable& sites) const {
  if (is_sum || has_unplaced_waits) return std::nullopt;
  if (sites[site].role == Role::kWait) return self_cycles;
  uint64_t cycles = 0;
  for (const auto& entry : waits) cycles += entry.second;
  return std::min(cycles, self_cycles);
}

ZoneFigures ZoneNode::figures(bool is_corrected) const {
  if (is_sum) {
    if (is_corrected) return {.count = passes.count, .total = passes.corrected_cycles};
    if (passes.count.value_or(0) == 0) return {.count = passes.count, .total = passes.cycles};
    return {
        .count = passes.count, .total = passes.cycles, .min = passes.min_cycles, .max = passes.max_cycles};
  }
  const Histogram& times = is_corrected ? corrected : raw;
  if (raw.count() == 0 || times.count() != raw.count()) return {.count = raw.count()};
  return {.count = times.count(),
          .total = times.total(),
          .self = is_corrected ? corrected_self_cycles : self_cycles,
          .min = times.min(),
          .median = times.percentile(50),
          .p99 = times.percentile(99),
          .max = times.max(),
          .is_exact = times.is_exact(),
          .running = away_cycles ? std::optional(raw.total() - *away_cycles) : std::nullopt};
}

size_t ZoneTree::find_or_add(size_t parent, SiteId site, bool is_sum) {
  constexpr size_t kKernelDepth = 2;
  if (size() >= kMaxPaths && nodes_[parent].depth > kKernelDepth &&
      !children_.contains({parent, site, is_sum})) {
    is_flattened_ = true;
    while (nodes_[parent].depth > kKernelDepth) parent = nodes_[parent].parent;
  }
  const auto [entry, is_new] = children_.try_emplace({parent, site, is_sum}, nodes_.size());
  if (is_new) nodes_.push_back({parent, nodes_[parent].depth + 1, site, is_sum});
  return entry->second;
}

void ZoneTree::add(const ZoneTree& other) {
  is_flattened_ = is_flattened_ || other.is_flattened_;
  std::vector<size_t> ours(other.size(), kRoot);
  for (size_t i = 1; i < other.size(); ++i) {
    ours[i] = child(ours[other[i].parent], other[i].site, other[i].is_sum);
    nodes_[ours[i]].add(other[i]);
  }
}

std::vector<size_t> ZoneTree::in_order() const {
  std::vector<std::vector<size_t>> children(size());
  for (size_t i = size() - 1; i > 0; --i) children[nodes_[i].parent].push_back(i);
  std::vector<size_t> order;
  for (std::vector<size_t> waiting{kRoot}; !waiting.empty();) {
    const size_t node = waiting.back();
    waiting.pop_back();
    if (node != kRoot) order.push_back(node);
    std::ranges::stable_sort(children[node], {}, [&](size_t i) {
      return std::pair(!nodes_[i].is_sum, nodes_[i].raw.total() + nodes_[i].passes.cycles);
    });
    waiting.insert(waiting.end(), children[node].begin(), children[node].end());
  }
  return order;
}

}  // namespace opstamp
