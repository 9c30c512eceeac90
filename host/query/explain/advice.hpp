// Tries a few changes that the critical path suggests, and keeps those that the replay shows to help.
#pragma once

#include "host/query/explain/explanation.hpp"

namespace opstamp::explain {

// The explanation must have its path and its lines. `unchanged_cycles` is what the replay takes as it is.
std::vector<Advice> advice_for(const Explanation& found, const Replay& replay, uint64_t unchanged_cycles);

// A bank, or a core's port, that has at least twice its share of the traffic and holds up the path.
std::optional<Resource> hot_resource_of(const Explanation& found);

}  // namespace opstamp::explain
