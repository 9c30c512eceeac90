#pragma once

#include <span>
#include <string>

#include "host/base/tensor/placement.hpp"

namespace opstamp {

// With more device pages than this, the key "pages" is left out.
inline constexpr uint64_t kMaxListedSlots = uint64_t{1} << 20;

// One object, with a key on each line. Throws InvalidSpec if an element is outside the tensor.
std::string render_placement_json(const Placement& placement, std::span<const Shape> elements);

}  // namespace opstamp
