#include "host/query/ops/trace_clock.hpp"

#include <algorithm>
#include <cmath>

#include "host/store/ops.hpp"

namespace opstamp {

void TraceClock::begin(const RunInfo& run, const SiteTable& /*sites*/) {
  clock_mhz_ = run.chip.clock_mhz;
  timelines_.clear();
  starts_.clear();
}

void TraceClock::sync_point(const SyncPoint& point) {
  timelines_.try_emplace(point.device, clock_mhz_).first->second.add(point);
}

void TraceClock::note(uint16_t device, uint64_t cycle) {
  Start& start = starts_.try_emplace(device, Start{cycle}).first->second;
  start.cycle = std::min(start.cycle, cycle);
}

void TraceClock::markers(const Origin& origin, std::span<const Marker> markers) {
  const auto first = std::ranges::find(markers, Trust::kExact, &Marker::trust);
  if (first != markers.end()) note(origin.where.device, first->cycle);
}

void TraceClock::align_to(const Ops& ops) {
  origin_ns_ = HUGE_VAL;
  for (size_t row = 0; row < ops.size(); ++row) {
    // A run without markers still has its ops' spans.
    if (const auto cycle = ops.firmware_begin_cycle[row]) note(ops.device.or_zero(row), *cycle);
    if (const auto time = ops.shared_time[row])
      origin_ns_ = std::min(origin_ns_, slowest_ns_at(time->begin_ns).value_or(HUGE_VAL));
  }
  std::map<uint16_t, double> first_ns;
  for (const auto& [device, timeline] : timelines_) {
    if (!starts_.contains(device)) continue;
    if (const std::optional<double> ns = timeline.free_running_ns_at_cycle(starts_[device].cycle))
      origin_ns_ = std::min(origin_ns_, first_ns[device] = *ns);
  }
  for (const auto& [device, ns] : first_ns) starts_[device].ns = since_origin(ns);
}

uint64_t TraceClock::ns_at(uint16_t device, uint64_t cycle) const {
  const auto entry = starts_.find(device);
  const Start start = entry == starts_.end() ? Start{} : entry->second;
  const uint64_t cycles = std::min<uint64_t>(cycle - std::min(cycle, start.cycle), INT64_MAX);
  return start.ns + to_ns(static_cast<int64_t>(cycles), clock_mhz_);
}

int64_t TraceClock::cycles_at(uint16_t device, uint64_t cycle) const {
  const auto entry = starts_.find(device);
  return entry == starts_.end() ? 0 : static_cast<int64_t>(cycle - entry->second.cycle);
}

std::optional<uint64_t> TraceClock::ns_at_host(uint64_t host_ns) const {
  const std::optional<double> ns = slowest_ns_at(host_ns);
  return ns ? std::optional(since_origin(*ns)) : std::nullopt;
}

std::optional<double> TraceClock::slowest_ns_at(uint64_t host_ns) const {
  std::optional<double> slowest;
  for (const auto& [device, timeline] : timelines_) {
    if (const std::optional<double> ns = timeline.free_running_ns_at_host(host_ns))
      slowest = std::min(slowest.value_or(HUGE_VAL), *ns);
  }
  return slowest;
}

uint64_t TraceClock::since_origin(double ns) const {
  return std::llrint(std::clamp(ns - origin_ns_, 0.0, 1e18));
}

}  // namespace opstamp
