#include "host/ingest/instructions/hart_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace opstamp::instructions {
namespace {

using code::Before;
using code::Flow;
using code::Instruction;

// An indirect jump can lead anywhere, but mostly leads to a routine or back from a call.
bool surely_follows(const Instruction& last, const Instruction& next) {
  if (last.program == nullptr || next.program == nullptr) return last.program == nullptr;
  if (next.starts_routine && next.program->leads_to_trap_return(next.pc)) return true;
  if (last.flow == Flow::kIndirectCall) return next.starts_routine;
  if (last.flow != Flow::kReturn) return last.can_lead_to(next.pc);
  return std::ranges::any_of(std::array{2, 4}, [&](uint64_t bytes) {
    const Instruction* call = next.program->at(next.pc - bytes);
    return call != nullptr && call->is_call() && call->bytes == bytes;
  });
}

bool ends_qemus_block(const Instruction& instruction) {
  constexpr uint64_t kPageBytes = 4096;
  constexpr uint32_t kFenceI = 0x100F;
  return instruction.flow != Flow::kNext || instruction.unit == code::Unit::kSystem ||
         instruction.unit == code::Unit::kSleep || instruction.word == kFenceI ||
         instruction.pc / kPageBytes != instruction.next_pc() / kPageBytes;
}

}  // namespace

HartLog::HartLog(code::CodeWriter& writer, uint32_t hart, const std::vector<const code::Program*>& programs,
                 const Traits& traits, bool splits_ops, LogFaults& faults)
    : recorder_(writer,
                {.where = track_of_hart(hart),
                 .serial = code::WholeProgramCapture::kSerial,
                 .has_cycles = traits.has_cycles},
                programs, {.splits_ops = splits_ops}),
      traits_(traits),
      faults_(faults) {}

// Its cost is kept, but under no function, since the file's would be the wrong one.
const Instruction& HartLog::with_other_word(const Instruction& instruction, uint32_t word, uint64_t number) {
  if (instruction.program == nullptr ||
      (traits_.may_expand && instruction.bytes == 2 && !code::is_compressed(word)))
    return instruction;
  if (faults_.other_words.lines == 0) {
    faults_.first_other_word =
        fmt::format("pc {:#x} has {:#x}, and in the ELF file {:#x}", instruction.pc, word, instruction.word);
  }
  faults_.other_words.add(number);
  return code::kForeignInstruction;
}

void HartLog::note_effects(const LogLine& line) {
  is_plain_ = false;
  if (line.effects.starts_with("==>")) held_extras_.before = Before::kTrap;
  if (held_->needs_value())
    held_extras_.value = value_in(line.effects, held_->unit == code::Unit::kStore, held_->rd);
}

// Of three cycles that should rise, this finds the odd one. It returns the next, which may have moved.
uint64_t HartLog::settle_cycles(uint64_t next_cycle) {
  constexpr uint64_t kWrap = uint64_t{1} << 32;
  if (held_cycle_ >= last_cycle_ && (next_cycle >= held_cycle_ || next_cycle < last_cycle_))
    return next_cycle;
  if (next_cycle >= last_cycle_) {
    faults_.bad_cycles.add(held_line_);
    held_cycle_ = instructions_ == 0 ? next_cycle : std::min(last_cycle_ + 1, next_cycle);
    return next_cycle;
  }
  const bool has_wrapped = traits_.wraps && last_cycle_ - held_cycle_ > kWrap / 2;
  if (!has_wrapped) faults_.restarts.add(held_line_);
  const uint64_t shift = has_wrapped ? kWrap : last_cycle_ + 1 - held_cycle_;
  cycle_offset_ += shift;
  held_cycle_ += shift;
  return next_cycle + shift;
}

void HartLog::release_held() {
  if (held_ == nullptr) return;
  if (instructions_ == 0) first_cycle_ = held_cycle_;
  held_extras_.cycle = held_cycle_;
  retire(*std::exchange(held_, nullptr), std::exchange(held_extras_, {}));
  is_plain_ = false;
}

