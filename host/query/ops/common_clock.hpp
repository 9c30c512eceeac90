// The one clock of a drawn timeline. It counts ns from the first marker, or from whatever the host did
// before that.
#pragma once

#include <cmath>
#include <map>

#include "host/store/store.hpp"

namespace opstamp {

// When each device stamped its first exact marker.
struct FirstCycles final : Fold {
  void run(const Store& store, const RiscRun& run) override;
  void note(uint16_t device, uint64_t cycle) {
    uint64_t& first = by_device.try_emplace(device, cycle).first->second;
    first = std::min(first, cycle);
  }

  std::map<uint16_t, uint64_t> by_device;
};

// Devices are aligned at their first sync points and then run free, so that lengths stay as measured. A
// device without a sync point starts at 0.
class CommonClock {
 public:
  CommonClock(const Chip& chip, std::span<const SyncPoint> sync_points, FirstCycles first, const Ops& ops);

  uint64_t ns_at(uint16_t device, uint64_t cycle) const;
  // From the device's first marker, which lies at ns_at(device, 0). Only a flagged marker is earlier.
  int64_t cycles_at(uint16_t device, uint64_t cycle) const;
  // Where devices have drifted apart, the host keeps time with the slowest, so that no op seems to start
  // before it was sent. Absent if there is no sync point.
  std::optional<uint64_t> ns_at_host(uint64_t host_ns) const;

 private:
  struct Start {
    uint64_t cycle = 0;
    uint64_t ns = 0;
  };

  std::optional<double> slowest_ns_at(uint64_t host_ns) const;
  uint64_t since_origin(double ns) const;

  Chip chip_;
  std::map<uint16_t, Timeline> timelines_;
  std::map<uint16_t, Start> starts_;
  double origin_ns_ = HUGE_VAL;
};

}  // namespace opstamp
