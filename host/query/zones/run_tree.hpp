// Builds the zone tree of one RISC's part in one launch.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/query/zones/zone_tree.hpp"
#include "host/store/records.hpp"

namespace opstamp {

// Paths come from the markers, since a zone that never ends still has zones inside it. Overheads come from
// the zones, which follow their markers.
class RunTree {
 public:
  // Unless it `corrects`, it needs no zones and has only raw times.
  RunTree(const SiteTable& sites, Risc risc, bool corrects = true)
      : sites_(sites), kernel_site_(SiteTable::kernel(risc)), corrects_(corrects) {}

  void add(std::span<const Marker> markers);
  void add(std::span<const Zone> zones);
  ZoneTree finish(const RiscRun& run, const MarkerCosts& costs);

 private:
  struct Frame {
    Marker begin;
    size_t node = ZoneTree::kRoot;
    uint64_t inner_cycles = 0;
  };
  struct Closed {
    size_t node = 0;
    uint64_t begin_cycle = 0;
    uint64_t end_cycle = 0;
  };

  size_t node_inside_innermost(SiteId site);
  void open(const Marker& begin);
  void close(const Marker& end);
  uint64_t record(const Frame& frame, const Marker& end);
  void correct_self_times();
  void add_sums(const RiscRun& run, const MarkerCosts& costs);

  const SiteTable& sites_;
  SiteId kernel_site_;
  bool corrects_;
  ZoneTree tree_;
  std::vector<Frame> stack_;
  std::vector<Frame> outlasting_;  // still open when a zone around them ended
  std::vector<Closed> closed_;     // since the last zones came
  size_t kernel_node_ = ZoneTree::kRoot;
};

}  // namespace opstamp
