#include "host/query/ops/common_clock.hpp"

#include <algorithm>
#include <cmath>

namespace opstamp {

void FirstCycles::run(const Store& /*store*/, const RiscRun& run) {
  MarkerCursor cursor(run);
  bool is_found = false;
  while (!is_found && !cursor.is_done()) {
    cursor.advance(1, [&](const Marker& marker, MarkerCursor::Step /*step*/) {
      is_found = marker.trust == Trust::kExact;
      if (is_found) note(run.origin.where.device, marker.cycle);
    });
  }
}

CommonClock::CommonClock(const Chip& chip, std::span<const SyncPoint> sync_points, FirstCycles first,
                         const Ops& ops)
    : chip_(chip) {
  for (const SyncPoint& point : sync_points)
    timelines_.try_emplace(point.device, chip.clock_mhz).first->second.add(point);
  for (size_t row = 0; row < ops.size(); ++row) {
    // A launch without markers still has its spans.
    if (const auto cycle = ops.firmware_begin_cycle[row]) first.note(ops.device.or_zero(row), *cycle);
    if (const auto time = ops.shared_time[row])
      origin_ns_ = std::min(origin_ns_, slowest_ns_at(time->begin_ns).value_or(HUGE_VAL));
  }
  std::map<uint16_t, double> first_ns;
  for (const auto& [device, cycle] : first.by_device) {
    starts_[device].cycle = cycle;
    if (!timelines_.contains(device)) continue;
    if (const std::optional<double> ns = timelines_.at(device).free_running_ns_at_cycle(cycle))
      origin_ns_ = std::min(origin_ns_, first_ns[device] = *ns);
  }
  for (const auto& [device, ns] : first_ns) starts_[device].ns = since_origin(ns);
}

uint64_t CommonClock::ns_at(uint16_t device, uint64_t cycle) const {
  const auto entry = starts_.find(device);
  const Start start = entry == starts_.end() ? Start{} : entry->second;
  const uint64_t cycles = std::min<uint64_t>(cycle - std::min(cycle, start.cycle), INT64_MAX);
  return start.ns + to_ns(static_cast<int64_t>(cycles), chip_);
}

int64_t CommonClock::cycles_at(uint16_t device, uint64_t cycle) const {
  const auto entry = starts_.find(device);
  return entry == starts_.end() ? 0 : static_cast<int64_t>(cycle - entry->second.cycle);
}

std::optional<uint64_t> CommonClock::ns_at_host(uint64_t host_ns) const {
  const std::optional<double> ns = slowest_ns_at(host_ns);
  return ns ? std::optional(since_origin(*ns)) : std::nullopt;
}

std::optional<double> CommonClock::slowest_ns_at(uint64_t host_ns) const {
  std::optional<double> slowest;
  for (const auto& [device, timeline] : timelines_) {
    if (const std::optional<double> ns = timeline.free_running_ns_at_host(host_ns))
      slowest = std::min(slowest.value_or(HUGE_VAL), *ns);
  }
  return slowest;
}

uint64_t CommonClock::since_origin(double ns) const {
  return std::llrint(std::clamp(ns - origin_ns_, 0.0, 1e18));
}

}  // namespace opstamp