void HartLog::change_held(const Instruction& next, uint64_t cycle, uint64_t number) {
  Before before = std::exchange(next_before_, Before::kNothing);
  if (held_ != nullptr && before == Before::kNothing && faults_.last_unread > held_line_ &&
      !surely_follows(*held_, next)) {
    before = Before::kLostInstructions;
    // What looked like the program's own output stood in an instruction's place.
    if (faults_.garbled.lines == 0) faults_.garbled.add(std::min(faults_.last_unread, number));
  }
  if (held_ != nullptr) cycle = settle_cycles(cycle);
  release_held();
  held_cycle_ = traits_.has_cycles ? cycle : last_cycle_ + 1;
  held_extras_.before = before;
  is_plain_ = before == Before::kNothing && instructions_ != 0 && cycle >= last_cycle_;
}

void HartLog::repeat_held(uint64_t times, uint64_t number) {
  if (held_ == nullptr || times > UINT32_MAX) return faults_.garbled.add(number);
  for (const Instruction* instruction = held_; times > 1; --times) {
    change_held(*instruction, held_cycle_ + 1, number);
    held_ = instruction;
  }
}

const Instruction& HartLog::last_of(const LogLine& block) {
  constexpr uint64_t kLongestBlock = 512;
  const Instruction* last = &recorder_.finder.at(block.pc);
  const uint64_t most = block.count != 0 ? block.count : kLongestBlock;
  for (uint64_t count = 1; count != most && !ends_qemus_block(*last); ++count)
    last = &recorder_.finder.at(last->next_pc());
  return *last;
}

// A block runs to its first jump, unless it had to end sooner. Then the next one starts inside it.
void HartLog::run_block(uint64_t next_pc, uint64_t stop_pc) {
  if (!block_) return;
  const LogLine block = *std::exchange(block_, std::nullopt);
  if (recorder_.finder.at(block.pc).program == nullptr) {
    if (block.pc != stop_pc) add_instruction({.pc = block.pc}, block_line_);
    return;
  }
  const Instruction* last = &last_of(block);
  const bool runs_through = last->program != nullptr && last->can_lead_to(next_pc) &&
                            (!last->is_indirect() || surely_follows(*last, recorder_.finder.at(next_pc)));
  for (uint64_t pc = block.pc; pc != stop_pc && (runs_through || pc != next_pc || pc == block.pc);) {
    const Instruction& instruction = recorder_.finder.at(pc);
    add_instruction({.pc = pc}, block_line_);
    if (&instruction == last) break;
    pc = instruction.next_pc();
  }
}

void HartLog::add(Kind kind, const LogLine& line, uint64_t number) {
  if (kind == Kind::kRepeated) return repeat_held(line.count, number);
  if (kind == Kind::kRewound) {
    rewound_to_ = line.pc;
    return;
  }
  if (const std::optional<uint64_t> said = std::exchange(rewound_to_, std::nullopt); said && block_) {
    const bool is_inside = line.pc >= block_->pc && line.pc <= last_of(*block_).pc;
    run_block(LogLine::kNone, is_inside ? line.pc : *said);
  }
  if (kind == Kind::kBlock) {
    run_block(line.pc, LogLine::kNone);
    block_ = line;
    block_line_ = number;
    return;
  }
  const bool had_block = block_.has_value();
  run_block(LogLine::kNone, line.pc);
  if (kind != Kind::kTrap) return;
  if (!had_block && held_ != nullptr && held_->program != nullptr && held_->pc == line.pc) {
    held_ = nullptr;
    held_extras_ = {};
  }
  next_before_ = Before::kTrap;
  is_plain_ = false;
}

bool HartLog::can_come_next(uint64_t pc) {
  const Instruction& next = recorder_.finder.at(pc);
  return next.program != nullptr && (held_ == nullptr || surely_follows(*held_, next));
}

// No later line vouches for the last one's cycle.
Interval HartLog::finish() {
  constexpr uint64_t kEnoughToJudge = 100;
  run_block(LogLine::kNone, LogLine::kNone);
  if (held_ != nullptr) settle_cycles(UINT64_MAX);
  if (held_ != nullptr && traits_.has_cycles && instructions_ > kEnoughToJudge &&
      held_->unit != code::Unit::kSleep && held_cycle_ - last_cycle_ > last_cycle_ - first_cycle_) {
    faults_.long_ends.add(held_line_);
  }
  release_held();
  recorder_.finish();
  if (!traits_.has_cycles || instructions_ == 0) return {};
  // The first instruction is given one cycle.
  return first_cycle_ == 0 ? Interval{0, last_cycle_ + 1} : Interval{first_cycle_ - 1, last_cycle_};
}

}  // namespace opstamp::instructions
