#include "sim/exec.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "host/base/error.hpp"
#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using End = ExecResult::End;

ElfFile bare(std::string_view source, const BuildOptions& options = {.address = 0x80000000}) {
  return assemble(fmt::format("{}\n.data; .balign 8; tohost: .word 0, 0", source), options);
}

TEST(Exec, EndsOnANonZeroWriteToTohostAtAnyLinkAddress) {
  for (const uint32_t address : {0x0U, 0x80000000U, 0xFFFF0000U}) {
    const ExecResult result = exec(bare("la s0, tohost; sw zero, 0(s0); lw a0, 4(s0); addi a0, a0, 43; sw "
                                        "a0, 4(s0); sw a0, 0(s0); ebreak",
                                        {.address = address}),
                                   {});
    EXPECT_EQ(result.end, End::kToHost);
    EXPECT_EQ(result.tohost, 43);
    EXPECT_EQ(result.pc, address + 24);
    EXPECT_EQ(result.instructions, 7);
    EXPECT_EQ(result.cycles, 8);
  }
}

TEST(Exec, EndsOnATrapWithoutAHandler) {
  const ExecResult result = exec(bare("nop; lw a0, 2(zero)"), {});
  EXPECT_EQ(result.end, End::kTrap);
  EXPECT_EQ(result.pc, 0x80000004);
  EXPECT_EQ(result.trap.cause, 4);
  EXPECT_EQ(result.trap.value, 2);
  EXPECT_EQ(result.instructions, 1);
}

TEST(Exec, TimesOutInALoop) {
  const ExecResult result = exec(bare("nop; j ."), {.max_cycles = 1000});
  EXPECT_EQ(result.end, End::kTimeout);
  EXPECT_EQ(result.pc, 0x80000004);
  EXPECT_EQ(result.cycles, 1000);
  EXPECT_EQ(result.instructions, 1000);
}

TEST(Exec, TimesOutAtOnceInWfi) {
  const ExecResult result = exec(bare("wfi"), {.max_cycles = uint64_t{1} << 40});
  EXPECT_EQ(result.end, End::kTimeout);
  EXPECT_EQ(result.pc, 0x80000000);
  EXPECT_EQ(result.cycles, uint64_t{1} << 40);
}

// As riscv-tests do: skip absent CSRs through mtvec, enter the test by mret, and report by ecall.
TEST(Exec, RunsAProgramThatProbesCsrsAndReportsFromItsTrapHandler) {
  const ExecResult result = exec(bare(R"(
    la t0, 1f; csrw mtvec, t0; csrwi satp, 0
    1: la t0, 2f; csrw mtvec, t0; csrwi pmpcfg0, 31
    2: la t0, handler; csrw mtvec, t0; csrwi mstatus, 0; la t0, test; csrw mepc, t0; mret
    handler: csrr a0, mcause; sw a0, tohost, t0
    test: fence.i; ecall)"),
                                 {});
  EXPECT_EQ(result.end, End::kToHost);
  EXPECT_EQ(result.tohost, 11);
}

TEST(Exec, StopsAProgramThatWouldFillTheHostsMemory) {
  const ElfFile program = bare("li a1, 0x10000; 1: sw a1, 0(a0); add a0, a0, a1; j 1b");
  EXPECT_THAT([&] { exec(program, {}); }, ThrowsMessage<Error>(HasSubstr("more than 256 MiB")));
}

TEST(Exec, SaysWhyItCannotRunAProgram) {
  EXPECT_THAT([] { exec(bare("nop", {.flags = "-march=rv64im -mabi=lp64"}), {}); },
              ThrowsMessage<Error>(HasSubstr("is 64-bit")));
  EXPECT_THAT([] { exec(bare("nop", {.flags = "-march=rv32imc -mabi=ilp32"}), {}); },
              ThrowsMessage<Error>(HasSubstr("uses compressed instructions")));
  EXPECT_THAT([] { exec(assemble("nop"), {}); }, ThrowsMessage<Error>(HasSubstr("no symbol \"tohost\"")));
  EXPECT_THAT([] { exec(assemble(".byte 0; tohost: .word 0"), {}); },
              ThrowsMessage<Error>(HasSubstr("align it to 4 bytes")));
}

}  // namespace
}  // namespace opstamp::sim
