#include "host/query/zones/collector.hpp"

namespace opstamp {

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

}  // namespace opstamp
