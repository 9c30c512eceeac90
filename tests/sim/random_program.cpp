#include "tests/sim/random_program.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "sim/random.hpp"

namespace opstamp::sim {
namespace {

// x29 is the trap handler's, x30 points at the signature and x31 into the middle of the arena.
constexpr int kFreeRegisters = 29;
constexpr int kArenaWords = 32;

constexpr std::array kRegisterOps{"add", "sub", "sll",  "slt",    "sltu",  "xor", "srl",  "sra", "or",
                                  "and", "mul", "mulh", "mulhsu", "mulhu", "div", "divu", "rem", "remu"};
constexpr std::array kImmediateOps{"addi", "slti", "sltiu", "xori", "ori", "andi"};
constexpr std::array kShiftOps{"slli", "srli", "srai"};
constexpr std::array kUpperOps{"lui", "auipc"};
constexpr std::array kMemoryOps{"lb", "lbu", "lh", "lhu", "lw", "sb", "sh", "sw"};
constexpr std::array kBranchOps{"beq", "bne", "blt", "bge", "bltu", "bgeu"};
constexpr std::array kCsrOps{"csrrw", "csrrs", "csrrc", "csrrwi", "csrrsi", "csrrci"};
constexpr std::array kSystemOps{"fence", "fence.i", "ecall", "ebreak"};
constexpr std::array kEdgeValues{0x0U, 0x1U, 0xFFFFFFFFU, 0x80000000U, 0x7FFFFFFFU, 0x20U, 0x8000U, 0x80U};

// Only the first RISC runs on. The handler leaves mcause plus mepc in x29, and skips what trapped.
constexpr std::string_view kPrologue = R"(
  csrr x29, mhartid; beqz x29, 1f; wfi
  handler: csrr x29, mepc; addi x29, x29, 4; csrw mepc, x29; csrr x28, mcause; add x29, x29, x28; mret
  1: la x29, handler; csrw mtvec, x29; csrw mscratch, x29; la x30, signature; la x31, arena + 64)";

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  RandomProgram generate(int steps) {
    line(kPrologue);
    for (int r = 1; r < kFreeRegisters; ++r) refresh(r);
    for (int i = 0; i < steps; ++i) step();
    for (int r = 1; r < kFreeRegisters; ++r) record(r);
    for (int i = 0; i < kArenaWords; ++i) {
      line(fmt::format("lw x1, {}(x31)", 4 * i - 64));
      record(1);
    }
    line("j finish; arena:");
    for (int i = 0; i < kArenaWords; ++i) line(fmt::format(".word {}", value()));
    line(fmt::format(".balign 4096; signature: .zero {}; .balign 4096", 4 * program_.signature_words));
    return program_;
  }

 private:
  template <typename Array>
  typename Array::value_type pick(const Array& choices) {
    return choices[random_.below(choices.size())];
  }

  int between(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }

  uint32_t value() {
    if (random_.below(2) == 0) return pick(kEdgeValues);
    const auto bits = static_cast<int32_t>(random_.next());
    return bits >> (random_.below(2) == 0 ? 0 : between(0, 31));
  }

  void line(std::string_view text) { program_.source += fmt::format("{}\n", text); }
  void refresh(int r) { line(fmt::format("li x{}, {:#x}", r, value())); }

  void record(int r) {
    line(fmt::format("sw x{}, 0(x30); addi x30, x30, 4", r));
    ++program_.signature_words;
  }

  void tested(std::string_view mnemonic, std::string_view operands) {
    line(fmt::format("tested_{}: {} {}", program_.mnemonics.size(), mnemonic, operands));
    program_.mnemonics.emplace_back(mnemonic);
  }

  void step() {
    const int rd = between(0, kFreeRegisters - 1);
    const int rs1 = between(0, kFreeRegisters - 1);
    const int rs2 = between(0, kFreeRegisters - 1);
    if (random_.below(2) == 0) refresh(rs1);
    if (random_.below(2) == 0) refresh(rs2);
    const int immediate = between(-2048, 2047);
    switch (random_.below(16)) {
      case 0:
      case 1: tested(pick(kImmediateOps), fmt::format("x{}, x{}, {}", rd, rs1, immediate)); break;
      case 2: tested(pick(kShiftOps), fmt::format("x{}, x{}, {}", rd, rs1, immediate & 31)); break;
      case 3: upper(rd); break;
      case 4:
      case 5: memory(rd); break;
      case 6:
      case 7: branch(rd, rs1, rs2); break;
      case 8: jump(rd, rs1 == 0 ? 1 : rs1, immediate); break;
      case 9: system(rd, rs1); break;
      default: tested(pick(kRegisterOps), fmt::format("x{}, x{}, x{}", rd, rs1, rs2));
    }
    record(rd);
  }

  void upper(int rd) {
    const std::string_view op = pick(kUpperOps);
    tested(op, fmt::format("x{}, {}", rd, between(0, 0xFFFFF)));
  }

  void memory(int r) {
    const std::string_view op = pick(kMemoryOps);
    const int size = op[1] == 'w' ? 4 : op[1] == 'h' ? 2 : 1;
    tested(op, fmt::format("x{}, {}(x31)", r, between(-64, 63) & -size));
  }

  // Forward or backward over a gap; rd shows which way it went.
  void branch(int rd, int rs1, int rs2) {
    const int gap = 4 * between(1, 40);
    const bool forward = random_.below(2) == 0;
    if (!forward) line(fmt::format("j 2f; 1: j 3f; .zero {}; 2:", gap));
    tested(pick(kBranchOps), fmt::format("x{}, x{}, {}", rs1, rs2, forward ? "3f" : "1b"));
    line(fmt::format("xori x{0}, x{0}, 1; j 3f; .zero {1}; 3:", rd, gap));
  }

  void jump(int rd, int base, int offset) {
    if (random_.below(2) == 0) {
      tested("jal", fmt::format("x{}, 1f", rd));
    } else {
      line(fmt::format("la x{}, 1f - ({}) + {}", base, offset, between(0, 1)));
      tested("jalr", fmt::format("x{}, {}(x{})", rd, offset, base));
    }
    line(fmt::format(".zero {}; 1:", 4 * between(1, 40)));
  }

  void system(int rd, int rs1) {
    if (random_.below(3) == 0) {
      tested(pick(kSystemOps), "");
      record(29);
      return;
    }
    const std::string_view op = pick(kCsrOps);
    tested(op, fmt::format("x{}, mscratch, {}{}", rd, op.ends_with('i') ? "" : "x", rs1));
  }

  Random random_;
  RandomProgram program_;
};

}  // namespace

RandomProgram random_program(uint64_t seed, int steps) { return Generator(seed).generate(steps); }

}  // namespace opstamp::sim
