// The chips that ops are rated against.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/figures.hpp"
#include "host/store/ops.hpp"

namespace opstamp::report {

// `wanted` is the chip that the user named, if any. It overrules the file.
// Throws Error if `wanted` is unknown.
Peaks choose_peaks(const ChipFacts& facts, const std::string& wanted, std::vector<std::string>& warnings);

}  // namespace opstamp::report
