// Follows one hart through calls, returns, traps and task switches, from its instructions alone.
#pragma once

#include "host/capture/code/stack_tree.hpp"
#include "host/capture/code/task.hpp"

namespace opstamp::code {

// What the source of retirements knows to have come just before one.
enum class Before : uint8_t { kNothing, kTrap, kLostInstructions };

// A trap handler's stack starts afresh, so it is in no total of the code that it interrupts. A function that
// ends in a tail call stays in the stack.
class CallStacks {
 public:
  enum class Arrival : uint8_t { kPlain, kCall, kTrap, kUndecided };

  struct Doubts {
    uint64_t stray_jumps = 0;  // that no instruction or trap explains
    uint64_t first_stray_pc = 0;
    uint64_t guessed_tasks = 0;
    uint64_t departures = 0;  // from the programs, to code that none of them has
    uint64_t first_departure_pc = 0;
    bool has_unseen_callers = false;  // it returned from a call that it was not seen to make
  };

  // After kUndecided, give look_ahead() the next instructions, call decide(), and then give them all again.
  Arrival follow(const Instruction& from, const Instruction& to, Before before);
  bool look_ahead(const Instruction& next) { return choice_.value().see(next); }
  void decide();

  // For an instruction whose mark is about tasks.
  void note(Mark mark, std::optional<uint64_t> value);
  // The caller's frames, and other tasks, are of no more interest.
  void start_afresh();

  Task& task() { return task_; }
  const StackTree& tree() const { return tree_; }
  const Doubts& doubts() const { return doubts_; }

 private:
  static constexpr size_t kOwnTask = SIZE_MAX;

  bool is_trap_entry(const Instruction& from, const Instruction& to);
  bool leads_to_trap_return(const Instruction& instruction);
  Arrival enter_trap(const Instruction& from, const Instruction& to);
  Arrival take(const Instruction& from, const Instruction& to);
  Arrival bridge(const Instruction& from, const Instruction& to);
  Arrival leave(const Instruction& from, const Instruction& to);
  std::vector<TaskChoice::Candidate> candidates_for(const Instruction& from, const Instruction& to) const;
  Arrival resume(size_t task, const Instruction& from, const Instruction& to);
  Arrival leave_for_elsewhere(const Instruction& from, const Instruction& to);
  void suspend();
  void push(const Instruction& from, bool is_trap);
  void pop_to(size_t frame, bool ends_zones);
  bool unwind_to(const Instruction& to);

  StackTree tree_;
  Task task_;
  std::vector<Task> suspended_;  // the longest first
  std::optional<TaskChoice> choice_;
  std::optional<size_t> decided_;
  std::optional<size_t> frames_at_new_stack_;  // the fewest, when sp was loaded since the last return there
  std::optional<uint64_t> loaded_stack_pointer_;
  bool has_left_its_stack_ = false;  // since the trap
  bool is_in_chained_trap_ = false;
  bool has_switch_hook_ = false;
  bool has_passed_hook_ = false;
  std::unordered_map<const Instruction*, bool> leads_to_trap_return_;
  Doubts doubts_;
};

}  // namespace opstamp::code
