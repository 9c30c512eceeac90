// Several runs of the same thing, as one base.
#pragma once

#include "host/query/diff/side.hpp"

namespace opstamp {

// Gives each of the base's ops its times in `other` too. Its zones stay the base's own.
void add_baseline(ComparedSide& base, const ComparedSide& other);

}  // namespace opstamp
