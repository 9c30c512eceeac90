// Decides which launch of one profile is which of the other.
#pragma once

#include <string>
#include <vector>

#include "host/query/diff/align.hpp"
#include "host/query/diff/side.hpp"

namespace opstamp {

struct Matching {
  IndexPairs pairs;  // of indices in ComparedSide::ops, in the base's order
  size_t moved = 0;  // pairs that are out of order, or on different devices
  std::vector<size_t> vanished;
  std::vector<size_t> appeared;
  // False if one side has none, so that they could not be used.
  bool by_name = true;
  bool by_shape = true;
  std::vector<size_t> moved_from;  // the base's ops in the pairs that moved, rising
};

Matching match_ops(const ComparedSide& base, const ComparedSide& next);

}  // namespace opstamp
