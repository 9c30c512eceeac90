// Puts one device's cycles on the host's clock, which all devices share.
#pragma once

#include <optional>
#include <vector>

#include "host/base/run.hpp"

namespace opstamp {

// The truth lies within `error` of `value`.
struct Estimate {
  double value = 0;
  double error = 0;
};

// A sync point says that the device read its clock at some moment of a known window. Between two, the
// clock is taken to run at a steady rate. Beyond them, it is taken to be within kMaxDriftPpm of its nominal
// one.
class Timeline {
 public:
  explicit Timeline(uint32_t clock_mhz) : clock_mhz_(clock_mhz) {}

  // One that does not follow the last is passed over.
  void add(const SyncPoint& point);

  std::optional<Estimate> ns_at(uint64_t cycle) const;
  // How far the device's clock was ahead of the host's at the first point.
  std::optional<Estimate> offset_ns() const;
  std::optional<Estimate> drift_ppm() const;

  // On a clock that is set by the host's at the first point, and then counts the device's cycles at their
  // nominal rate. Lengths on it are as the device measured them.
  std::optional<double> free_running_ns_at_cycle(uint64_t cycle) const;
  std::optional<double> free_running_ns_at_host(uint64_t host_ns) const;

 private:
  double nominal_ns(uint64_t cycles) const { return static_cast<double>(cycles) * 1000 / clock_mhz_; }

  uint32_t clock_mhz_;
  std::vector<SyncPoint> points_;
};

}  // namespace opstamp
