// One instruction of a program, with what the ELF file says of it.
#pragma once

#include <optional>
#include <string>

#include "host/base/elf_file.hpp"
#include "host/capture/code/decoding.hpp"

namespace opstamp::code {

class Program;

// The code under one symbol.
struct Routine {
  std::string symbol;
  uint64_t address = 0;
  uint64_t end = 0;
  bool is_typed = false;            // as a function. Otherwise it is a label in assembly
  std::optional<uint64_t> part_of;  // the start of its function, if another lies between

  bool is_prologue() const {
    return symbol.starts_with("__riscv_save_") || symbol.starts_with("__riscv_restore_");
  }
};

// A routine's own code, or one place where a function is inlined.
struct Scope {
  DeclaredFunction function;
  const Scope* caller = nullptr;
  const InlinedCall* call = nullptr;  // which gives the caller's line
  uint32_t depth = 0;
};

// What happens once an instruction has retired.
enum class Mark : uint8_t {
  kNone,
  kZoneBegin,
  kZoneEnd,
  kNamesZone,  // the call of opstamp_named_begin()
  kOpBegin,
  kOpId,
  kOpEnd,
  kTaskSwitch,
  kSavesStackPointer,
  kLoadsStackPointer,
};

struct Instruction : Decoded {
  uint64_t pc = 0;
  const Program* program = nullptr;  // these three are null if it is in no ELF file
  const Routine* routine = nullptr;
  const Scope* scope = nullptr;
  const std::string* file = nullptr;  // null if it has no line
  uint32_t line = 0;
  uint32_t loopless_scopes = 0;  // as in CodeInstruction
  bool starts_routine = false;
  bool is_profiler = false;
  Mark mark = Mark::kNone;
  const std::string* zone = nullptr;  // that it begins or names, if that is known

  uint64_t next_pc() const { return pc + bytes; }
  uint64_t target() const { return pc + immediate; }
  bool is_call() const { return flow == Flow::kCall || flow == Flow::kIndirectCall; }
  bool is_indirect() const { return flow >= Flow::kIndirectJump && flow <= Flow::kTrapReturn; }
  bool needs_value() const {
    return mark == Mark::kOpId || mark == Mark::kSavesStackPointer || mark == Mark::kLoadsStackPointer;
  }

  // Whether that can be the next to retire, with no trap between.
  bool can_lead_to(uint64_t other) const {
    switch (flow) {
      case Flow::kNext:
      case Flow::kTrap: return other == next_pc();
      case Flow::kBranch: return other == next_pc() || other == target();
      case Flow::kJump:
      case Flow::kCall: return other == target();
      default: return true;
    }
  }
};

// Stands for all those that are in no ELF file.
inline constexpr Instruction kForeignInstruction{{.flow = Flow::kUnknown}};

}  // namespace opstamp::code
