// What an instruction word does to the flow of control, and which unit it keeps busy. RV32 and RV64.
#pragma once

#include <cstdint>

namespace opstamp::code {

inline constexpr uint8_t kStackPointer = 2;

enum class Flow : uint8_t {
  kNext,
  kBranch,
  kJump,
  kCall,
  kIndirectJump,
  kIndirectCall,
  kReturn,
  kTrapReturn,
  kTrap,     // ecall, ebreak, or a word that is defined to be illegal
  kUnknown,  // it is in no ELF file
};

enum class Unit : uint8_t { kPlain, kMultiply, kDivide, kLoad, kStore, kFence, kSleep, kSystem };

struct Isa {
  bool is_64_bit = false;
  bool has_zcm = false;  // Zcmp or Zcmt, which take over encodings of D
};

struct Decoded {
  uint32_t word = 0;
  uint8_t bytes = 4;
  Flow flow = Flow::kNext;
  Unit unit = Unit::kPlain;
  uint8_t rd =
      0;  // 0 if it writes no integer register; of compressed ones, only those that may write sp or a0
  uint8_t rs1 = 0;
  uint8_t rs2 = 0;
  bool is_addition = false;  // rd = rs1 + immediate
  int32_t immediate = 0;     // also a branch's or a jump's offset, and a 32-bit load's or store's
};

inline bool is_compressed(uint32_t word) { return (word & 3) != 3; }

Decoded decode(uint32_t word, const Isa& isa);

}  // namespace opstamp::code
