#pragma once

#include <vector>

#include "host/base/findings.hpp"
#include "host/store/records.hpp"

namespace opstamp {

// A device's clock against the host's. Each true value lies within its error.
struct DeviceClock {
  uint16_t device = 0;
  double offset_ns = 0;
  double offset_error_ns = 0;
  std::optional<double> drift_ppm;
  double drift_error_ppm = 0;
};

// What is left when a decode's stream has passed.
struct Profile {
  RunInfo run;
  SiteTable sites;
  Findings findings;
  bool ids_checked = false;
  uint64_t launches = 0;
  uint64_t markers = 0;
  uint64_t lost_markers = 0;
  uint64_t audited_markers = 0;  // that agree with the retire trace
  uint64_t checked_results = 0;
  std::vector<DeviceClock> clocks;
  std::vector<HaltReport> halts;
  bool had_expect = false;  // its op ids were checked against a list that --expect gave
  // For harts: a sentence on what their op ids were checked for, and whether that covered every hart's part
  // in every launch.
  std::string id_check;
  bool id_check_is_whole = true;
  uint64_t unaudited_harts = 0;  // a bit for each that the testbench gave no retirements of
};

}  // namespace opstamp
