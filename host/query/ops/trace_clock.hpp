// The one clock of a drawn timeline. It counts ns from the first marker, or from whatever the host did
// before that.
#pragma once

#include <map>

#include "host/store/cycles.hpp"
#include "host/store/records.hpp"
#include "host/store/timeline.hpp"

namespace opstamp {

struct OpRow;
struct Ops;

// Devices are aligned at their first sync points and then run free, so that lengths stay as measured. A
// device without a sync point starts at 0. Stream the profile past it, and then call align_to().
class TraceClock final : public ProfileSink {
 public:
  void begin(const RunInfo& run, const SiteTable& sites) override;
  void sync_point(const SyncPoint& point) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void align_to(const Ops& ops);
  // As released. It is defined in compat/.
  void align(std::span<const OpRow> rows);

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

  void note(uint16_t device, uint64_t cycle);
  std::optional<double> slowest_ns_at(uint64_t host_ns) const;
  uint64_t since_origin(double ns) const;

  uint32_t clock_mhz_ = 1;
  std::map<uint16_t, Timeline> timelines_;
  std::map<uint16_t, Start> starts_;
  double origin_ns_ = 0;
};

}  // namespace opstamp
