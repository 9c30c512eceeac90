#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

using ::testing::ElementsAre;

TEST(Memory, L1StartsStaleBySeedAndCore) {
  const std::vector<uint32_t> stale = read_words(*make_device({.seed = 1}), kData, 2);
  EXPECT_THAT(stale, ElementsAre(2572664214, 2232905454));
  EXPECT_NE(read_words(*make_device({.seed = 2}), kData, 2), stale);
  EXPECT_NE(read_words(*make_device({.seed = 1}), kData, 2, {1, 0}), stale);
  EXPECT_THAT(read_words(*make_device({}), OPSTAMP_L1_BASE, OPSTAMP_L1_BYTES / 4),
              ::testing::Not(::testing::Contains(0)));
}

TEST(Memory, LocalRamStartsStaleAndIsPrivate) {
  const Bench bench(
      "li sp, OPSTAMP_LOCAL_BASE; stale: lw a0, 0(sp); lw a0, REG(RISC_INDEX); sw a0, 0(sp);"
      "own: lw a0, 0(sp); wfi");
  bench.device->wait(100);
  for (const Risc risc : kRiscs) {
    EXPECT_NE(bench.at("stale", risc).value, 0);
    EXPECT_EQ(bench.at("own", risc).value, index_of(risc));
  }
}

TEST(Memory, LoadsSeeEarlierNarrowStores) {
  for (const uint32_t base : {kData, uint32_t{OPSTAMP_LOCAL_BASE}}) {
    const Bench bench(on_brisc(fmt::format(R"(
      li s0, {}; li a0, 0x11223344; li a1, 0x1288; sw a0, 0(s0); byte: sb a1, 1(s0); sh a1, 2(s0)
      word: lw a0, 0(s0); signed: lb a0, 1(s0); half: lhu a0, 0(s0))",
                                           base)));
    bench.device->wait(100);
    EXPECT_EQ(bench.at("byte").value, 0x88);
    EXPECT_EQ(bench.at("word").value, 0x12888844);
    EXPECT_EQ(bench.at("signed").value, 0xFFFFFF88);
    EXPECT_EQ(bench.at("half").value, 0x8844);
  }
}

TEST(Memory, StoresOfOneRiscReachTheOthersInOrder) {
  const Bench bench(R"(
    li s0, DATA; csrr a0, mhartid; bnez a0, reader
    sw zero, 0(s0); sw zero, 64(s0); fence; li a1, 30; sw a1, REG(WAKE)
    1: addi a0, a0, 1; sw a0, 0(s0); sw a0, 64(s0); j 1b
    reader: li a0, 0x800; csrw mie, a0; wfi
    flag: lw a1, 64(s0); data: lw a2, 0(s0); bgeu a2, a1, flag; ebreak)");
  bench.device->wait(10000);
  EXPECT_FALSE(bench.device->trapped());
  EXPECT_GT(bench.all_at("flag", Risc::kTrisc2).back().value, 500);
}

TEST(Memory, KernelWindowIsShiftedByEachRiscsOffset) {
  const Bench bench(R"(
    lw a0, REG(RISC_INDEX); slli a0, a0, 5; addi a0, a0, 0x100; sw a0, REG(KERNEL_OFFSET)
    li s0, OPSTAMP_KERNEL_BASE; jalr s0; result: mv a0, a0; wfi
    .org 0x100
    .irp n, 1, 2, 3, 4, 5
    lw a0, 16(s0); addi a0, a0, \n; sw a0, 20(s0); ret; .word \n * 100, 0, 0, 0
    .endr)");
  bench.device->wait(200);
  for (const Risc risc : kRiscs) {
    const uint32_t expected = 101 * (index_of(risc) + 1);
    EXPECT_EQ(bench.at("result", risc).value, expected);
    EXPECT_THAT(read_words(*bench.device, OPSTAMP_L1_BASE + 0x114 + 32 * index_of(risc), 1),
                ElementsAre(expected));
  }
}

TEST(Registers, EachTileOfTheLargestGridKnowsItsPlace) {
  const ElfFile program = assemble(on_brisc("lw a0, REG(CORE_XY); li s0, DATA; sw a0, 0(s0)"));
  const auto device = make_device({.chip = {.grid_x = 8, .grid_y = 8}});
  for (uint16_t i = 0; i < 64; ++i) boot(*device, program, {uint16_t(i % 8), uint16_t(i / 8)});
  EXPECT_THAT(read_words(*device, kData, 1, {0, 0}), ElementsAre(0));
  EXPECT_THAT(read_words(*device, kData, 1, {3, 5}), ElementsAre(0x503));
  EXPECT_THAT(read_words(*device, kData, 1, {7, 7}), ElementsAre(0x707));
  EXPECT_EQ(device->halt().size(), 320);
}

TEST(Clock, LoadReturnsTheHarnessCycleOfItsSampleAcrossTheWrap) {
  const Bench bench("low: lw a0, REG(CLOCK_LOW); j low", {.start_cycle = 0x5FFFFFC00});
  bench.device->wait(2000);
  for (const Risc risc : kRiscs) {
    const std::vector<Retired> reads = bench.all_at("low", risc);
    ASSERT_EQ(reads.size(), 250);
    EXPECT_EQ(reads.front().clock_read_cycle, bench.start_cycle);
    EXPECT_GT(reads.back().clock_read_cycle, 0x600000000);
    for (const Retired& read : reads) {
      EXPECT_EQ(read.value, static_cast<uint32_t>(read.clock_read_cycle));
      EXPECT_EQ(read.cycle, read.clock_read_cycle + 6);
    }
  }
}

