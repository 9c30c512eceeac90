// One launch's cores and zones, as the HTML report lists them.
#pragma once

#include <vector>

#include "host/query/zones/zone_tree.hpp"

namespace opstamp::page {

struct CoreFigures {
  CoreCoord core;
  std::optional<uint64_t> kernel_cycles;  // the span of its kernels; nothing if one never ended
  std::vector<std::pair<Risc, std::optional<uint64_t>>> riscs;
};

struct ZoneLine {
  Risc risc = Risc::kBrisc;
  size_t depth = 0;
  SiteId site{};
  bool is_sum = false;
  uint64_t untimed = 0;
  ZoneFigures figures;  // over all cores
};

struct LaunchFigures {
  std::vector<CoreFigures> cores;
  std::vector<ZoneLine> zones;
};

}  // namespace opstamp::page
