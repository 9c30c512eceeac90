// What limits one op, and what a fix would gain. docs/explain.md.
#pragma once

#include "host/query/explain/critical_path.hpp"
#include "host/query/explain/hang.hpp"
#include "host/query/explain/replay.hpp"
#include "host/query/explain/slow_passes.hpp"

namespace opstamp::explain {

// One line's work on the critical path, on one RISC.
struct PathLine {
  uint32_t run = 0;
  uint32_t place = 0;
  uint64_t cycles = 0;
};

struct Limiter {
  Cost cost = Cost::kCompute;
  CoreCoord core;                 // of a link or a port, its own; otherwise that of `run`
  uint32_t run = 0;               // that works, or that waits longest for it
  uint32_t place = 0;             // where it does
  std::optional<uint32_t> index;  // of a buffer or a bank
  std::string sentence;
};

struct Advice {
  std::string text;
  WhatIf change;
  uint64_t predicted_cycles = 0;
};

struct Options {
  std::vector<WhatIf> changes;
  const SlowPasses* slow_passes = nullptr;
  // A larger op is not replayed, so it gets no advice, and no buffer is named as its limiter.
  uint64_t most_replayed_steps = UINT64_MAX;
};

// For outputs that a user did not ask to wait for.
inline const Options kQuickOptions{.most_replayed_steps = 1'000'000};

struct Explanation {
  Explanation(const Subject& of, const Options& options);

  Subject subject;
  Survey survey;
  std::optional<Hang> hang;  // if so, the rest is empty
  PathTotals path;
  std::vector<PathLine> lines;  // the longest first
  std::optional<Limiter> limiter;
  std::vector<Advice> advice;  // the greatest gain first
  bool is_replayed = false;
  bool can_predict = false;  // the replay with no change comes to an end
  bool has_foreign_traffic = false;
  bool is_changed = false;                   // by the options' changes
  std::optional<uint64_t> predicted_cycles;  // with those. Absent if it would hang
  std::vector<std::string> doubts;           // about predictions
  std::vector<std::string> notes;

  // The limiter's, the hang's, or why there is neither.
  std::string sentence() const;
  // Of the op's cycles.
  double percent(uint64_t cycles) const;
};

// "12,000 cycles (-38%)"
std::string describe_prediction(uint64_t predicted_cycles, uint64_t cycles);

// The rows of the ops that have steps, the longest first. Those that never ended come before all.
std::vector<size_t> longest_ops(const Ops& ops, size_t most);

}  // namespace opstamp::explain
