#include "host/capture/code/task.hpp"

#include <algorithm>
#include <utility>

#include "host/capture/code/program.hpp"

namespace opstamp::code {
namespace {

// A handler steps over an ecall, which most sources leave out since it does not retire.
bool resumes_at(uint64_t pc, const Instruction& to) {
  const Instruction* due = to.program != nullptr ? to.program->at(pc) : nullptr;
  return pc == to.pc || (due != nullptr && due->flow == Flow::kTrap && due->next_pc() == to.pc);
}

// `below` are the frames that were open when the trap came, after `from`.
bool can_resume(const Instruction& from, const Instruction& to, std::span<const Frame> below) {
  switch (from.flow) {
    case Flow::kReturn: return below.empty() || resumes_at(below.back().from->next_pc(), to);
    case Flow::kIndirectCall: return to.starts_routine;
    case Flow::kIndirectJump:
      return to.starts_routine || to.routine == from.routine || is_return(from, to, below);
    default: break;
  }
  return std::ranges::any_of(successors_of(from), [&](const Instruction* next) {
    return next != nullptr && resumes_at(next->pc, to);
  });
}

}  // namespace

std::array<const Instruction*, 2> successors_of(const Instruction& from) {
  const Flow flow = from.flow;
  const bool goes_on = flow == Flow::kNext || flow == Flow::kBranch || flow == Flow::kTrap;
  const bool jumps = flow == Flow::kBranch || flow == Flow::kJump || flow == Flow::kCall;
  return {goes_on ? from.program->at(from.next_pc()) : nullptr,
          jumps ? from.program->at(from.target()) : nullptr};
}

std::optional<size_t> Task::last_trap() const {
  for (size_t place = frames.size(); place > 0; --place) {
    if (frames[place - 1].is_trap) return place - 1;
  }
  return std::nullopt;
}

std::optional<size_t> Task::frame_ended_by(const Instruction& leaving, const Instruction& to) const {
  if (leaving.flow != Flow::kTrapReturn) {
    const bool fits = !frames.empty() && !frames.back().is_trap && frames.back().from->next_pc() == to.pc;
    return fits ? std::optional(frames.size() - 1) : std::nullopt;
  }
  const std::optional<size_t> trap = last_trap();
  return trap && can_resume(*frames[*trap].from, to, std::span(frames).first(*trap)) ? trap : std::nullopt;
}

bool TaskChoice::is_certain() const {
  return std::ranges::adjacent_find(candidates_, std::not_equal_to(), &Candidate::state) == candidates_.end();
}

bool TaskChoice::see(const Instruction& next) {
  const Instruction* from = std::exchange(last_, &next);
  if (interrupted_ != nullptr) {
    if (from->flow != Flow::kTrapReturn) return true;
    from = std::exchange(interrupted_, nullptr);
    if (!can_resume(*from, next, {})) return false;
  } else if (!from->can_lead_to(next.pc)) {
    interrupted_ = from;
    return true;
  } else if (from->mark == Mark::kLoadsStackPointer || from->flow == Flow::kTrapReturn) {
    return false;
  }
  if (from->is_call()) ++depth_;
  if (from->flow != Flow::kReturn) return true;
  if (depth_ > 0) {
    --depth_;
    return true;
  }
  const auto differs = [&](const Candidate& candidate) {
    return candidate.frames.empty() || candidate.frames.back().from->next_pc() != next.pc;
  };
  if (std::ranges::all_of(candidates_, differs)) return false;
  std::erase_if(candidates_, differs);
  for (Candidate& candidate : candidates_)
    candidate.frames = candidate.frames.first(candidate.frames.size() - 1);
  return !is_certain();
}

}  // namespace opstamp::code
