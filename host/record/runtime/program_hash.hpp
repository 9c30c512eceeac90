#pragma once

#include "host/record/runtime/program.hpp"

namespace opstamp {

// The cores that the program runs on, each once, in row-major order. Throws Error if one is outside the grid.
std::vector<CoreCoord> cores_for(const Program& program, const Chip& chip);

// Equal for programs that differ only in their op ids, their arguments, and their tensors' names and
// addresses.
uint64_t program_hash(const Program& program, const Chip& chip);

}  // namespace opstamp
