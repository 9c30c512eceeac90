// The part of zones' self times that their RISC spent waiting.
#pragma once

#include "host/query/zones/zone_tree.hpp"
#include "host/store/store.hpp"

namespace opstamp {

// The tree must have the run's zones. Recorded waits go to the zones that they fall in. Sums of waits have no
// times, so they can be placed only if the kernel has no zone but its own.
void add_waiting(ZoneTree& tree, const RiscRun& run, uint32_t serial, const Store& store);

}  // namespace opstamp
