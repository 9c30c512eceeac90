// One time axis for a picture of a run. Devices are aligned by their clocks' offsets where those are known,
// and otherwise each starts at 0. Drift is not corrected, so that lengths stay as measured.
#pragma once

#include <map>

#include "host/analysis/op_table.hpp"

namespace opstamp {

class RunClock final : public ProfileSink {
 public:
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  // Call it after the decode, before the rest.
  void align(const Profile& profile, std::span<const OpRow> rows);

  // From the device's first marker. An earlier cycle, which only a flagged marker has, is negative.
  int64_t cycles_at(uint16_t device, uint64_t cycle) const;
  // Where each device's first marker lies on the axis.
  const std::map<uint16_t, uint64_t>& device_starts_ns() const { return starts_ns_; }

 private:
  void note(uint16_t device, uint64_t cycle);

  std::map<uint16_t, uint64_t> first_cycles_;
  std::map<uint16_t, uint64_t> starts_ns_;
};

}  // namespace opstamp
