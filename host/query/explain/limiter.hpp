// Chooses the one thing that limits an op most, and puts it in a sentence.
#pragma once

#include "host/query/explain/explanation.hpp"

namespace opstamp::explain {

// The explanation must have all else. Nothing if most of the path has no recorded cause.
std::optional<Limiter> limiter_of(const Explanation& found, const SlowPasses* slow_passes);

}  // namespace opstamp::explain
