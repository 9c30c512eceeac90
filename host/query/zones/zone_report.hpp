// The zone trees of one input, filtered and grouped.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/ingest/load.hpp"
#include "host/query/zones/selection.hpp"
#include "host/query/zones/zone_tree.hpp"

namespace opstamp {

struct ZoneGroup {
  std::vector<std::string> labels;  // such as "op matmul" and "core (1,0)"; none if nothing is grouped
  ZoneTree tree;
  std::optional<OpId> op_id;  // if it is one launch. Its name and id are then the first two labels
};

struct ZoneReport {
  Profile profile;
  std::vector<ZoneGroup> groups;   // ops in order of their first launch
  uint64_t lost_markers = 0;       // among those selected
  bool has_running_times = false;  // some hart has tasks or interrupts
};

// Throws Error if the input has no zones, or the selection passes none.
ZoneReport read_zones(const std::filesystem::path& path, ZoneSelection selection,
                      const InputOptions& options);

}  // namespace opstamp
