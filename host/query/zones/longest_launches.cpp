#include "host/query/zones/longest_launches.hpp"

#include <algorithm>

#include "host/store/core_spans.hpp"

namespace opstamp::page {
namespace {

constexpr size_t kMaxZoneLines = 2000;

CoreFigures figures_of(const CoreSpan& core) {
  CoreFigures figures{core.core, length_of(core.kernel)};
  for (const RiscRun* run : core.runs)
    figures.riscs.emplace_back(run->origin.where.risc, length_of(run->kernel));
  std::ranges::sort(figures.riscs);
  return figures;
}

size_t lines_in(const LaunchFigures& figures) { return 1 + figures.cores.size() + figures.zones.size(); }

std::vector<ZoneLine> zone_lines(const LongestLaunches::Trees& trees) {
  std::vector<ZoneLine> lines;
  for (const auto& [risc, tree] : trees) {
    for (const size_t index : tree.in_order()) {
      if (lines.size() == kMaxZoneLines) return lines;
      const ZoneNode& node = tree[index];
      lines.push_back({risc, node.depth, node.site, node.is_sum, node.untimed, node.figures(false)});
    }
  }
  lines.shrink_to_fit();
  return lines;
}

}  // namespace

void LongestLaunches::launch(const Store& store, const OpRecord& op) {
  add(op, [&] {
    Trees trees;
    for (const RiscRun& run : op.runs) {
      if (has_zone_figures(run))
        filler_.add(trees[run.origin.where.risc], run, store.profile.sites, {}, &store.schedule);
    }
    return trees;
  });
}

void LongestLaunches::add(const OpRecord& op, const std::function<Trees()>& make_trees) {
  std::vector<CoreSpan> cores = core_spans(op.runs);
  std::erase_if(cores, [](const CoreSpan& core) { return core.runs.empty() || core.core == kDispatchCore; });
  Rank rank{0, {op.launch.serial, op.device}};
  for (const CoreSpan& core : cores)
    rank.cycles = std::max<uint64_t>(rank.cycles, length_of(core.kernel).value_or(INT64_MAX));
  if ((best_dropped_ && rank < *best_dropped_) || kept_.contains(rank.key)) return;
  LaunchFigures& figures = kept_[rank.key] = {.zones = zone_lines(make_trees())};
  for (const CoreSpan& core : cores) figures.cores.push_back(figures_of(core));
  ranks_.insert(rank);
  for (lines_ += lines_in(figures); lines_ > max_lines_;) {
    best_dropped_ = ranks_.extract(ranks_.begin()).value();
    lines_ -= lines_in(kept_.extract(best_dropped_->key).mapped());
  }
}

const LaunchFigures* LongestLaunches::find(uint32_t serial, uint16_t device) const {
  const auto found = kept_.find({serial, device});
  return found == kept_.end() ? nullptr : &found->second;
}

}  // namespace opstamp::page
