// An RV32IM interpreter, with no interrupts and no trap handlers.
#pragma once

#include <array>
#include <cstdint>

namespace outside {

// Thrown by an instruction that traps.
struct Exception {
  enum Cause : uint32_t {
    kIllegalInstruction = 2,
    kBreakpoint = 3,
    kLoadFault = 5,
    kStoreFault = 7,
    kEcall = 11
  };
  Cause cause;
  uint32_t value = 0;
};

class Bus {
 public:
  virtual ~Bus() = default;
  virtual uint32_t load(uint32_t address, uint32_t bytes) = 0;
  virtual void store(uint32_t address, uint32_t bytes, uint32_t value) = 0;
};

struct Hart {
  uint32_t pc = 0;
  std::array<uint32_t, 32> x{};
  uint64_t retired = 0;

  // Runs one instruction. If that throws, pc stays on it.
  void step(Bus& bus);
};

}  // namespace outside
