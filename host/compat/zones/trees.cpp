#include "host/compat/zones/trees.hpp"

#include "host/compat/zones/fed_runs.hpp"
#include "host/query/zones/longest_launches.hpp"

namespace opstamp {

RunTree::RunTree(const SiteTable& sites, Risc /*risc*/, bool corrects)
    : sites_(sites), corrects_(corrects), fed_(std::make_shared<FedRuns>(corrects)) {}

void RunTree::add(std::span<const Marker> markers) { fed_->add_markers({}, markers, sites_); }

void RunTree::add(std::span<const Zone> zones) { fed_->add_zones({}, zones, sites_); }

ZoneTree RunTree::finish(const RiscRun& run, const MarkerCosts& costs) {
  RiscRun placeless = run;
  placeless.origin = {};
  ZoneTree tree;
  TreeFiller(corrects_).add(tree, fed_->finish(std::move(placeless)), sites_, costs);
  return tree;
}

void ZoneCollector::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  costs_ = run.costs;
  running_.clear();
  ended_.clear();
  restart();
}

RunTree& ZoneCollector::tree_of(const RiscAddress& where) {
  return running_.try_emplace(where, *sites_, where.risc, corrects_).first->second;
}

void ZoneCollector::markers(const Origin& origin, std::span<const Marker> markers) {
  if (origin.where.core != kDispatchCore) tree_of(origin.where).add(markers);
}

void ZoneCollector::zones(const Origin& origin, std::span<const Zone> zones) {
  if (corrects_ && origin.where.core != kDispatchCore) tree_of(origin.where).add(zones);
}

void ZoneCollector::run_ended(const RiscRun& run) {
  if (const auto entry = running_.extract(run.origin.where))
    ended_.try_emplace({run.origin.serial, run.origin.where}, entry.mapped().finish(run, costs_));
}

void ZoneCollector::op(const OpRecord& op) {
  for (const RiscRun& run : op.runs) {
    const auto entry = ended_.extract({run.origin.serial, run.origin.where});
    if (entry && run.clock_is_sound) take(op, run, entry.mapped(), *sites_);
  }
  finish(op);
}

namespace page {

LaunchCollector::LaunchCollector(size_t max_lines)
    : ZoneCollector(false), max_lines_(max_lines), longest_(std::make_shared<LongestLaunches>(max_lines)) {}

void LaunchCollector::restart() { longest_ = std::make_shared<LongestLaunches>(max_lines_); }

void LaunchCollector::take(const OpRecord& /*op*/, const RiscRun& run, const ZoneTree& tree,
                           const SiteTable& /*sites*/) {
  trees_[run.origin.where.risc].add(tree);
}

void LaunchCollector::finish(const OpRecord& op) {
  longest_->add(op, [this] { return std::move(trees_); });
  trees_.clear();
}

const LaunchFigures* LaunchCollector::find(uint32_t serial, uint16_t device) const {
  return longest_->find(serial, device);
}

}  // namespace page
}  // namespace opstamp
