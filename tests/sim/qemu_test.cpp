#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <set>

#include "host/base/files.hpp"
#include "tests/sim/random_program.hpp"
#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

constexpr uint64_t kPrograms = 16;
constexpr int kSteps = 2000;

// Saves the signature to a file and exits, by the semihosting calls open (1), write (5) and exit (0x18).
constexpr std::string_view kQemuEnding = R"(
  .macro host number; li a0, \number; .balign 16; slli zero, zero, 31; ebreak; srai zero, zero, 7; .endm
  finish: la a1, open; host 1
  la a1, write; sw a0, 0(a1); host 5
  li a1, 0x20026; host 0x18
  open: .word path, 5, path_end - path
  write: .word 0, signature, {}
  path: .ascii "{}"
  path_end: .byte 0)";

// QEMU's empty machine has RAM from address 0, so the program lies where L1 does.
std::vector<uint32_t> signature_on_qemu(const RandomProgram& program) {
  const TemporaryFolder folder;
  const size_t bytes = 4 * program.signature_words;
  assemble_to(folder / "program.elf",
              program.source + fmt::format(kQemuEnding, bytes, (folder / "signature").string()));
  run_command(
      fmt::format("timeout 60 qemu-system-riscv32 -M none -cpu rv32 -m 272M -nodefaults -display none "
                  "-semihosting -device 'loader,cpu-num=0,file={}'",
                  (folder / "program.elf").string()));
  const std::string file = read_file(folder / "signature", bytes);
  std::vector<uint32_t> words(file.size() / 4);
  std::memcpy(words.data(), file.data(), 4 * words.size());
  return words;
}

// ecall and ebreak never retire. For them, the handler's first instruction reads their address from mepc.
void note_coverage(const RandomProgram& program, const Bench& bench, std::map<std::string, int>& runs) {
  const uint32_t handler = address_of(bench.program, "handler");
  std::set<uint64_t> reached;
  for (const Retired& instruction : bench.trace.of(Risc::kBrisc)) {
    reached.insert(instruction.pc == handler ? instruction.value : instruction.pc);
  }
  constexpr std::string_view kPrefix = "tested_";
  for (const ElfSymbol& symbol : bench.program.symbols) {
    if (symbol.name.starts_with(kPrefix) && reached.contains(symbol.address)) {
      ++runs[program.mnemonics.at(std::stoul(symbol.name.substr(kPrefix.size())))];
    }
  }
}

TEST(Qemu, AgreesOnRandomProgramsThatRunEveryInstruction) {
  std::map<std::string, int> runs;
  for (uint64_t seed = 1; seed <= kPrograms; ++seed) {
    const RandomProgram program = random_program(seed, kSteps);
    const std::vector<uint32_t> expected = signature_on_qemu(program);
    ASSERT_EQ(expected.size(), program.signature_words);

    const Bench bench(program.source + "finish: wfi");
    bench.device->wait(100 * kSteps);
    const std::vector<uint32_t> actual =
        read_words(*bench.device, address_of(bench.program, "signature"), expected.size());
    for (size_t i = 0; i < expected.size(); ++i)
      ASSERT_EQ(actual[i], expected[i]) << "seed " << seed << ", word " << i;
    note_coverage(program, bench, runs);
  }
  for (const char* mnemonic :
       {"lui",   "auipc",  "jal",    "jalr",   "beq",    "bne",  "blt",  "bge",   "bltu",  "bgeu",
        "lb",    "lh",     "lw",     "lbu",    "lhu",    "sb",   "sh",   "sw",    "addi",  "slti",
        "sltiu", "xori",   "ori",    "andi",   "slli",   "srli", "srai", "add",   "sub",   "sll",
        "slt",   "sltu",   "xor",    "srl",    "sra",    "or",   "and",  "fence", "ecall", "ebreak",
        "mul",   "mulh",   "mulhsu", "mulhu",  "div",    "divu", "rem",  "remu",  "csrrw", "csrrs",
        "csrrc", "csrrwi", "csrrsi", "csrrci", "fence.i"}) {
    EXPECT_GE(runs[mnemonic], 100) << mnemonic;
  }
}

}  // namespace
}  // namespace opstamp::sim
