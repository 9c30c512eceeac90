// The code of one ELF file. A routine is decoded when it is first asked for.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <unordered_map>

#include "host/capture/code/instruction.hpp"
#include "host/capture/code/marker_code.hpp"

namespace opstamp::code {

// Whether it is the compiler's or the C library's.
bool is_library(const DeclaredFunction& function);

// Several threads may use it at once.
class Program {
 public:
  // The file must outlast it.
  Program(const ElfFile& elf, std::string name, MarkerCode::Port port);

  const ElfFile& elf() const { return elf_; }
  const std::string& name() const { return name_; }

  // Null if the file has no code there. The instruction lasts as long as the program.
  const Instruction* at(uint64_t pc) const;

  // Whether the code from there reaches `mret` or its like without returning, as a trap handler's does.
  bool leads_to_trap_return(uint64_t pc) const;

 private:
  void list_routines(const ElfSection& section);
  const Routine* routine_at(uint64_t pc) const;
  std::optional<Instruction> decoded_at(uint64_t pc, const Routine& routine) const;
  void describe(std::span<Instruction> instructions, const Routine& routine) const;
  void place_in_source(Instruction& instruction, std::span<const InlinedCall* const> calls) const;

  const ElfFile& elf_;
  std::string name_;
  Isa isa_;
  MarkerCode markers_;
  std::vector<Routine> routines_;                  // by rising address, and they cover all the code
  std::vector<const InlinedCall*> inlined_calls_;  // likewise
  mutable std::mutex mutex_;
  mutable std::unordered_map<uint64_t, Instruction> instructions_;
  mutable std::map<const Routine*, Scope> routine_scopes_;
  mutable std::map<std::pair<const Scope*, uint64_t>, Scope> inlined_scopes_;
};

// One hart's way to its instructions, in one or more programs.
class InstructionFinder {
 public:
  explicit InstructionFinder(std::vector<const Program*> programs) : programs_(std::move(programs)) {}

  // kForeignInstruction if no program has that address.
  const Instruction& at(uint64_t pc) {
    Entry& entry = cache_[pc / 2 % cache_.size()];
    if (entry.pc != pc) entry = {pc, &search(pc, std::nullopt)};
    return *entry.instruction;
  }

  // Where programs share addresses, it takes the first that has this word, or else as above.
  const Instruction& at(uint64_t pc, uint32_t word) {
    Entry& entry = cache_[pc / 2 % cache_.size()];
    if (entry.pc != pc || entry.instruction->word != word) entry = {pc, &search(pc, word)};
    return *entry.instruction;
  }

 private:
  struct Entry {
    uint64_t pc = 1;  // which no instruction has
    const Instruction* instruction = &kForeignInstruction;
  };

  const Instruction& search(uint64_t pc, std::optional<uint32_t> word) const;

  std::vector<const Program*> programs_;
  std::vector<Entry> cache_ = std::vector<Entry>(size_t{1} << 15);
};

}  // namespace opstamp::code
