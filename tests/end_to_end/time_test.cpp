// A time is exact, or a finding says that it is not.
#include "tests/end_to_end/project.hpp"
#include "tests/support/decoded.hpp"

namespace opstamp::test {
namespace {

constexpr int64_t kWrap = int64_t{1} << 32;
constexpr const char* kPatience = "100000000000";

using Time = Project;

TEST_F(Time, AWrapAtEveryCycleOfALaunchWithEveryMarkerAndPageTurnsIsExact) {
  // The limit is lowered so that a page turns in each kind of marker, within a short launch.
  const auto every_kind = build(R"(void turn() { opstamp_set_cursor(opstamp_cursor(), opstamp_cursor()); }
void kernel_main() {
  turn(); OPSTAMP_ZONE("zone");
  { OPSTAMP_SUM_ZONE("sum"); OPSTAMP_EVENT("event"); OPSTAMP_DATA("data", 1); }
  turn();
})");
  const Firmware firmware = Firmware::read(sdk_.firmware(true));
  const auto stamps_from = [&](uint64_t start_cycle) {
    std::string capture;
    std::vector<std::unique_ptr<Device>> devices;
    devices.push_back(sim::make_device({.chip = {.grid_x = 1, .grid_y = 1}, .start_cycle = start_cycle}));
    Session(std::move(devices), firmware, {.audit = true}, [&] {
      return [&](std::string_view bytes) { capture += bytes; };
    }).launch({"wrap", OpId{1}, {}, {every_kind}});
    Decoded decoded(capture);
    EXPECT_THAT(decoded.findings_but(), IsEmpty());
    for (Seen& seen : decoded.seen) seen.cycle -= start_cycle;
    return decoded.seen;
  };
  const std::vector<Seen> expected = stamps_from(0);
  ASSERT_THAT(expected, SizeIs(17));
  const auto [first, last] = std::ranges::minmax(expected, {}, &Seen::cycle);
  for (uint64_t wrap_at = first.cycle - 16; wrap_at <= last.cycle + 16; ++wrap_at) {
    // A multiple of 2^32 is a wrap of an end's 31 bits too; odd multiples of 2^31 are only that.
    for (const uint64_t wrap : {3 * kWrap, wrap_at % 8 == 0 ? kWrap / 2 : 0}) {
      if (wrap == 0) continue;
      ASSERT_EQ(stamps_from(wrap - wrap_at), expected) << wrap_at;
    }
  }
}

TEST_F(Time, AClockThatStartsJustBelowAWrapLeavesDurationsUnchanged) {
  kernel(kStepsKernel);
  for (const char* profiler : {"", "on_full = 'overwrite'\ndrain = 'end'"}) {
    const Result plain = run(one_launch("500", profiler), {}, "plain");
    const Result wrapped =
        run(one_launch("500", profiler), {"--audit", "--start-cycle", std::to_string(kWrap - 15000)});
    ASSERT_STATUS(wrapped, 0);
    const Row op = wrapped.ops().only();
    ASSERT_LT(op.number("DEVICE FW START CYCLE"), kWrap);
    ASSERT_GT(op.number("DEVICE FW END CYCLE"), kWrap);
    EXPECT_EQ(wrapped.zones(), plain.zones());
    EXPECT_EQ(op.at(kKernelNs), plain.ops().only().at(kKernelNs));
  }
}

TEST_F(Time, SleepingAcrossSeveralWrapsIsExact) {
  kernel(R"(void kernel_main() {
  OPSTAMP_ZONE("long");
  opstamp::sleep(10'000'000'000);
  for (int i = 0; i < 500; ++i) OPSTAMP_EVENT("after");
})");
  for (const char* profiler : {"", "on_full = 'overwrite'\ndrain = 'end'"}) {
    const Result result =
        run(one_launch("", profiler) + "repeat = 2", {"--audit", "--max-cycles", kPatience});
    ASSERT_STATUS(result, 0);
    EXPECT_THAT(durations(brisc_log(result), "long"),
                AllOf(SizeIs(2), Each(AllOf(testing::Gt(10'000'000'000), testing::Lt(10'000'030'000)))));
    EXPECT_LT(result.ops().at(1).number("OP TO OP LATENCY [ns]"), 2000);
  }
}

TEST_F(Time, IdlingAcrossAWrapBetweenLaunchesIsExact) {
  const auto steps = build(kStepsKernel);
  {
    const auto live = session({.audit = true});
    live->launch({"before", OpId{1}, {}, {steps}, {5}});
    live->synchronise();
    live->device(0).wait(2 * kWrap + 5);
    live->launch({"after", OpId{2}, {}, {steps}, {5}});
  }
  const DecodedFolder result = decode_to_folder(folder_ / "out", folder_ / "out");
  EXPECT_THAT(result.profile.findings.all(), IsEmpty());
  EXPECT_EQ(length_of(result.rows[1].kernel), length_of(result.rows[0].kernel));
  // A launch onto an idle device takes a few thousand cycles.
  EXPECT_THAT(result.rows[1].op_to_op.value() - 2 * kWrap, AllOf(testing::Gt(0), testing::Lt(4000)));
}

TEST_F(Time, AnUnannouncedSilenceLongerThanTheLowClockIsFlagged) {
  kernel(R"(void kernel_main() {
  OPSTAMP_ZONE("silent");
  OPSTAMP_SUM_ZONE("summed");
  for (int i = 0; i < 5; ++i) {
    OPSTAMP_REGISTER(TIMER) = 1 << 30;
    while (opstamp_port_prepare_wait(), OPSTAMP_REGISTER(TIMER) != 0) opstamp_port_wait();
  }
})");
  const Result result = run(one_launch(""), {"--max-cycles", kPatience});
  ASSERT_STATUS(result, 1);
  EXPECT_EQ(result.findings().only().at("kind"), "ambiguous_time");
  for (const char* name : {"silent", "summed"}) {
    EXPECT_THAT(result.log().where({{"zone name", name}}).column("meta data"),
                AllOf(Not(IsEmpty()), Each(HasSubstr("ambiguous_time"))));
    EXPECT_THAT(result.zones().where({{"ZONE", name}}), IsEmpty());
  }
  const Row op = result.ops().only();
  EXPECT_EQ(op.at("FINDINGS"), "ambiguous_time");
  EXPECT_NEAR(op.number(kKernelNs), 1.25 * kWrap, 1000);
}

TEST_F(Time, AStaleMarkerIsFlaggedAndLeftOutOfTheSpan) {
  kernel(R"(void kernel_main() {
  OPSTAMP_ZONE("sound");
  OPSTAMP_ZONE("stale");
  if (opstamp::op_id() == 2) opstamp_cursor()[-1] -= 3000;
})");
  const Result result = run(one_launch("") + "repeat = 3");
  ASSERT_STATUS(result, 1);
  EXPECT_EQ(result.findings().only({{"op_id", "2"}, {"risc", "BRISC"}}).at("kind"), "clock_anomaly");
  EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("", "clock_anomaly", ""));
  EXPECT_NEAR(result.ops()[1].number(kKernelNs), result.ops()[0].number(kKernelNs), 50);
  EXPECT_THAT(result.zones().where({{"GLOBAL CALL COUNT", "2"}, {"RISC", "BRISC"}}).column("ZONE"),
              ElementsAre("BRISC-FW", "BRISC-KERNEL", "sound"));
}

