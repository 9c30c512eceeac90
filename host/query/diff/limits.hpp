// The limits on a whole run's time, and those of a budget.
#pragma once

#include "host/query/diff/comparison.hpp"
#include "host/query/diff/matching.hpp"

namespace opstamp {

// Fills in the totals, and holds them to the gate or warns of them.
void check_total(const ComparedSide& base, const ComparedSide& next, const Matching& matching,
                 Comparison& result);

// Adds a check for each limit of each budget, on all of the new profile's ops. One that nothing matches
// fails.
void check_budgets(const ComparedSide& base, const ComparedSide& next, const Matching& matching,
                   Comparison& result);

// The growth that the last budget for that op allows, if one does.
std::optional<double> budgeted_percent(const Gate& gate, const ComparedOp& op);

}  // namespace opstamp
