#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ostream>

#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

struct TrapCase {
  const char* name;
  const char* code;  // the instruction at `bad` traps
  uint32_t cause;
  uint32_t value;
};

std::ostream& operator<<(std::ostream& out, const TrapCase& trap) { return out << trap.name; }

constexpr std::array kTrapCases{
    TrapCase{"ZeroWord", "bad: .word 0", 2, 0},
    TrapCase{"Atomic", "bad: .word 0x0005202F", 2, 0x0005202F},
    TrapCase{"WideShift", "bad: .word 0x02051513", 2, 0x02051513},
    TrapCase{"WideLoad", "bad: .word 0x00153503", 2, 0x00153503},
    TrapCase{"UnknownCsr", "bad: csrr a0, satp", 2, 0x18002573},
    TrapCase{"ReadOnlyCsr", "bad: csrw cycle, a0", 2, 0xC0051073},
    TrapCase{"Ebreak", "bad: ebreak", 3, 0},
    TrapCase{"Ecall", "bad: ecall", 11, 0},
    TrapCase{"MisalignedJump", "li a0, DATA + 2; bad: jr a0", 0, 0x10004002},
    TrapCase{"MisalignedLoad", "li a0, DATA; bad: lw a0, 2(a0)", 4, 0x10004002},
    TrapCase{"MisalignedStore", "li a0, DATA; bad: sh a0, 1(a0)", 6, 0x10004001},
    TrapCase{"NullLoad", "bad: lw a0, 0(zero)", 5, 0},
    TrapCase{"NullStore", "bad: sw a0, 4(zero)", 7, 4},
    TrapCase{"NullCall", "jr zero; .set bad, 0", 1, 0},
    TrapCase{"FetchFromLocalRam", "li a0, 0xFFB00000; jr a0; .set bad, 0xFFB00000", 1, 0xFFB00000},
    TrapCase{"PastL1", "li a0, 0x1016E000; lw a1, -4(a0); bad: lw a1, 0(a0)", 5, 0x1016E000},
    TrapCase{"StackOverflow", "li sp, 0xFFB00000; sw a0, 0(sp); bad: sw a0, -4(sp)", 7, 0xFFAFFFFC},
    TrapCase{"PastLocalRam", "li a0, 0xFFB08000; lw a1, -4(a0); bad: lw a1, 0(a0)", 5, 0xFFB08000},
    TrapCase{"WindowPastL1",
             "li a0, 0x16E000; sw a0, REG(KERNEL_OFFSET); li a0, 0x20000000; bad: lw a0, 0(a0)", 5,
             0x20000000},
    TrapCase{"PartOfARegister", "bad: lb a0, REG(CLOCK_LOW)", 5, 0xFFFFF800},
    TrapCase{"ReadOnlyRegister", "bad: sw a0, REG(CLOCK_LOW)", 7, 0xFFFFF800},
    TrapCase{"UnknownRegister", "bad: lw a0, -4(zero)", 5, 0xFFFFFFFC},
};

class UnhandledTrap : public ::testing::TestWithParam<TrapCase> {};

TEST_P(UnhandledTrap, HaltsThatRiscAndIsReported) {
  const Bench bench(on_brisc(GetParam().code));
  EXPECT_FALSE(bench.device->trapped());
  bench.device->wait(100);
  EXPECT_TRUE(bench.device->trapped());
  const std::vector<HaltedRisc> halted = bench.device->halt();
  ASSERT_TRUE(halted.at(0).trap.has_value());
  EXPECT_EQ(halted[0].trap->cause, GetParam().cause);
  EXPECT_EQ(halted[0].trap->value, GetParam().value);
  EXPECT_EQ(halted[0].pc, address_of(bench.program, "bad"));
  EXPECT_TRUE(bench.all_at("bad").empty());
  EXPECT_FALSE(halted.at(1).trap.has_value());
}

INSTANTIATE_TEST_SUITE_P(Trap, UnhandledTrap, ::testing::ValuesIn(kTrapCases),
                         ::testing::PrintToStringParamName());

TEST(Trap, HandlerSeesTheCauseAndReturnsWithMret) {
  const Bench bench(on_brisc(R"(
    la a0, handler; csrw mtvec, a0; csrsi mstatus, 8; li a1, 77
    bad: lw a1, 16(zero)
    kept: mv a1, a1; restored: csrr a0, mstatus; j end
    handler: csrr a0, mcause; value: csrr a0, mtval; status: csrr a0, mstatus
    where: csrr a0, mepc; addi a0, a0, 4; csrw mepc, a0; mret)"));
  bench.device->wait(100);
  EXPECT_FALSE(bench.device->trapped());
  EXPECT_EQ(bench.at("handler").value, 5);
  EXPECT_EQ(bench.at("value").value, 16);
  EXPECT_EQ(bench.at("status").value, 0x1880);
  EXPECT_EQ(bench.at("where").value, address_of(bench.program, "bad"));
  EXPECT_EQ(bench.at("kept").value, 77);
  EXPECT_EQ(bench.at("restored").value, 0x1888);
}

TEST(Trap, InterruptIsTakenAfterTheWfiThatItEnds) {
  const Bench bench(on_brisc(R"(
    la a0, handler; csrw mtvec, a0; li a0, 0x800; csrw mie, a0; csrsi mstatus, 8
    li a0, 50; sw a0, REG(TIMER); wfi
    next: j end
    handler: csrr a0, mcause; where: csrr a0, mepc; sw zero, REG(EVENT_CLEAR); mret)"));
  bench.device->wait(200);
  EXPECT_EQ(bench.at("handler").value, 0x8000000B);
  EXPECT_EQ(bench.at("where").value, address_of(bench.program, "next"));
  EXPECT_EQ(bench.all_at("next").size(), 1);
}

}  // namespace
}  // namespace opstamp::sim