TEST(Clock, LatchKeepsTheHighHalfUntilAnyRiscReadsTheLowHalf) {
  const Bench bench(R"(
    li a0, 0x800; csrw mie, a0; csrr a0, mhartid; bnez a0, other
    lw a0, REG(CLOCK_LOW); li a0, 2000; sw a0, REG(TIMER); wfi
    live: lw a0, REG(CLOCK_HIGH); kept: lw a0, REG(CLOCK_HIGH_LATCH)
    li a0, 2; sw a0, REG(WAKE); .rept 10; nop; .endr; shared: lw a0, REG(CLOCK_HIGH_LATCH); j end
    other: wfi; lw a0, REG(CLOCK_LOW)
    end: csrw mie, zero; wfi)",
                    {.start_cycle = 0x5FFFFFC00});
  bench.device->wait(3000);
  EXPECT_EQ(bench.at("live").value, 6);
  EXPECT_EQ(bench.at("kept").value, 5);
  EXPECT_EQ(bench.at("shared").value, 6);
}

TEST(Clock, ShiftMovesOneTilesClockAndNotTheHarnessCount) {
  const Bench bench(on_brisc("low: lw a0, REG(CLOCK_LOW); j low"), {.start_cycle = 10000});
  const auto skew = [&] {
    bench.device->wait(50);
    const Retired read = bench.all_at("low").back();
    return read.value - static_cast<int64_t>(read.clock_read_cycle);
  };
  EXPECT_TRUE(bench.device->shift_clock({1, 1}, 999));
  EXPECT_EQ(skew(), 0);
  bench.device->shift_clock(kOrigin, 500);
  EXPECT_EQ(skew(), 500);
  bench.device->shift_clock(kOrigin, -700);
  EXPECT_EQ(skew(), -200);
  EXPECT_EQ(bench.device->now_cycles(), bench.start_cycle + 150);
}

constexpr std::string_view kAppender = R"(
  csrr a0, mhartid; slli a0, a0, 10; li a1, DATA; set_tp: add tp, a0, a1
  loop: sw tp, 0(tp); sw tp, 4(tp); bump: addi tp, tp, 8; call: jal callee; j loop
  callee: divu a2, a0, a0; lw a2, -4(tp); ret)";

// Clears the appender's buffers first, so that a missing or extra store shows.
std::vector<HaltedRisc> halt_after(Device& device, const ElfFile& program, uint64_t cycles) {
  write_words(device, kData, std::vector<uint32_t>(1280));
  boot(device, program);
  device.wait(cycles);
  return device.halt();
}

void expect_precise(Device& device, const ElfFile& program, const HaltedRisc& halted,
                    const std::vector<Retired>& retired, const std::vector<Retired>& unhalted) {
  uint32_t tp = 0;
  uint32_t ra = 0;
  std::vector<uint32_t> stored;
  for (const Retired& instruction : retired) {
    if (instruction.pc == address_of(program, "set_tp") || instruction.pc == address_of(program, "bump")) {
      tp = instruction.value;
    }
    if (instruction.pc == address_of(program, "call")) ra = instruction.value;
    if (instruction.pc - address_of(program, "loop") < 8) stored.push_back(instruction.value);
  }
  stored.resize(256);
  EXPECT_EQ(halted.pc, unhalted.at(retired.size()).pc);
  EXPECT_EQ(halted.tp, tp);
  EXPECT_EQ(halted.ra, ra);
  EXPECT_EQ(read_words(device, kData + 1024 * index_of(halted.risc), 256), stored);
}

TEST(Halt, IsPreciseInEveryCycleOfALoop) {
  const Bench unhalted(kAppender);
  unhalted.device->wait(500);
  for (uint64_t cycles = 1; cycles < 80; ++cycles) {
    SCOPED_TRACE(cycles);
    Trace trace;
    const auto device = make_device({});
    device->observe(&trace);
    const std::vector<HaltedRisc> halted = halt_after(*device, unhalted.program, cycles);
    ASSERT_EQ(halted.size(), 5);
    for (const HaltedRisc& risc : halted) {
      expect_precise(*device, unhalted.program, risc, trace.of(risc.risc), unhalted.trace.of(risc.risc));
    }
  }
}

TEST(Halt, ListsStartedTilesInRowMajorOrderAndIsForGood) {
  const Bench bench("li a0, 0x800; csrw mie, a0; sleep: wfi; j sleep");
  boot(*bench.device, bench.program, {0, 1});
  boot(*bench.device, bench.program, {1, 0});
  read_words(*bench.device, kData, 1, {1, 1});
  const std::vector<HaltedRisc> halted = bench.device->halt();
  ASSERT_EQ(halted.size(), 15);
  EXPECT_EQ(halted[5].core, (CoreCoord{1, 0}));
  EXPECT_EQ(halted[14].core, (CoreCoord{0, 1}));
  EXPECT_EQ(halted[14].risc, Risc::kTrisc2);
  EXPECT_EQ(halted[14].pc, address_of(bench.program, "sleep"));
  bench.device->start(kOrigin);
  write_words(*bench.device, kData, {1});
  bench.device->wait(1000);
  EXPECT_TRUE(bench.all_at("sleep").empty());
}

}  // namespace
}  // namespace opstamp::sim
