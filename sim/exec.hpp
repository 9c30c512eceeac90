// Runs a bare program, such as one of riscv-tests, on a single RISC with flat memory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "host/base/elf_file.hpp"
#include "host/record/runtime/device.hpp"

namespace opstamp::sim {

struct ExecOptions {
  uint64_t max_cycles = 50'000'000;
  std::filesystem::path waves;  // a VCD file to write, if not empty
  RetireObserver* observer = nullptr;
};

struct ExecResult {
  enum class End { kToHost, kTrap, kTimeout };

  End end = End::kTimeout;
  uint32_t tohost = 0;  // for kToHost
  uint32_t pc = 0;      // of the store to tohost, of the trap, or of the first instruction not to retire
  Trap trap;            // for kTrap
  uint64_t cycles = 0;
  uint64_t instructions = 0;
};

// Ends when the word at the symbol `tohost` is written and is not zero, on a trap while mtvec is 0, or after
// max_cycles. Throws Error unless the program is 32-bit, has no compressed instructions and has that symbol.
ExecResult exec(const ElfFile& program, const ExecOptions& options);

}  // namespace opstamp::sim
