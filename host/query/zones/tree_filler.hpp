// Adds runs' zones to zone trees.
#pragma once

#include <vector>

#include "host/query/zones/zone_tree.hpp"
#include "host/store/schedule.hpp"
#include "host/store/zone_walk.hpp"

namespace opstamp {

// Whether a launch's zone figures take that run in. As in the ops table, a RISC whose clock jumped is left
// out.
inline bool has_zone_figures(const RiscRun& run) {
  return run.clock_is_sound && run.origin.where.core != kDispatchCore &&
         (!run.totals.empty() || (run.rows && !run.rows->zones.empty()));
}

// It holds only working space, so one serves any number of trees.
class TreeFiller {
 public:
  // Unless it `corrects`, the trees get only raw times.
  explicit TreeFiller(bool corrects = true) : corrects_(corrects) {}

  void add(ZoneTree& tree, const RiscRun& run, const SiteTable& sites, const MarkerCosts& costs,
           const Schedule* schedule = nullptr);

 private:
  // What the run under way has given a node.
  struct Share {
    bool is_entered = false;
    bool is_known = true;
    uint64_t corrected_cycles = 0;
    uint64_t inner_corrected_cycles = 0;
  };

  void enter_first(size_t node);
  void leave(ZoneNode& node, Share& share, const ZoneRow& zone) const;
  void add_corrected_self_times(ZoneTree& tree);

  bool corrects_;
  std::vector<size_t> path_;     // the node of each open zone
  std::vector<Share> shares_;    // by node
  std::vector<size_t> entered_;  // the nodes that have a share
};

}  // namespace opstamp
