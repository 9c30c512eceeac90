#include "host/render/html/launch_figures.hpp"

#include <algorithm>
#include <utility>

namespace opstamp::page {
namespace {

constexpr size_t kMaxZoneLines = 2000;

std::optional<uint64_t> cycles_between(uint64_t begin, std::optional<uint64_t> end) {
  return end && *end >= begin ? std::optional(*end - begin) : std::nullopt;
}

std::vector<CoreFigures> core_figures(std::span<const RiscRun> runs) {
  std::map<CoreCoord, std::vector<const RiscRun*>> by_core;
  for (const RiscRun& run : runs) {
    if (run.clock_is_sound && run.kernel.begin_cycle && run.origin.where.core != kDispatchCore)
      by_core[run.origin.where.core].push_back(&run);
  }
  std::vector<CoreFigures> cores;
  for (const auto& [core, own] : by_core) {
    CoreFigures figures{core};
    uint64_t begin = UINT64_MAX;
    std::optional<uint64_t> end = 0;
    for (const RiscRun* run : own) {
      const Interval& kernel = run->kernel;
      figures.riscs.emplace_back(run->origin.where.risc,
                                 cycles_between(*kernel.begin_cycle, kernel.end_cycle));
      begin = std::min(begin, *kernel.begin_cycle);
      end = end && kernel.end_cycle ? std::max(end, kernel.end_cycle) : std::nullopt;
    }
    std::ranges::sort(figures.riscs);
    figures.kernel_cycles = cycles_between(begin, end);
    cores.push_back(std::move(figures));
  }
  return cores;
}

size_t lines_in(const LaunchFigures& figures) { return 1 + figures.cores.size() + figures.zones.size(); }

}  // namespace

void LaunchCollector::restart() {
  lines_ = 0;
  kept_.clear();
  by_cycles_.clear();
}

void LaunchCollector::take(const OpRecord& /*op*/, const RiscRun& run, const ZoneTree& tree,
                           const SiteTable& /*sites*/) {
  trees_[run.origin.where.risc].add(tree);
}

void LaunchCollector::finish(const OpRecord& op) {
  LaunchFigures figures{core_figures(op.runs)};
  for (const auto& [risc, tree] : std::exchange(trees_, {})) {
    for (const size_t index : tree.in_order()) {
      const ZoneNode& node = tree[index];
      if (figures.zones.size() < kMaxZoneLines)
        figures.zones.push_back(
            {risc, node.depth, node.site, node.is_sum, node.untimed, node.figures(false)});
    }
  }
  uint64_t cycles = 0;
  for (const CoreFigures& core : figures.cores)
    cycles = std::max(cycles, core.kernel_cycles.value_or(UINT64_MAX));
  const Key key{op.launch.serial, op.device};
  const size_t lines = lines_in(figures);
  if (!kept_.try_emplace(key, std::move(figures)).second) return;
  by_cycles_.emplace(cycles, key);
  for (lines_ += lines; lines_ > max_lines_; by_cycles_.erase(by_cycles_.begin()))
    lines_ -= lines_in(kept_.extract(by_cycles_.begin()->second).mapped());
}

const LaunchFigures* LaunchCollector::find(uint32_t serial, uint16_t device) const {
  const auto found = kept_.find({serial, device});
  return found == kept_.end() ? nullptr : &found->second;
}

}  // namespace opstamp::page
