// One thread of control on a hart, as its instructions show it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "host/capture/code/instruction.hpp"

namespace opstamp::code {

struct Frame {
  const Instruction* from = nullptr;  // the call, or the last to retire before the trap
  uint32_t stack = 0;                 // these two are as they were then
  uint32_t open_zones = 0;
  bool is_trap = false;
};

struct Task {
  std::vector<Frame> frames;
  uint32_t stack = 0;           // in the hart's StackTree
  std::vector<uint32_t> zones;  // the open ones; a trap adds 0, for none
  uint64_t op_number = 0;       // of the op that it has begun
  std::optional<uint64_t> saved_stack_pointer;

  // The frame that `leaving`, a return of either kind, would end, if that leads to `to`.
  std::optional<size_t> frame_ended_by(const Instruction& leaving, const Instruction& to) const;
  std::optional<size_t> last_trap() const;
};

// What comes next if `from` has retired and nothing interrupts, where the code alone tells. Some are null.
std::array<const Instruction*, 2> successors_of(const Instruction& from);

// Whether it leaves the routine for its caller, given that `to` comes next.
inline bool is_return(const Instruction& from, const Instruction& to, std::span<const Frame> frames) {
  return from.flow == Flow::kReturn || (from.flow == Flow::kIndirectJump && from.routine != to.routine &&
                                        !frames.empty() && frames.back().from->next_pc() == to.pc);
}

// Tasks often stop at one place, such as a yield. This tells them apart by where the resumed one returns to.
class TaskChoice {
 public:
  struct Candidate {
    size_t task = 0;
    std::span<const Frame> frames;    // that are yet to be returned from
    std::array<uint64_t, 3> state{};  // equal for those that nothing in the profile could tell apart
  };

  TaskChoice(std::vector<Candidate> candidates, const Instruction& resumed)
      : candidates_(std::move(candidates)), last_(&resumed) {}

  // Takes each later instruction. Returns false once no more would help.
  bool see(const Instruction& next);

  bool is_certain() const;
  size_t best() const { return candidates_.front().task; }

 private:
  std::vector<Candidate> candidates_;  // the likeliest first
  const Instruction* last_;
  const Instruction* interrupted_ = nullptr;
  size_t depth_ = 0;  // of calls since it resumed
};

}  // namespace opstamp::code
