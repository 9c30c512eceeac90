// Finds the rows of an ops CSV whose times no device can have had, as when a card kept a stale timestamp.
#pragma once

#include "host/store/ops.hpp"

namespace opstamp {

// Each is a finding, and loses the times that cannot be right.
void drop_impossible_times(Ops& ops, Findings& findings);

}  // namespace opstamp
