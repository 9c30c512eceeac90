// One hart's lines of an instruction log, checked and handed on as retirements.
#pragma once

#include "host/capture/code/hart_recorder.hpp"
#include "host/ingest/instructions/formats.hpp"

namespace opstamp::instructions {

// How many lines have one fault.
struct LineCount {
  uint64_t lines = 0;
  uint64_t first = 0;

  void add(uint64_t line) {
    if (lines++ == 0) first = line;
  }
};

// What is wrong with one file.
struct LogFaults {
  LineCount garbled, foreign, bad_cycles, restarts, long_ends, other_words, chained;
  std::string first_other_word;
  uint64_t last_unread = 0;  // the number of the last line that is garbled or foreign
  bool is_cut = false;
};

// It holds each instruction back until the next, since a later line may take it back or show its cycle wrong.
class HartLog {
 public:
  // The arguments must outlast it.
  HartLog(code::CodeWriter& writer, uint32_t hart, const std::vector<const code::Program*>& programs,
          const Traits& traits, bool splits_ops, LogFaults& faults);

  void add_instruction(const LogLine& line, uint64_t number) {
    const code::Instruction& instruction =
        line.word == LogLine::kNone ? recorder_.finder.at(line.pc) : checked(line, number);
    const uint64_t cycle = traits_.has_cycles ? line.count + cycle_offset_ : held_cycle_ + 1;
    if (is_plain_ && faults_.last_unread < held_line_ && cycle >= held_cycle_) {
      retire(*held_, {held_cycle_});
      held_cycle_ = cycle;
    } else {
      change_held(instruction, cycle, number);
    }
    held_ = &instruction;
    held_line_ = number;
    if (instruction.needs_value() || line.effects.starts_with('=')) note_effects(line);
  }
  // A line of any kind up to kRepeated, but an instruction.
  void add(Kind kind, const LogLine& line, uint64_t number);
  // Whether a last line with no line end has all of its PC.
  bool can_come_next(uint64_t pc);

  // Returns its first and last cycles, if it has any.
  Interval finish();
  bool has_met_a_program() const { return has_met_a_program_; }
  bool is_in_block_at(uint64_t pc) const { return block_ && block_->pc == pc; }

 private:
  const code::Instruction& checked(const LogLine& line, uint64_t number) {
    const auto word = static_cast<uint32_t>(code::is_compressed(line.word) ? line.word & 0xFFFF : line.word);
    const code::Instruction& instruction = recorder_.finder.at(line.pc, word);
    return instruction.word == word ? instruction : with_other_word(instruction, word, number);
  }
  void retire(const code::Instruction& instruction, const code::Retirement& seen) {
    recorder_.folder.retire(instruction, seen);
    last_cycle_ = seen.cycle;
    ++instructions_;
    has_met_a_program_ |= instruction.program != nullptr;
  }

  const code::Instruction& with_other_word(const code::Instruction& instruction, uint32_t word,
                                           uint64_t number);
  void note_effects(const LogLine& line);
  void change_held(const code::Instruction& next, uint64_t cycle, uint64_t number);
  uint64_t settle_cycles(uint64_t next_cycle);
  void release_held();
  void repeat_held(uint64_t times, uint64_t number);
  const code::Instruction& last_of(const LogLine& block);
  void run_block(uint64_t next_pc, uint64_t stop_pc);

  code::HartRecorder recorder_;
  Traits traits_;
  LogFaults& faults_;
  const code::Instruction* held_ = nullptr;
  uint64_t held_cycle_ = 0;
  uint64_t held_line_ = 0;
  code::Retirement held_extras_;
  // An instruction is held, with a sound cycle and no extras, and no trap has followed.
  bool is_plain_ = false;
  code::Before next_before_ = code::Before::kNothing;
  std::optional<LogLine> block_;
  std::optional<uint64_t> rewound_to_;
  uint64_t block_line_ = 0;
  uint64_t cycle_offset_ = 0;
  uint64_t first_cycle_ = 0;
  uint64_t last_cycle_ = 0;
  uint64_t instructions_ = 0;
  bool has_met_a_program_ = false;
};

}  // namespace opstamp::instructions
