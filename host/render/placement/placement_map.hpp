#pragma once

#include <span>
#include <string>

#include "host/base/tensor/placement.hpp"

namespace opstamp {

// A placement for people: a summary, the core of each page, what each core holds, and the homes of
// `elements`. Long parts are cut short. Throws InvalidSpec if an element is outside the tensor.
std::string render_placement_map(const Placement& placement, std::span<const Shape> elements);

}  // namespace opstamp
