// Advice from cycles by instruction.
#pragma once

#include "host/query/report/line.hpp"

namespace opstamp::report {

// On the op's slowest core: the line that keeps its busiest RISC busy, and those that lose time to other
// RISCs.
std::vector<Tip> code_tips_for(const RatedLine& op);

}  // namespace opstamp::report
