#include "host/capture/code/call_stacks.hpp"

#include <algorithm>
#include <utility>

#include "host/capture/code/program.hpp"

namespace opstamp::code {
namespace {

constexpr size_t kMostFrames = 1 << 20;
constexpr size_t kMostSuspendedTasks = 256;

// A trap goes to a routine's start, or to a jump in a table of them.
bool can_start_handler(const Instruction& to) { return to.starts_routine || to.flow == Flow::kJump; }

// As if the line of the call were missing.
bool is_about_to_call(const Instruction& from, const Instruction& to) {
  return std::ranges::any_of(successors_of(from), [&](const Instruction* next) {
    return next != nullptr && (next->flow == Flow::kCall || next->flow == Flow::kJump) &&
           next->target() == to.pc;
  });
}

bool is_about_to_trap(const Instruction& from) {
  return from.flow == Flow::kTrap || std::ranges::any_of(successors_of(from), [](const Instruction* next) {
           return next != nullptr && next->flow == Flow::kTrap;
         });
}

}  // namespace

void CallStacks::note(Mark mark, std::optional<uint64_t> value) {
  if (mark == Mark::kSavesStackPointer && !is_in_chained_trap_) task_.saved_stack_pointer = value;
  if (mark == Mark::kTaskSwitch) has_switch_hook_ = has_passed_hook_ = true;
  if (mark != Mark::kLoadsStackPointer) return;
  loaded_stack_pointer_ = value;
  has_left_its_stack_ = true;
  frames_at_new_stack_ = std::min(frames_at_new_stack_.value_or(SIZE_MAX), task_.frames.size());
}

void CallStacks::start_afresh() {
  task_ = {};
  suspended_.clear();
}

void CallStacks::push(const Instruction& from, bool is_trap) {
  // Calls that never return would add frames without end.
  if (task_.frames.size() == kMostFrames)
    task_.frames.erase(task_.frames.begin(), task_.frames.begin() + kMostFrames / 2);
  task_.frames.push_back({&from, task_.stack, static_cast<uint32_t>(task_.zones.size()), is_trap});
  task_.stack = is_trap ? 0 : tree_.call(task_.stack, from);
  if (is_trap) task_.zones.push_back(0);
}

void CallStacks::pop_to(size_t frame, bool ends_zones) {
  task_.stack = task_.frames[frame].stack;
  if (ends_zones) task_.zones.resize(std::min<size_t>(task_.zones.size(), task_.frames[frame].open_zones));
  task_.frames.resize(frame);
}

// To the call that `to` follows; or, as after longjmp(), to the last call from its routine.
bool CallStacks::unwind_to(const Instruction& to) {
  const auto unwinds = [&](auto fits) {
    const auto frame = std::find_if(task_.frames.rbegin(), task_.frames.rend(), fits);
    if (frame == task_.frames.rend()) return false;
    pop_to(task_.frames.rend() - frame - 1, true);
    return true;
  };
  return unwinds([&](const Frame& frame) { return !frame.is_trap && frame.from->next_pc() == to.pc; }) ||
         unwinds([&](const Frame& frame) { return frame.from->routine == to.routine; });
}

bool CallStacks::leads_to_trap_return(const Instruction& instruction) {
  const auto [entry, is_new] = leads_to_trap_return_.try_emplace(&instruction);
  if (is_new) entry->second = instruction.program->leads_to_trap_return(instruction.pc);
  return entry->second;
}

bool CallStacks::is_trap_entry(const Instruction& from, const Instruction& to) {
  if (!from.can_lead_to(to.pc))
    return (can_start_handler(to) && !is_about_to_call(from, to)) || is_about_to_trap(from) ||
           (leads_to_trap_return(to) && !leads_to_trap_return(from));
  if (from.flow == Flow::kReturn && !task_.frames.empty() && task_.frames.back().is_trap) return false;
  // An indirect jump can lead anywhere, and an interrupt may come before its target.
  return from.is_indirect() && from.routine != to.routine && can_start_handler(to) &&
         leads_to_trap_return(to) && (from.flow != Flow::kIndirectJump || !leads_to_trap_return(from));
}

CallStacks::Arrival CallStacks::enter_trap(const Instruction& from, const Instruction& to) {
  leads_to_trap_return_[&to] = true;
  const std::optional<size_t> last = from.flow == Flow::kTrapReturn ? task_.last_trap() : std::nullopt;
  is_in_chained_trap_ = last.has_value();
  if (last) {
    // The code that the first trap was to resume has not run between the two.
    const Instruction& interrupted = *task_.frames[*last].from;
    pop_to(*last, true);
    push(interrupted, true);
  } else {
    push(from, true);
    task_.saved_stack_pointer.reset();
    has_left_its_stack_ = false;
  }
  return Arrival::kTrap;
}

CallStacks::Arrival CallStacks::follow(const Instruction& from, const Instruction& to, Before before) {
  if (decided_) return resume(*std::exchange(decided_, std::nullopt), from, to);
  if (from.program == nullptr || to.program == nullptr) {
    if (from.program != nullptr && doubts_.departures++ == 0) doubts_.first_departure_pc = from.pc;
    if (from.is_call()) push(from, false);
    if (to.program != nullptr && !to.starts_routine) unwind_to(to);
    return to.starts_routine ? Arrival::kCall : Arrival::kPlain;
  }
  if (before == Before::kTrap) return enter_trap(from, to);
  if (before == Before::kLostInstructions && !(from.is_indirect() && task_.frame_ended_by(from, to)) &&
      !(to.starts_routine && leads_to_trap_return(to)) && (!from.can_lead_to(to.pc) || from.is_indirect()))
    return bridge(from, to);
  if (!(from.flow == Flow::kTrapReturn && task_.frame_ended_by(from, to)) && is_trap_entry(from, to))
    return enter_trap(from, to);
  if (from.flow == Flow::kTrapReturn || is_return(from, to, task_.frames)) return leave(from, to);
  if (from.can_lead_to(to.pc)) return take(from, to);
  if (doubts_.stray_jumps++ == 0) doubts_.first_stray_pc = from.pc;
  return bridge(from, to);
}

// The two follow each other, with no change of task.
CallStacks::Arrival CallStacks::take(const Instruction& from, const Instruction& to) {
  if (from.is_call()) {
    push(from, false);
    return Arrival::kCall;
  }
  if (is_return(from, to, task_.frames)) {
    if (const std::optional<size_t> frame = task_.frame_ended_by(from, to)) {
      pop_to(*frame, false);
    } else {
      unwind_to(to);
    }
    return Arrival::kPlain;
  }
  if (to.routine == from.routine || from.routine->is_prologue() ||
      !(to.starts_routine || to.routine->is_prologue()))
    return Arrival::kPlain;
  if (from.routine->is_typed || to.routine->is_prologue()) task_.stack = tree_.call(task_.stack, from);
  return from.routine->is_typed || to.routine->is_typed ? Arrival::kCall : Arrival::kPlain;
}

// Instructions between the two are missing. If it is only one, the code tells which.
CallStacks::Arrival CallStacks::bridge(const Instruction& from, const Instruction& to) {
  std::array<const Instruction*, 2> between = successors_of(from);
  if (from.flow == Flow::kReturn && !task_.frames.empty())
    between.front() = from.program->at(task_.frames.back().from->next_pc());
  if (from.flow == Flow::kIndirectCall) between.front() = to.program->at(to.routine->address);
  for (const Instruction* missing : between) {
    if (missing == nullptr || !missing->can_lead_to(to.pc) ||
        (missing->flow == Flow::kIndirectCall && !to.starts_routine))
      continue;
    take(from, *missing);
    if (missing->flow != Flow::kTrapReturn) return take(*missing, to);
    if (task_.frame_ended_by(*missing, to)) return resume(kOwnTask, *missing, to);
  }
  if (to.routine == from.routine || (!to.starts_routine && unwind_to(to))) return Arrival::kPlain;
  push(from, false);
  return to.starts_routine ? Arrival::kCall : Arrival::kPlain;
}

std::vector<TaskChoice::Candidate> CallStacks::candidates_for(const Instruction& from,
                                                              const Instruction& to) const {
  std::vector<TaskChoice::Candidate> candidates;
  std::optional<TaskChoice::Candidate> by_stack_pointer;
  const auto consider = [&](const Task& task, size_t number) {
    const std::optional<size_t> place = task.frame_ended_by(from, to);
    if (!place) return;
    const Frame& frame = task.frames[*place];
    // A call or a return that the trap came after has yet to take effect.
    size_t open = *place + (frame.is_trap && frame.from->is_call() ? 1 : 0);
    if (frame.is_trap && frame.from->flow == Flow::kReturn && open > 0) --open;
    const size_t zones = std::min<size_t>(frame.open_zones, task.zones.size());
    candidates.push_back({number,
                          std::span(task.frames).first(open),
                          {frame.stack, zones > 0 ? task.zones[zones - 1] : 0, task.op_number}});
    if (loaded_stack_pointer_ && task.saved_stack_pointer == loaded_stack_pointer_)
      by_stack_pointer = candidates.back();
  };
  for (size_t number = 0; number < suspended_.size(); ++number) consider(suspended_[number], number);
  const size_t others = candidates.size();
  consider(task_, kOwnTask);
  if (by_stack_pointer) return {*by_stack_pointer};
  // Firmware calls opstamp_task_switch() when the task changes, if it calls that at all.
  if (!has_switch_hook_ || others == 0 || others == candidates.size()) return candidates;
  if (!has_passed_hook_) return {candidates.back()};
  candidates.pop_back();
  return candidates;
}

CallStacks::Arrival CallStacks::leave(const Instruction& from, const Instruction& to) {
  const bool may_switch = from.flow == Flow::kTrapReturn
                              ? has_left_its_stack_
                              : frames_at_new_stack_ && task_.frames.size() <= *frames_at_new_stack_;
  if (const std::optional<size_t> frame = task_.frame_ended_by(from, to); frame && !may_switch) {
    if (from.flow == Flow::kTrapReturn) return resume(kOwnTask, from, to);
    pop_to(*frame, false);
    return Arrival::kPlain;
  }
  std::vector<TaskChoice::Candidate> candidates = candidates_for(from, to);
  if (candidates.empty()) return leave_for_elsewhere(from, to);
  const TaskChoice& choice = choice_.emplace(std::move(candidates), to);
  return choice.is_certain() ? resume(choice.best(), from, to) : Arrival::kUndecided;
}

void CallStacks::decide() {
  const TaskChoice& choice = choice_.value();
  doubts_.guessed_tasks += choice.is_certain() ? 0 : 1;
  decided_ = choice.best();
}

void CallStacks::suspend() {
  if (suspended_.size() == kMostSuspendedTasks) suspended_.erase(suspended_.begin());
  suspended_.push_back(std::exchange(task_, {}));
}

CallStacks::Arrival CallStacks::resume(size_t task, const Instruction& from, const Instruction& to) {
  if (task != kOwnTask) {
    Task resumed = std::move(suspended_[task]);
    suspended_.erase(suspended_.begin() + static_cast<ptrdiff_t>(task));
    suspend();
    task_ = std::move(resumed);
    has_left_its_stack_ = from.flow != Flow::kTrapReturn;
  }
  frames_at_new_stack_.reset();
  if (task != kOwnTask || from.flow == Flow::kTrapReturn) has_passed_hook_ = is_in_chained_trap_ = false;
  const size_t place = task_.frame_ended_by(from, to).value();
  const Frame frame = task_.frames[place];
  pop_to(place, frame.is_trap);
  if (!frame.is_trap) return Arrival::kPlain;
  return frame.from->can_lead_to(to.pc) ? take(*frame.from, to) : bridge(*frame.from, to);
}

// No task was waiting there. It is a new one, or else a longjmp() or a handler that chose where to go on.
CallStacks::Arrival CallStacks::leave_for_elsewhere(const Instruction& from, const Instruction& to) {
  const bool has_new_stack = std::exchange(frames_at_new_stack_, std::nullopt).has_value() ||
                             (from.flow == Flow::kTrapReturn && has_left_its_stack_);
  has_passed_hook_ = is_in_chained_trap_ = false;
  if (!to.starts_routine && unwind_to(to)) return Arrival::kPlain;
  const std::optional<size_t> trap = from.flow != Flow::kTrapReturn ? task_.last_trap() : std::nullopt;
  if (trap && (!has_new_stack || leads_to_trap_return(to))) {
    // The handler has set its own return address.
    task_.frames.resize(*trap + 1);
    task_.stack = 0;
  } else if (has_new_stack && !task_.frames.empty()) {
    suspend();
  } else {
    if (task_.frames.empty() && from.flow == Flow::kReturn) doubts_.has_unseen_callers = true;
    task_ = {.op_number = task_.op_number};
  }
  return to.starts_routine ? Arrival::kCall : Arrival::kPlain;
}

}  // namespace opstamp::code
