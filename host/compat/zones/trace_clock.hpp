// The released sink that gathers what a drawn timeline's clock needs.
#pragma once

#include <map>
#include <memory>

#include "host/compat/ops/op_table.hpp"
#include "host/compat/profile_sink.hpp"

namespace opstamp {

class CommonClock;

// Stream the profile past it, and then call align(). query/ops/common_clock.hpp describes the clock.
class TraceClock final : public ProfileSink {
 public:
  TraceClock();

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void sync_point(const SyncPoint& point) override { sync_points_.push_back(point); }
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void align(std::span<const OpRow> rows);

  uint64_t ns_at(uint16_t device, uint64_t cycle) const;
  int64_t cycles_at(uint16_t device, uint64_t cycle) const;
  std::optional<uint64_t> ns_at_host(uint64_t host_ns) const;
  const CommonClock& aligned() const { return *clock_; }

 private:
  uint32_t clock_mhz_ = 1;
  std::vector<SyncPoint> sync_points_;
  std::map<uint16_t, uint64_t> first_cycles_;
  std::shared_ptr<const CommonClock> clock_;
};

}  // namespace opstamp
