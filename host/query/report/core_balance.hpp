// How a launch's time and pages are spread over its cores.
#pragma once

#include <optional>
#include <string>

#include "host/base/chip.hpp"

namespace opstamp::report {

// Real pages, without padding, of the op's first output in L1, or else its first input there.
struct PageShare {
  std::string tensor;
  uint64_t on_slowest = 0;
  double mean = 0;
};

// The kernel time of the slowest core's TRISCs, or of its other RISCs if no TRISC has a kernel.
struct TimeSplit {
  double compute_percent = 0;
  double wait_percent = 0;
  std::string longest_wait;  // a sum zone's name
};

struct CoreBalance {
  CoreCoord slowest_core;
  Risc slowest_risc = Risc::kBrisc;  // of that core, with the longest kernel
  Risc busiest_risc = Risc::kBrisc;  // of that core, with the longest kernel once waits are taken off
  size_t cores = 0;
  double slowest_ns = 0;
  double mean_ns = 0;
  double fastest_ns = 0;
  std::optional<PageShare> pages;
  std::optional<TimeSplit> split;  // unknown unless waits were recorded
  std::string slowest_name;        // of that core or hart
  std::string slowest_risc_name{name_of(slowest_risc)};
  std::string busiest_risc_name{name_of(busiest_risc)};
};

}  // namespace opstamp::report
