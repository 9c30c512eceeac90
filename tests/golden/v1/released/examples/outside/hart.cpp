#include "hart.hpp"

#include <utility>

namespace outside {
namespace {

enum Opcode : uint32_t {
  kLoad = 0x03,
  kFence = 0x0F,
  kImmediate = 0x13,
  kAuipc = 0x17,
  kStore = 0x23,
  kRegister = 0x33,
  kLui = 0x37,
  kBranch = 0x63,
  kJalr = 0x67,
  kJal = 0x6F,
  kSystem = 0x73,
};

int32_t sign_extend(uint32_t value, uint32_t width = 32) {
  return static_cast<int32_t>(value << (32 - width)) >> (32 - width);
}

struct Instruction {
  uint32_t word;

  uint32_t bits(uint32_t high, uint32_t low) const { return word >> low & ((2U << (high - low)) - 1); }
  uint32_t function() const { return bits(14, 12); }
  uint32_t immediate() const { return sign_extend(bits(31, 20), 12); }
  uint32_t upper() const { return bits(31, 12) << 12; }
  uint32_t store_offset() const { return sign_extend(bits(31, 25) << 5 | bits(11, 7), 12); }
  uint32_t branch_offset() const {
    return sign_extend(bits(31, 31) << 12 | bits(7, 7) << 11 | bits(30, 25) << 5 | bits(11, 8) << 1, 13);
  }
  uint32_t jump_offset() const {
    return sign_extend(bits(31, 31) << 20 | bits(19, 12) << 12 | bits(20, 20) << 11 | bits(30, 21) << 1, 21);
  }
};

// `alternate` makes add subtract, and a right shift arithmetic.
uint32_t arithmetic(uint32_t function, bool alternate, uint32_t a, uint32_t b) {
  const uint32_t shift = b % 32;
  const std::array<uint32_t, 8> results{alternate ? a - b : a + b,
                                        a << shift,
                                        sign_extend(a) < sign_extend(b),
                                        a < b,
                                        a ^ b,
                                        alternate ? sign_extend(a) >> shift : a >> shift,
                                        a | b,
                                        a & b};
  return results[function];
}

uint32_t multiply_or_divide(uint32_t function, uint32_t a, uint32_t b) {
  const int64_t signed_a = sign_extend(a);
  const int64_t signed_b = sign_extend(b);
  if (function == 0) return a * b;
  if (function == 1) return signed_a * signed_b >> 32;
  if (function == 2) return signed_a * b >> 32;
  if (function == 3) return uint64_t{a} * b >> 32;
  if (b == 0) return function < 6 ? UINT32_MAX : a;
  if (function == 4) return signed_a / signed_b;
  if (function == 6) return signed_a % signed_b;
  return function == 5 ? a / b : a % b;
}

bool is_taken(uint32_t function, uint32_t a, uint32_t b) {
  const bool holds = function < 2 ? a == b : function < 6 ? sign_extend(a) < sign_extend(b) : a < b;
  return holds != (function % 2 == 1);
}

// Both counters count instructions, and other CSRs are zero. wfi may end early, and here it does at once.
uint32_t system_result(Instruction instruction, uint64_t retired) {
  const uint32_t number = instruction.bits(31, 20);
  if (instruction.function() == 0 && number <= 1)
    throw Exception{number == 0 ? Exception::kEcall : Exception::kBreakpoint};
  if (number == 0xC00 || number == 0xC02) return retired;
  return number == 0xC80 || number == 0xC82 ? retired >> 32 : 0;
}

}  // namespace

void Hart::step(Bus& bus) {
  const Instruction instruction{bus.load(pc, 4)};
  const uint32_t function = instruction.function();
  const uint32_t a = x[instruction.bits(19, 15)];
  const uint32_t b = x[instruction.bits(24, 20)];
  const bool alternate = instruction.bits(30, 30) != 0;
  const uint32_t bytes = 1U << function % 4;
  uint32_t& result = x[instruction.bits(11, 7)];
  uint32_t next_pc = pc + 4;
  switch (instruction.bits(6, 0)) {
    case kLui: result = instruction.upper(); break;
    case kAuipc: result = pc + instruction.upper(); break;
    case kJal: result = std::exchange(next_pc, pc + instruction.jump_offset()); break;
    case kJalr: result = std::exchange(next_pc, (a + instruction.immediate()) & ~1U); break;
    case kBranch:
      if (is_taken(function, a, b)) next_pc = pc + instruction.branch_offset();
      break;
    case kLoad:
      if (bytes > 4) throw Exception{Exception::kIllegalInstruction, instruction.word};
      result = bus.load(a + instruction.immediate(), bytes);
      if (function < 2) result = sign_extend(result, 8 * bytes);
      break;
    case kStore:
      if (bytes > 4) throw Exception{Exception::kIllegalInstruction, instruction.word};
      bus.store(a + instruction.store_offset(), bytes, b);
      break;
    case kImmediate:
      result = arithmetic(function, function == 5 && alternate, a, instruction.immediate());
      break;
    case kRegister:
      result = instruction.bits(31, 25) == 1 ? multiply_or_divide(function, a, b)
                                             : arithmetic(function, alternate, a, b);
      break;
    case kSystem: result = system_result(instruction, retired); break;
    case kFence: break;
    default: throw Exception{Exception::kIllegalInstruction, instruction.word};
  }
  x[0] = 0;
  pc = next_pc;
  ++retired;
}

}  // namespace outside
