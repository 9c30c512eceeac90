#include "host/capture/code/decoding.hpp"

#include <initializer_list>

namespace opstamp::code {
namespace {

constexpr uint32_t bits(uint32_t word, int high, int low) { return word >> low & ((2U << (high - low)) - 1); }

// Joins the word's bits at these places, from the sign down.
constexpr int32_t signed_from(uint32_t word, std::initializer_list<int> places) {
  int32_t number = -static_cast<int32_t>(bits(word, *places.begin(), *places.begin()));
  for (const auto* place = places.begin() + 1; place != places.end(); ++place)
    number = number * 2 + static_cast<int32_t>(bits(word, *place, *place));
  return number;
}

constexpr bool is_link(uint32_t number) { return number == 1 || number == 5; }

Flow flow_of_jalr(uint32_t rd, uint32_t rs1) {
  if (rd != 0) return Flow::kIndirectCall;
  return is_link(rs1) ? Flow::kReturn : Flow::kIndirectJump;
}

void decode_system(Decoded& out) {
  constexpr uint32_t kEcall = 0x73;
  constexpr uint32_t kEbreak = 0x100073;
  constexpr uint32_t kUnimp = 0xC0001073;
  constexpr uint32_t kWfi = 0x10500073;
  const bool returns =
      bits(out.word, 27, 0) == 0x200073 || out.word == 0x7B200073;  // mret and its like; dret
  out.unit = out.word == kWfi ? Unit::kSleep : Unit::kSystem;
  if (returns) out.flow = Flow::kTrapReturn;
  if (out.word == kEcall || out.word == kEbreak || out.word == kUnimp) out.flow = Flow::kTrap;
}

Decoded decode_full(uint32_t word) {
  const uint32_t funct3 = bits(word, 14, 12);
  Decoded out{.word = word,
              .rd = static_cast<uint8_t>(bits(word, 11, 7)),
              .rs1 = static_cast<uint8_t>(bits(word, 19, 15)),
              .rs2 = static_cast<uint8_t>(bits(word, 24, 20)),
              .immediate = static_cast<int32_t>(word) >> 20};
  switch (bits(word, 6, 0)) {
    case 0x07: out.rd = 0; [[fallthrough]];  // a load of a float
    case 0x03:
    case 0x2F: out.unit = Unit::kLoad; break;
    case 0x27: out.rs2 = 0; [[fallthrough]];
    case 0x23:
      out.unit = Unit::kStore;
      out.immediate = (out.immediate & ~31) | out.rd;
      out.rd = 0;
      break;
    case 0x0F: out.unit = Unit::kFence; break;
    case 0x13:
    case 0x1B: out.is_addition = funct3 == 0; break;
    case 0x37:  // lui
      out.is_addition = true;
      [[fallthrough]];
    case 0x17:
      out.rs1 = 0;
      out.immediate = static_cast<int32_t>(word & ~0xFFFU);
      break;
    case 0x33:
    case 0x3B:
      if (bits(word, 31, 25) == 1) out.unit = funct3 < 4 ? Unit::kMultiply : Unit::kDivide;
      break;
    case 0x53:  // floats: fmul, fdiv and fsqrt
      if (bits(word, 31, 27) == 2) out.unit = Unit::kMultiply;
      if (bits(word, 31, 27) == 3 || bits(word, 31, 27) == 11) out.unit = Unit::kDivide;
      out.rd = 0;
      break;
    case 0x63:
      out.flow = Flow::kBranch;
      out.immediate = 2 * signed_from(word, {31, 7, 30, 29, 28, 27, 26, 25, 11, 10, 9, 8});
      out.rd = 0;
      break;
    case 0x67: out.flow = flow_of_jalr(out.rd, out.rs1); break;
    case 0x6F:
      out.flow = out.rd != 0 ? Flow::kCall : Flow::kJump;
      out.immediate = 2 * signed_from(word, {31, 19, 18, 17, 16, 15, 14, 13, 12, 20,
                                             30, 29, 28, 27, 26, 25, 24, 23, 22, 21});
      break;
    case 0x73: decode_system(out); break;
    default: out.rd = 0;
  }
  return out;
}

// c.jr, c.jalr, c.ebreak, c.mv and c.add.
void decode_register_pair(Decoded& out, uint8_t first, uint8_t second) {
  const bool is_second_kind = bits(out.word, 12, 12) != 0;
  if (second == 0) {
    out.flow = first == 0 ? Flow::kTrap : flow_of_jalr(is_second_kind ? 1 : 0, first);
    return;
  }
  out.rd = first;
  out.rs1 = is_second_kind ? first : second;
  out.is_addition = !is_second_kind;
}

void decode_zcm(Decoded& out) {
  constexpr uint32_t kFirstCallInTable = 32;
  const uint32_t kind = bits(out.word, 12, 8);
  if (bits(out.word, 12, 10) == 0)
    out.flow = bits(out.word, 9, 2) >= kFirstCallInTable ? Flow::kIndirectCall : Flow::kIndirectJump;
  if (kind >= 0x18) out.unit = kind == 0x18 ? Unit::kStore : Unit::kLoad;  // cm.push, or a pop
  if (kind == 0x1C || kind == 0x1E) out.flow = Flow::kReturn;
}

Decoded decode_compressed(uint32_t word, const Isa& isa) {
  Decoded out{.word = word, .bytes = 2};
  const auto first = static_cast<uint8_t>(bits(word, 11, 7));
  const auto second = static_cast<uint8_t>(bits(word, 6, 2));
  const auto add = [&](uint8_t rs1, int32_t scale) {
    out = {word,
           2,
           Flow::kNext,
           Unit::kPlain,
           first,
           rs1,
           0,
           true,
           scale * signed_from(word, {12, 6, 5, 4, 3, 2})};
  };
  const auto jump = [&](Flow flow) {
    out.flow = flow;
    out.immediate = 2 * signed_from(word, {12, 8, 10, 9, 6, 7, 2, 11, 5, 4, 3});
  };
  // In octal, the quadrant and then funct3.
  switch (const uint32_t kind = bits(word, 1, 0) * 8 + bits(word, 15, 13)) {
    case 000: out.flow = word == 0 ? Flow::kTrap : Flow::kNext; break;
    case 004: out.unit = bits(word, 11, 11) == 0 ? Unit::kLoad : Unit::kStore; break;  // Zcb
    case 010: add(first, 1); break;
    case 011: isa.is_64_bit ? add(first, 1) : jump(Flow::kCall); break;
    case 012: add(0, 1); break;
    case 013:
      if (first != kStackPointer) add(0, 1 << 12);
      break;
    case 014:
      if (bits(word, 12, 10) == 7 && bits(word, 6, 5) == 2) out.unit = Unit::kMultiply;
      break;
    case 015: jump(Flow::kJump); break;
    case 016:
    case 017:
      out.flow = Flow::kBranch;
      out.immediate = 2 * signed_from(word, {12, 6, 5, 2, 11, 10, 4, 3});
      break;
    case 020: break;
    case 024: decode_register_pair(out, first, second); break;
    default:
      if (kind == 025 && isa.has_zcm) {
        decode_zcm(out);
        break;
      }
      out.unit = kind % 8 < 4 ? Unit::kLoad : Unit::kStore;
      if (kind == 022 || (kind == 023 && isa.is_64_bit)) out.rd = first;
      if (kind == 026 || (kind == 027 && isa.is_64_bit)) out.rs2 = second;
  }
  return out;
}

}  // namespace

Decoded decode(uint32_t word, const Isa& isa) {
  return is_compressed(word) ? decode_compressed(word & 0xFFFF, isa) : decode_full(word);
}

}  // namespace opstamp::code
