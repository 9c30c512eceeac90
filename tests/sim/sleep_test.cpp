#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <tuple>

#include "sim/random.hpp"
#include "sim/tile.hpp"
#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

std::string with_events(std::string_view source) {
  return fmt::format("li t0, 0x800; csrw mie, t0; {}", source);
}

TEST(Sleep, TimerCountsDownAndEndsWfi) {
  const Bench bench(on_brisc(with_events(
      "li a0, 1000; set: sw a0, REG(TIMER); left: lw a0, REG(TIMER); sleep: wfi; pending: csrr a0, mip")));
  bench.device->wait(2000);
  EXPECT_EQ(bench.at("left").value, 1000);
  EXPECT_EQ(bench.at("sleep").cycle - bench.at("set").cycle, 1002);
  EXPECT_EQ(bench.at("pending").value, 0x800);
}

TEST(Sleep, CancelledTimerNeverFires) {
  const Bench bench(on_brisc(with_events("li a0, 20; sw a0, REG(TIMER); sw zero, REG(TIMER); sleep: wfi")));
  bench.device->wait(2000);
  EXPECT_TRUE(bench.all_at("sleep").empty());
}

TEST(Sleep, EventStaysSetUntilItIsCleared) {
  const Bench bench(on_brisc(with_events(
      "li a0, 1; sw a0, REG(WAKE); first: wfi; second: wfi; sw zero, REG(EVENT_CLEAR); third: wfi")));
  bench.device->wait(2000);
  EXPECT_EQ(bench.at("second").cycle - bench.at("first").cycle, 1);
  EXPECT_TRUE(bench.all_at("third").empty());
}

TEST(Sleep, WakeReachesOnlyTheRiscsInItsMask) {
  const Bench bench(with_events(
      "csrr a0, mhartid; bnez a0, sleep; li a0, 0x12; .rept 9; nop; .endr; wake: sw a0, REG(WAKE);"
      "sleep: wfi; csrw mie, zero; wfi"));
  bench.device->wait(200);
  for (const Risc risc : {Risc::kNcrisc, Risc::kTrisc2}) {
    EXPECT_EQ(bench.at("sleep", risc).cycle - bench.at("wake").cycle, 2);
  }
  for (const Risc risc : {Risc::kBrisc, Risc::kTrisc0, Risc::kTrisc1}) {
    EXPECT_TRUE(bench.all_at("sleep", risc).empty());
  }
}

TEST(Sleep, EventDoesNotEndWfiUnlessEnabled) {
  const Bench bench("li a0, 31; sw a0, REG(WAKE); sleep: wfi");
  bench.device->wait(200);
  EXPECT_TRUE(bench.all_at("sleep").empty());
}

TEST(Sleep, HostWriteWakesAllFiveRiscsOfItsTileOnly) {
  const Bench bench(with_events("sleep: wfi; csrw mie, zero; wfi"));
  write_words(*bench.device, kData, {1}, {1, 0});
  bench.device->wait(1000);
  EXPECT_TRUE(bench.all_at("sleep").empty());
  write_words(*bench.device, kData, {1});
  bench.device->wait(110);
  for (const Risc risc : kRiscs) EXPECT_EQ(bench.all_at("sleep", risc).size(), 1);
}

// Evaluating these cycles would take hours.
TEST(Sleep, ClockAndCycleCounterRunOnThroughALongGap) {
  const Bench bench(
      on_brisc(with_events("wfi; low: lw a0, REG(CLOCK_LOW); high: lw a0, REG(CLOCK_HIGH);"
                           "cycles: rdcycleh a0")));
  bench.device->wait(uint64_t{1} << 33);
  bench.device->skip_idle(uint64_t{1} << 40);
  write_words(*bench.device, kData, {1});
  bench.device->wait(200);
  EXPECT_EQ(bench.at("high").value, 258);
  EXPECT_EQ(bench.at("cycles").value, 258);
  EXPECT_EQ(uint64_t{258} << 32 | bench.at("low").value, bench.at("low").clock_read_cycle);
}

TEST(Sleep, SkipIdleStopsForABusyRiscATimerOrAPendingWrite) {
  const Bench bench(on_brisc(with_events("li a0, -1; set: sw a0, REG(TIMER); wfi")));
  Device& device = *bench.device;
  device.skip_idle(1000);
  EXPECT_EQ(device.now_cycles(), bench.start_cycle);
  device.wait(100);
  device.skip_idle(1000);
  EXPECT_EQ(device.now_cycles(), bench.start_cycle + 1100);
  device.skip_idle(uint64_t{1} << 40);
  EXPECT_EQ(device.now_cycles(), bench.at("set").cycle + 0xFFFFFFFF);
  device.wait(100);
  const uint64_t before = device.now_cycles();
  write_words(device, kData, {1});
  device.skip_idle(1000);
  EXPECT_EQ(device.now_cycles(), before);
}

// Each RISC naps for pseudo-random times, and now and then wakes the others.
constexpr std::string_view kNapper = R"(
  csrr s1, mhartid; li s0, DATA; li s2, 1103515245
  1: mul s1, s1, s2; addi s1, s1, 1237; srli a0, s1, 22; sw a0, REG(TIMER); sw s1, 0(s0)
  wfi; sw zero, REG(EVENT_CLEAR)
  lw a0, REG(TIMER); lw a0, REG(CLOCK_LOW); lw a0, REG(CLOCK_HIGH); rdcycle a0; lw a0, 0(s0); lw a0, 4(s0)
  srli a0, s1, 29; bnez a0, 1b; srli a0, s1, 16; sw a0, REG(WAKE); j 1b)";

struct History {
  std::vector<std::tuple<uint32_t, uint32_t, uint64_t, uint64_t>> instructions;
  int stops_while_idle = 0;
};

History nap(const ElfFile& program, bool skip_sleep) {
  Trace trace;
  const auto tile = make_tile({.start_cycle = 0xFFFF0000, .skip_sleep = skip_sleep});
  std::ranges::copy(program.segments.at(0).bytes, tile->l1().begin());
  tile->observe(&trace);
  tile->start();
  History history;
  Random random(7);
  for (int stop = 0; stop < 2000; ++stop) {
    tile->run_until(tile->cycle() + random.below(200));
    history.stops_while_idle += tile->idle_cycles() != 0 ? 1 : 0;
    if (random.below(16) == 0) tile->shift_clock(-5);
    if (random.below(8) != 0) continue;
    tile->l1()[kData - OPSTAMP_L1_BASE + 4] = static_cast<std::byte>(stop);
    tile->signal_write();
  }
  for (const Risc risc : kRiscs) {
    for (const Retired& r : trace.of(risc))
      history.instructions.emplace_back(r.pc, r.value, r.cycle, r.clock_read_cycle);
  }
  return history;
}

TEST(Sleep, SkippingASleepingTileEqualsEvaluatingIt) {
  const ElfFile program = assemble(with_events(kNapper));
  const History skipped = nap(program, true);
  const History evaluated = nap(program, false);
  EXPECT_GT(skipped.stops_while_idle, 500);
  EXPECT_GT(skipped.instructions.size(), 20000);
  EXPECT_EQ(skipped.instructions, evaluated.instructions);
}

}  // namespace
}  // namespace opstamp::sim
