// Gives each of one hart's cycles to an op, a zone, a call stack, an instruction and a cause.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "host/base/code_records.hpp"
#include "host/capture/code/call_stacks.hpp"

namespace opstamp::code {

struct Retirement {
  uint64_t cycle = 0;             // no earlier than the last
  std::optional<uint64_t> value;  // that it stored or else wrote. Only needs_value() makes it matter
  Before before = Before::kNothing;
  std::optional<Cause> memory;    // what a load's or a store's time goes to, if the source knows its address
  uint32_t contended_cycles = 0;  // since the last, in which it waited for another RISC's turn at L1
};

// One op's totals, or those of the time outside ops.
struct FoldedRun {
  struct Zone {
    uint32_t parent = 0;
    const std::string* name = nullptr;  // null if it is not known
  };
  struct Row {
    uint32_t stack = 0;
    uint32_t zone = 0;
    const Instruction* instruction = nullptr;
    CodeCost cost;
  };

  // The rows of one line. A library's function is one.
  struct Place {
    uint32_t stack = 0;
    uint32_t zone = 0;
    const Instruction* instruction = nullptr;
    bool is_profiler = false;
  };

  uint64_t op_number = 0;
  std::optional<OpId> op_id;
  std::vector<Row> rows;
};

// An instruction has the cycles since the one before it retired. The first of those is `execute`, and the
// rest go to its cause; but the refill after a jump goes back to the jump.
class CycleFolder {
 public:
  struct Options {
    bool is_our_core = false;  // whose timing is known. Another core's is inferred from the retirements
    bool splits_ops = true;
    bool has_only_ops = false;  // an op's stacks start at its begin, and nothing outside one is kept
    std::optional<uint64_t> start_cycle;
  };

  CycleFolder(const Options& options, std::function<void(FoldedRun)> on_run);

  void retire(const Instruction& next, const Retirement& seen) {
    Row* row = last_->successors[last_->successors[0]->instruction == &next ? 0 : 1];
    row->instruction == &next ? charge(*row, seen) : turn(next, seen);
  }

  // Gives the cycles until then to an instruction that has not retired.
  void stop_at(const Instruction& pending, uint64_t cycle);
  // Hands on every run that is left.
  void finish();

  const StackTree& stacks() const { return stacks_.tree(); }
  const std::vector<FoldedRun::Zone>& zones() const { return zones_; }
  const CallStacks::Doubts& doubts() const { return stacks_.doubts(); }
  bool has_only_ops() const { return options_.has_only_ops; }
  // Of the last to retire.
  uint32_t stack() const { return last_->stack; }
  uint32_t zone() const { return last_->zone; }
  uint32_t place() const { return last_->place; }
  // Only with `has_only_ops`. The first is none.
  const std::vector<FoldedRun::Place>& places() const { return places_; }

 private:
  struct Tally;

  struct Row : FoldedRun::Row {
    Tally* tally = nullptr;
    std::array<Row*, 2> successors{};  // that change nothing but the instruction
    uint32_t place = 0;
    bool is_listed = false;
  };

  // The rows of one open op. They are cleared and used again for a later one.
  struct Tally {
    uint64_t op_number = 0;  // 0 while it is free, and for the first, which is for the time outside ops
    std::optional<OpId> op_id;
    std::unordered_map<std::pair<uint64_t, const void*>, Row, PairHash> rows;
    std::vector<Row*> listed;  // those with a cost
  };

  void charge(Row& row, const Retirement& seen) {
    const uint64_t cycles = seen.cycle - cycle_;
    if (!row.is_listed) list(row);
    ++row.cost.instructions;
    if (cycles == 1) {
      least_cycles_ = 1;
      ++row.cost[Cause::kExecute];
    } else {
      share(row, cycles, seen);
    }
    cycle_ = seen.cycle;
    last_cycles_ = cycles;
    last_ = &row;
  }

  static void list(Row& row);
  void share(Row& row, uint64_t cycles, const Retirement& seen);
  uint64_t give_back(const Instruction& next, uint64_t extra);
  Cause cause_of(const Instruction& instruction, const Retirement& seen) const;
  void turn(const Instruction& next, const Retirement& seen);
  void release_held();
  Tally& tally();
  bool is_profilers(const FoldedRun::Row& row) const;
  uint32_t place_of(const FoldedRun::Row& row);
  Row& row_of(const Instruction& instruction);
  void obey(const Instruction& instruction, const Retirement& seen);
  void begin_zone(const std::string* name);
  void begin_op();
  void end_op(Tally& tally);

  Options options_;
  std::function<void(FoldedRun)> on_run_;
  CallStacks stacks_;
  std::vector<FoldedRun::Zone> zones_{1};
  std::map<std::pair<uint32_t, const std::string*>, uint32_t> zone_numbers_;
  std::vector<FoldedRun::Place> places_{1};
  std::map<std::tuple<uint32_t, uint32_t, const Scope*, uint32_t, bool>, uint32_t> place_numbers_;
  const std::string* named_zone_ = nullptr;
  std::deque<Tally> tallies_{1};
  uint64_t ops_ = 0;
  std::unique_ptr<Row> no_row_ = std::make_unique<Row>();
  Row* last_ = no_row_.get();
  std::vector<std::pair<const Instruction*, Retirement>> held_;  // until it is known which task has resumed
  uint64_t cycle_ = 0;
  uint64_t last_cycles_ = 0;
  uint64_t least_cycles_ = UINT64_MAX;  // that an instruction has taken
  uint64_t refill_cycles_ = 0;          // after the last jump that showed them
};

}  // namespace opstamp::code
