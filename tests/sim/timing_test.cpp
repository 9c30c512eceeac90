#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

using ::testing::ElementsAre;

constexpr std::string_view kPointers = "li s0, DATA; li sp, OPSTAMP_LOCAL_BASE";

// The cycles that `code` adds between two other instructions.
uint64_t cost_of(std::string_view code, std::string_view setup = "") {
  const Bench bench(on_brisc(fmt::format("{}; {}; before: nop; {}; after: nop", kPointers, setup, code)));
  bench.device->wait(500);
  return bench.at("after").cycle - bench.at("before").cycle - 1;
}

std::vector<uint64_t> gaps_between(const std::vector<Retired>& instructions) {
  std::vector<uint64_t> gaps;
  for (size_t i = 1; i < instructions.size(); ++i)
    gaps.push_back(instructions[i].cycle - instructions[i - 1].cycle);
  return gaps;
}

TEST(Timing, ArithmeticTakesOneCycleEvenWhenDependent) {
  EXPECT_EQ(cost_of("addi a0, a0, 1; sll a0, a0, a0; lui a1, 1; auipc a2, 0; csrr a3, mscratch"), 5);
}

TEST(Timing, ForwardBranchIsPredictedNotTaken) {
  EXPECT_EQ(cost_of("bnez zero, after"), 1);
  EXPECT_EQ(cost_of("beqz zero, after; nop"), 3);
}

TEST(Timing, BackwardBranchIsPredictedTaken) {
  EXPECT_EQ(cost_of("bnez zero, before"), 3);
  EXPECT_EQ(cost_of("j 2f; 1: j after; 2: beqz zero, 1b"), 3);
}

TEST(Timing, JalTakesOneCycleAndJalrThree) {
  EXPECT_EQ(cost_of("jal after; nop"), 1);
  EXPECT_EQ(cost_of("jalr a0", "la a0, after"), 3);
}

TEST(Timing, MultiplyTakesTwoCycles) { EXPECT_EQ(cost_of("mul a0, a0, a0; mulhu a0, a0, a0"), 4); }

TEST(Timing, DivideTakesSixToThirtyThreeCyclesByTheDividend) {
  EXPECT_EQ(cost_of("div a0, a0, a1", "li a0, 0; li a1, 3"), 6);
  EXPECT_EQ(cost_of("rem a0, a0, a1", "li a0, -31; li a1, 3"), 6);
  EXPECT_EQ(cost_of("div a0, a0, a1", "li a0, 1000; li a1, 3"), 11);
  EXPECT_EQ(cost_of("divu a0, a0, a1", "li a0, -1; li a1, 3"), 33);
}

TEST(Timing, LocalRamLoadTakesTwoCyclesAndStoreOne) {
  EXPECT_EQ(cost_of("lw a0, 0(sp)"), 2);
  EXPECT_EQ(cost_of("sw a0, 0(sp)"), 1);
}

TEST(Timing, RegisterLoadTakesSevenCyclesAndStoreOne) {
  EXPECT_EQ(cost_of("lw a0, REG(CLOCK_LOW)"), 7);
  EXPECT_EQ(cost_of("sw zero, REG(TIMER)"), 1);
}

TEST(Timing, L1LoadTakesEightCycles) { EXPECT_EQ(cost_of("lw a0, 0(s0)"), 8); }

TEST(Timing, FiveL1LoadsAtOnceAreServedOneACycle) {
  const Bench bench("li s0, DATA; before: nop; load: lw a0, 0(s0); wfi");
  bench.device->wait(100);
  std::vector<uint64_t> costs;
  costs.reserve(kRiscs.size());
  for (const Risc risc : kRiscs)
    costs.push_back(bench.at("load", risc).cycle - bench.at("before", risc).cycle);
  EXPECT_THAT(costs, ::testing::UnorderedElementsAre(8, 9, 10, 11, 12));
}

TEST(Timing, FourL1StoresAreQueuedAndTheRestGoOneInFiveCycles) {
  const Bench bench(on_brisc("li s0, DATA; .rept 8; sw zero, 0(s0); .endr"));
  bench.device->wait(100);
  const std::vector<Retired>& trace = bench.trace.of(Risc::kBrisc);
  EXPECT_THAT(gaps_between({trace.end() - 10, trace.end() - 1}), ElementsAre(1, 1, 1, 1, 3, 5, 5, 5));
}

TEST(Timing, FenceWaitsForTheStoreQueue) {
  EXPECT_EQ(cost_of("fence"), 1);
  EXPECT_EQ(cost_of("sw zero, 0(s0); fence"), 7);
  EXPECT_EQ(cost_of(".rept 4; sw zero, 0(s0); .endr; fence"), 22);
}

TEST(Timing, L1LoadWaitsOnlyForAQueuedStoreToItsOwnWord) {
  EXPECT_EQ(cost_of("sw zero, 0(s0); lw a0, 4(s0)"), 9);
  EXPECT_EQ(cost_of("sw zero, 0(s0); lw a0, 0(s0)"), 13);
}

TEST(Counters, InstretCountsInstructionsAndCycleCountsCycles) {
  const Bench bench(on_brisc(R"(
    first: rdinstret a0; cycle0: rdcycle a1; mul a2, a2, a2; lw a2, REG(CLOCK_LOW)
    cycle1: rdcycle a1; second: rdinstret a0)"));
  bench.device->wait(100);
  EXPECT_EQ(bench.at("first").value, 2);
  EXPECT_EQ(bench.at("second").value, 7);
  EXPECT_EQ(bench.at("cycle0").value, 5);
  EXPECT_EQ(bench.at("cycle1").value, 15);
}

TEST(Counters, AreWritableAndCarryIntoTheirHighHalves) {
  const Bench bench(on_brisc(R"(
    li a0, -2; csrwi minstreth, 6; csrw minstret, a0; low: rdinstret a1; nop; high: rdinstreth a1
    csrwi mcycleh, 8; csrw mcycle, a0; cycle_low: rdcycle a1; nop; cycle_high: rdcycleh a1)"));
  bench.device->wait(100);
  EXPECT_EQ(bench.at("low").value, 0xFFFFFFFE);
  EXPECT_EQ(bench.at("high").value, 7);
  EXPECT_EQ(bench.at("cycle_low").value, 0xFFFFFFFE);
  EXPECT_EQ(bench.at("cycle_high").value, 9);
}

}  // namespace
}  // namespace opstamp::sim
