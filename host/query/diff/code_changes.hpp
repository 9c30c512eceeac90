// The functions and lines whose cycles differ between two profiles.
#pragma once

#include "host/query/diff/align.hpp"
#include "host/query/diff/side.hpp"

namespace opstamp {

// Its figures are cycles awake, or instructions if a profile has no cycles. Its texts are printable.
struct CodeChange {
  std::string function;
  std::string place;   // in the new profile, unless it has vanished
  std::string source;  // of a line
  std::optional<uint64_t> base, next;
  int64_t total_growth = 0;  // of a function, with what it calls

  int64_t growth() const { return static_cast<int64_t>(next.value_or(0) - base.value_or(0)); }
};

struct CodeChanges {
  std::vector<CodeChange> functions;
  std::vector<CodeChange> lines;  // each with the library code that it calls
};

bool counts_instructions(const ComparedSide& base, const ComparedSide& next);

// Over those pairs of launches, with the greatest growth first. A line is known by its text, so it may move.
CodeChanges code_changes(const ComparedSide& base, const ComparedSide& next, const IndexPairs& pairs);

}  // namespace opstamp
