// Which ops `explain` is asked about.
#pragma once

#include "host/query/explain/explanation.hpp"
#include "host/store/store.hpp"

namespace opstamp::explain {

// The rows of the ops that match, as for OpFilter, and have steps. Throws Error if there are none, or if a
// change touches none of them.
std::vector<size_t> select(const Store& store, const std::vector<std::string>& patterns,
                           std::span<const WhatIf> changes);

}  // namespace opstamp::explain
