// Reads the limits of `diff --budget`. docs/diff.md has the keys.
#pragma once

#include <filesystem>

#include "host/query/diff/gate.hpp"

namespace opstamp {

// Throws Error with the file, the line and the cause.
std::vector<Budget> read_budgets(const std::filesystem::path& path);

}  // namespace opstamp