TEST_F(Time, ATileWhoseClockJumpsIsFlaggedAndLeftOutOfTheSpan) {
  kernel(kStepsKernel);
  const Result result = run("[[step]]\nop = 'steps'\nbrisc = 'k.cpp'\nargs = [10]\nrepeat = 2",
                            {"--inject", "clock-jump@2", "--dispatch", "slow"});
  ASSERT_STATUS(result, 1);
  EXPECT_THAT(result.findings().where({{"kind", "clock_anomaly"}, {"core", "[0,0]"}, {"op_id", "2"}}),
              SizeIs(5));
  EXPECT_THAT(result.findings(), SizeIs(5));
  EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("", "clock_anomaly"));
  EXPECT_NEAR(result.ops()[1].number(kKernelNs), result.ops()[0].number(kKernelNs), 10);
}

TEST_F(Time, AClockThatJumpsEitherWayInMidLaunchIsFlagged) {
  const auto steps = build(kStepsKernel);
  for (const int64_t jump : {int64_t{-3000}, int64_t{-100}, int64_t{50'000}, kWrap}) {
    std::unique_ptr<Session> live;
    int polls = 0;
    const auto on_poll = [&](uint64_t /*cycle*/) {
      if (++polls == 10) live->device(0).shift_clock({0, 0}, jump);
    };
    live = session({.dispatch = {.on_poll = on_poll}});
    live->launch({"steps", OpId{1}, {}, {steps}, {300}});
    live->finish();
    const DecodedFolder result = decode_to_folder(folder_ / "out", folder_ / "out");
    EXPECT_THAT(result.rows.at(0).findings, HasSubstr("clock_anomaly")) << jump;
    EXPECT_FALSE(result.rows.at(0).kernel.begin_cycle) << jump;
  }
}

TEST_F(Time, TheProfilersFlushIsShownApartFromTheGapBetweenOps) {
  kernel(kStepsKernel);
  const auto second_op = [&](const char* args) {
    return run(one_launch(args, "buffer_bytes = 65536\non_full = 'drop'\ndrain = 'end'") + "repeat = 2")
        .ops()
        .at(1);
  };
  const Row light = second_op("1");
  const Row heavy = second_op("2000");
  // 56,000 bytes at 32 a cycle.
  EXPECT_NEAR(heavy.number("PROFILER FLUSH [ns]") - light.number("PROFILER FLUSH [ns]"), 1750, 100);
  EXPECT_NEAR(heavy.number("OP TO OP LATENCY LESS FLUSH [ns]"),
              light.number("OP TO OP LATENCY LESS FLUSH [ns]"), 220);
  EXPECT_EQ(heavy.number("OP TO OP LATENCY [ns]"),
            heavy.number("PROFILER FLUSH [ns]") + heavy.number("OP TO OP LATENCY LESS FLUSH [ns]"));
}

TEST_F(Time, TheFlushIsCountedWhenTheDrainIsBehindAtALaunchsEnd) {
  kernel(R"(void kernel_main() { for (int i = 0; i < 1500; ++i) { OPSTAMP_ZONE("empty"); } })");
  const Result result = run(R"(device.grid = [4, 4]
profiler.buffer_bytes = 8192
[[step]]
op = "a"
repeat = 2
brisc = "k.cpp"
ncrisc = "k.cpp"
trisc0 = "k.cpp"
trisc1 = "k.cpp"
trisc2 = "k.cpp")",
                            {"--dispatch", "slow"});
  const Row second = result.ops().at(1);
  EXPECT_GT(second.number("PROFILER FLUSH [ns]"), 8000);
  EXPECT_LT(second.number("OP TO OP LATENCY LESS FLUSH [ns]"), 2500);
}

}  // namespace
}  // namespace opstamp::test
