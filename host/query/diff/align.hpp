// Lines up two sequences, as a text diff does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace opstamp {

using IndexPairs = std::vector<std::pair<size_t, size_t>>;

// The indices of equal keys, rising on both sides. It is a longest such list if at most 512 of the keys that
// both sides have must be skipped. Beyond that it settles 512 at a time, which keeps its time linear.
IndexPairs align(std::span<const uint32_t> base, std::span<const uint32_t> next);

}  // namespace opstamp
