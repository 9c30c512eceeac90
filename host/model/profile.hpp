#pragma once

#include <vector>

#include "host/model/findings.hpp"
#include "host/model/records.hpp"

namespace opstamp {

// What is left when a decode's stream has passed.
struct Profile {
  RunInfo run;
  SiteTable sites;
  Findings findings;
  uint64_t launches = 0;
  uint64_t markers = 0;
  uint64_t lost_markers = 0;
  uint64_t audited_markers = 0;  // that agree with the retire trace
  uint64_t checked_results = 0;
  std::vector<HaltReport> halts;
};

}  // namespace opstamp
