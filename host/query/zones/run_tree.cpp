#include "host/query/zones/run_tree.hpp"

#include <algorithm>
#include <utility>

namespace opstamp {
namespace {

// Only a log that has lost its ends goes deeper. Its zones are then set side by side.
constexpr size_t kMaxTreeDepth = 512;

}  // namespace

[[gnu::flatten]] void RunTree::add(std::span<const Marker> markers) {
  for (const Marker& marker : markers) {
    if (marker.type == MarkerType::kZoneStart) open(marker);
    if (marker.type == MarkerType::kZoneEnd) close(marker);
  }
}

inline size_t RunTree::node_inside_innermost(SiteId site) {
  const size_t parent = stack_.empty() ? ZoneTree::kRoot : stack_.back().node;
  return tree_.child(tree_[parent].depth < kMaxTreeDepth ? parent : tree_[parent].parent, site);
}

inline void RunTree::open(const Marker& begin) {
  // A stale begin sorts before the firmware zone, but is not around it. Its place shows when it ends.
  if (begin.trust == Trust::kAnomalous && stack_.empty()) {
    outlasting_.push_back({begin});
    return;
  }
  const size_t paths = tree_.size();
  const size_t node = node_inside_innermost(begin.site);
  if (kernel_node_ == ZoneTree::kRoot && node == paths &&
      sites_[begin.site].name == sites_[kernel_site_].name)
    kernel_node_ = node;
  Frame& frame = stack_.emplace_back();
  frame.begin = begin;
  frame.node = node;
}

inline void RunTree::close(const Marker& end) {
  if (stack_.size() > 1 && stack_.back().begin.site == end.site) {
    const uint64_t cycles = record(stack_.back(), end);
    stack_.pop_back();
    stack_.back().inner_cycles += cycles;
    return;
  }
  // In an imported log, the two halves may have different source lines.
  const auto matches = [&](const Frame& frame) {
    return frame.begin.site == end.site || sites_[frame.begin.site].name == sites_[end.site].name;
  };
  if (const auto match = std::find_if(stack_.rbegin(), stack_.rend(), matches); match != stack_.rend()) {
    const Frame frame = *match;
    outlasting_.insert(outlasting_.end(), match.base(), stack_.end());
    stack_.erase(match.base() - 1, stack_.end());
    const uint64_t cycles = record(frame, end);
    if (!stack_.empty()) stack_.back().inner_cycles += cycles;
    return;
  }
  const auto match = std::find_if(outlasting_.rbegin(), outlasting_.rend(), matches);
  if (match == outlasting_.rend()) return;
  if (match->node == ZoneTree::kRoot) match->node = node_inside_innermost(match->begin.site);
  record(*match, end);
  outlasting_.erase(match.base() - 1);
}

// Returns the cycles that are known not to be the parent's own.
inline uint64_t RunTree::record(const Frame& frame, const Marker& end) {
  ZoneNode& node = tree_[frame.node];
  if (frame.begin.trust != Trust::kExact || end.trust != Trust::kExact || end.cycle < frame.begin.cycle) {
    ++node.untimed;
    return frame.inner_cycles;
  }
  const uint64_t cycles = end.cycle - frame.begin.cycle;
  node.raw.add(cycles);
  node.self_cycles += cycles - std::min(cycles, frame.inner_cycles);
  if (corrects_) closed_.push_back({frame.node, frame.begin.cycle, end.cycle});
  return cycles;
}

void RunTree::add(std::span<const Zone> zones) {
  auto next = closed_.begin();
  for (const Zone& zone : zones) {
    const std::optional<uint64_t> cycles = zone.corrected_cycles();
    if (!cycles) continue;
    // The kernel zone is held back until the cost of its sum zones is known.
    if (zone.site == kernel_site_) {
      tree_[kernel_node_].corrected.add(*cycles);
      continue;
    }
    const auto is_same = [&](const Closed& closed) {
      return closed.begin_cycle == zone.begin_cycle && closed.end_cycle == zone.end_cycle &&
             tree_[closed.node].site == zone.site;
    };
    const auto match =
        next != closed_.end() && is_same(*next) ? next : std::find_if(next, closed_.end(), is_same);
    if (match == closed_.end()) continue;
    tree_[match->node].corrected.add(*cycles);
    next = match + 1;
  }
  closed_.clear();
}

void RunTree::correct_self_times() {
  for (size_t i = 1; i < tree_.size(); ++i) {
    ZoneNode& node = tree_[i];
    const bool is_known =
        !tree_.is_flattened() && node.untimed == 0 && node.corrected.count() == node.raw.count();
    node.corrected_self_cycles = is_known ? std::optional(node.corrected.total()) : std::nullopt;
    std::optional<uint64_t>& outer = tree_[node.parent].corrected_self_cycles;
    outer =
        outer && is_known ? std::optional(*outer - std::min(*outer, node.corrected.total())) : std::nullopt;
  }
}

void RunTree::add_sums(const RiscRun& run, const MarkerCosts& costs) {
  for (const Marker& total : run.totals) {
    ZoneNode& node = tree_[tree_.child(kernel_node_, total.site, true)];
    if (total.trust != Trust::kExact) {
      ++node.untimed;
      continue;
    }
    const uint64_t count = total.sum.count;
    PassTotals passes{total.value, std::nullopt, std::nullopt};
    if (count != 0) passes = {total.value, count, std::nullopt, total.sum.min_cycles, total.sum.max_cycles};
    // A sum has no times, so what lay inside it is known only if the kernel had nothing else.
    if (run.kernel_overhead_cycles == costs.empty_kernel_cycles + count * costs.sum_cycles)
      passes.corrected_cycles = total.value - std::min(total.value, count * costs.empty_sum_cycles);
    node.add({.passes = passes});
  }
}

ZoneTree RunTree::finish(const RiscRun& run, const MarkerCosts& costs) {
  stack_.insert(stack_.end(), outlasting_.begin(), outlasting_.end());
  for (const Frame& frame : stack_)
    ++tree_[frame.node != ZoneTree::kRoot ? frame.node : tree_.child(kernel_node_, frame.begin.site)].untimed;
  correct_self_times();
  add_sums(run, costs);
  return std::move(tree_);
}

}  // namespace opstamp
