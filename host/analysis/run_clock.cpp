#include "host/analysis/run_clock.hpp"

#include <algorithm>
#include <cmath>

namespace opstamp {

void RunClock::note(uint16_t device, uint64_t cycle) {
  uint64_t& first = first_cycles_.try_emplace(device, cycle).first->second;
  first = std::min(first, cycle);
}

void RunClock::markers(const Origin& origin, std::span<const Marker> markers) {
  const auto first = std::ranges::find(markers, Trust::kExact, &Marker::trust);
  if (first != markers.end()) note(origin.where.device, first->cycle);
}

void RunClock::align(const Profile& profile, std::span<const OpRow> rows) {
  // A run without markers has only these.
  for (const OpRow& row : rows) {
    if (row.firmware.begin_cycle) note(row.device, *row.firmware.begin_cycle);
  }
  std::map<uint16_t, double> host_ns;
  double earliest_ns = HUGE_VAL;
  for (const DeviceClock& clock : profile.clocks) {
    if (!first_cycles_.contains(clock.device)) continue;
    const double ns = static_cast<double>(first_cycles_[clock.device]) * 1000 / profile.run.chip.clock_mhz;
    earliest_ns = std::min(earliest_ns, host_ns[clock.device] = ns - clock.offset_ns);
  }
  for (const auto& [device, ns] : host_ns) starts_ns_[device] = std::llrint(std::min(ns - earliest_ns, 1e18));
}

int64_t RunClock::cycles_at(uint16_t device, uint64_t cycle) const {
  const auto first = first_cycles_.find(device);
  return first == first_cycles_.end() ? 0 : static_cast<int64_t>(cycle - first->second);
}

}  // namespace opstamp
