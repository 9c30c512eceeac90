// The op id on every dispatch path: slow, fast, cached and replayed.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

constexpr const char* kGap = "OP TO OP LATENCY [ns]";

class Dispatching : public Project {
 protected:
  void SetUp() override {
    kernel(kStepsKernel);
    kernel("void kernel_main() { OPSTAMP_DATA(\"id\", opstamp::op_id()); opstamp::sleep(opstamp::arg(0)); }",
           "nap.cpp");
  }

  static std::string nap(int x, int cycles, std::string_view more = "") {
    return fmt::format(
        "[[step]]\nop = 'nap'\ncores = [[{0}, 0, {0}, 0]]\nbrisc = 'nap.cpp'\nargs = [{1}]\n{2}\n", x, cycles,
        more);
  }
};

TEST_F(Dispatching, EveryPathGivesTheSameOpsZonesAndResults) {
  kernel(R"(uint32_t page[1024];
void kernel_main() {
  opstamp::read_page(opstamp::Tensor(0), opstamp::core_x(), page);
  opstamp::read_barrier();
  uint32_t sum = 0;
  for (uint32_t row = 0; row < 8; ++row) sum = sum * 31 + page[row * 16];
  OPSTAMP_DATA("checksum", sum);
})",
         "sum.cpp");
  const std::string steps =
      R"({op = "matmul", inputs = ["a", "b"], output = "c"}, {op = "relu", inputs = ["c"], output = "d", repeat = 2},
    {op = "add", inputs = ["d", "c"], output = "e"}, {op = "sum", ncrisc = "sum.cpp", tensors = ["e"]}, {op = "steps", trisc1 = "k.cpp", args = [60], repeat = 2},)";
  const auto outcome = [&](const std::string& before, const std::string& after, Arguments flags) {
    flags.emplace_back("--audit");
    const Result result =
        run("step = [" + before + steps + after +
                "]\ndevice.grid = [2, 1]\n[tensor]\na.shape = [8, 8]\nb.shape = [8, 40]\nc.scheme = 'width'",
            flags);
    EXPECT_EQ(result.status, 0) << result.text;
    // A replay cannot stop to check "e" before a kernel has had it. The checksum covers it.
    EXPECT_THAT(result.text, HasSubstr(before.empty() ? "4 of 4 results match" : "3 of 3 results match"));
    std::multiset<std::string> markers;
    for (const Row& row : result.log()) {
      if (row.at("zone name") == "PROFILER-STALL") continue;
      markers.insert(fmt::format("{} {} {} {} {} {}", row.at("run host ID"), row.at("core_x"), row.at(kRisc),
                                 row.at("zone name"), row.at("type"),
                                 row.at("type") == "TS_DATA" ? row.at("data") : ""));
    }
    const Rows ops = result.ops();
    return std::pair(std::tuple(ops.column("OP CODE"), ops.column("GLOBAL CALL COUNT"),
                                ops.column("PROGRAM HASH"), markers),
                     ops.column("PROGRAM CACHE HIT"));
  };
  const auto slow = outcome("", "", {"--dispatch", "slow"});
  const auto uncached = outcome("", "", {"--no-program-cache"});
  const auto cached = outcome("", "", {});
  ASSERT_GT(std::get<3>(slow.first).size(), 800);
  EXPECT_EQ(uncached, slow);
  EXPECT_EQ(cached.first, slow.first);
  for (const char* mode : {"slow", "fast"}) {
    EXPECT_EQ(
        outcome("{begin_trace = 't'},", "{end_trace = 't'}, {replay = 't'}", {"--dispatch", mode}).first,
        slow.first)
        << mode;
  }
  EXPECT_THAT(slow.second, Each("False"));
  EXPECT_THAT(cached.second, ElementsAre("False", "False", "True", "False", "False", "False", "True"));
  const std::vector<std::string>& hashes = std::get<2>(cached.first);
  EXPECT_EQ(std::set(hashes.begin(), hashes.end()).size(), 5);
}

TEST_F(Dispatching, FastDispatchIsTheDefaultAndHasTheSmallerGap) {
  const auto gaps = [&](const Arguments& flags) {
    return run("[[step]]\nop = 'steps'\nbrisc = 'k.cpp'\nargs = [50]\nrepeat = 21", flags).ops().sum(kGap) /
           20;
  };
  const int64_t slow = gaps({"--dispatch", "slow"});
  const int64_t fast = gaps({});
  fmt::print("figure: gap of {} cycles under slow dispatch, {} under fast\n", slow, fast);
  EXPECT_EQ(fast, gaps({"--dispatch", "fast"}));
  EXPECT_LT(fast, slow * 2 / 3);
}

TEST_F(Dispatching, TheDispatcherFillsATilesRingAheadOfExecution) {
  kernel(R"(#include <opstamp/launch.hpp>
void kernel_main() {
  opstamp::sleep(20000);
  for (const auto& message : opstamp::at<opstamp::Mailbox>(OPSTAMP_MAILBOX_BASE)->launches) OPSTAMP_DATA("slot", message.op_id);
})");
  EXPECT_THAT(run(one_launch("") + "repeat = 10")
                  .log()
                  .where({{"zone name", "slot"}, {"run host ID", "1"}})
                  .column("data"),
              ElementsAre("1", "2", "3", "4", "5", "6", "7", "8"));
}

TEST_F(Dispatching, OpsOnDisjointCoresOverlapUnlessTheyShareATensor) {
  const Rows apart = run(nap(0, 50000) + nap(1, 1000), {"--audit"}).ops();
  EXPECT_THAT(apart.column("FINDINGS"), Each(""));
  EXPECT_LT(apart[1].number("DEVICE FW END CYCLE"), apart[0].number("DEVICE FW END CYCLE"));
  EXPECT_LT(apart[1].number(kGap), -45000);
  const Rows joined =
      run(nap(0, 50000, "tensors = ['t']") + nap(1, 1000, "tensors = ['t']") + "[tensor.t]\nshape = [1]")
          .ops();
  EXPECT_GT(joined[1].number(kGap), 0);
}

TEST_F(Dispatching, TheDispatchersZonesCarryTheOpIdAndAreNoWorker) {
  for (const char* policy : {"", "on_full = 'overwrite'\ndrain = 'end'"}) {
    const Result result = run(
        one_launch("3", fmt::format("dispatcher = true\n{}", policy)) + "id = 40\nrepeat = 12", {"--audit"});
    ASSERT_STATUS(result, 0);
    const Rows zones = result.log().where({{"core_x", "254"}, {"meta data", R"({"op_id":47})"}});
    EXPECT_THAT(zones.column("zone name"), ElementsAre("DISPATCH", "DISPATCH-MESSAGES", "DISPATCH",
                                                       "DISPATCH", "DISPATCH-GO", "DISPATCH"));
    const Row op = result.ops().only({{"GLOBAL CALL COUNT", "47"}});
    EXPECT_EQ(op.number("CORE COUNT"), 1);
    EXPECT_EQ(cli({"decode", result.folder / kDeviceLogName}, "imported").ops().column("CORE COUNT"),
              result.ops().column("CORE COUNT"));
    EXPECT_EQ(op.number("DISPATCH TOTAL CQ CMD OP TIME [ns]"),
              durations(zones, "DISPATCH").at(0) + durations(zones, "DISPATCH").at(1));
    EXPECT_GT(op.number("DEVICE FW START CYCLE"), zones[4].number(kTime));
  }
}

TEST_F(Dispatching, AnUnpatchedCacheEntryIsNamedByItsStaleId) {
  const std::string workload = one_launch("1") + "id = 5\nrepeat = 4";
  const Result result = run(workload, {"--inject", "unpatched-cache@7"});
  ASSERT_STATUS(result, 1);
  EXPECT_THAT(result.findings().where({{"kind", "op_id_mismatch"}, {"expected", "7"}, {"actual", "5"}}),
              SizeIs(5));
  EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("", "", "op_id_mismatch", ""));
  EXPECT_THAT(run(workload, {"--inject", "unpatched-cache@5"}).text, HasSubstr("nothing is cached"));
  EXPECT_EQ(run(workload, {"--inject", "unpatched-cache@7", "--dispatch", "slow"}).status, 2);
}

TEST_F(Dispatching, AFaultInATraceHappensOrIsRefused) {
  const std::string op = "{op = 'nap', brisc = 'nap.cpp', args = [100000]},";
  const std::string recorded = "step = [" + op + "{begin_trace = 't'}," + op + "{end_trace = 't'},";
  const std::string replayed = recorded + "{replay = 't'}]";
  EXPECT_THAT(run(replayed, {"--inject", "unpatched-cache@2"}).findings().column("actual"),
              AllOf(SizeIs(20), Each("1")));
  EXPECT_THAT(
      run(replayed, {"--inject", "double-launch@2", "--max-cycles", "150000"}).ops().column("FINDINGS"),
      ElementsAre("", "duplicate_launch"));
  EXPECT_THAT(run(recorded + "]", {"--inject", "skip-launch@2"}).text, HasSubstr("never launched"));
}

TEST_F(Dispatching, AListInPlaceOfTheCapturesOwnStillNamesAWrongIdOnOneRisc) {
  const Result result = run(one_launch("1") + "repeat = 3", {"--inject", "wrong-risc-id@2"});
  const Result listed = cli({"decode", result.folder, "--expect", result.folder / kOpsName}, "listed");
  EXPECT_EQ(listed.findings().only({{"risc", "NCRISC"}, {"expected", "2"}, {"actual", "1"}}).at("kind"),
            "op_id_mismatch");
  EXPECT_THAT(listed.ops().column("FINDINGS"), ElementsAre("", "op_id_mismatch", ""));
}

TEST_F(Dispatching, ATraceKeepsItsTensorsInAPlanAsInARun) {
  const auto memory_use = [&](const Arguments& flags) {
    const Result result =
        run(R"(step = [{begin_trace = "t"}, {op = "reshard", inputs = ["x"], output = "y"}, {end_trace = "t"},
  {free = ["x"]}, {op = "reshard", inputs = ["y"], output = "z"}, {replay = "t"}]
tensor.x = {shape = [64, 64], memory = "l1"})",
            flags);
    return cli({"graph", result.folder, "memory"}, "").text;
  };
  EXPECT_THAT(memory_use({}), HasSubstr("20,480"));
  EXPECT_EQ(memory_use({"--no-dispatch"}), memory_use({}));
}

TEST_F(Dispatching, ACachedProgramTakesItsNewArguments) {
  const Result result = run(one_launch("2") + "[[step]]\nop = 'one'\nbrisc = 'k.cpp'\nargs = [5]");
  EXPECT_THAT(result.ops().column("PROGRAM CACHE HIT"), ElementsAre("False", "True"));
  EXPECT_THAT(result.ops().column("MARKERS"), ElementsAre("18", "27"));
}

TEST_F(Dispatching, KernelsLargerThanTheCommandQueueAndATensorOverOldKernelsAreRight) {
  write("large.cpp",
        "#include <opstamp/kernel.hpp>\nconst uint32_t table[300000] = {FIRST};\nvoid kernel_main() { "
        "OPSTAMP_DATA(\"first\", table[opstamp::arg(0)]); }");
  const Result result = run(
      R"(step = [{op = "a", brisc = "large.cpp", args = [0], defines = ["FIRST=11"]}, {op = "b", brisc = "large.cpp", args = [0], defines = ["FIRST=22"]},
  {op = "c", brisc = "k.cpp", args = [1]}, {op = "abs", inputs = ["small"], output = "wide"}, {op = "c", brisc = "k.cpp", args = [1]}]
device.grid = [1, 1]
tensor.small.shape = [32, 32]
tensor.wide = {scheme = "nd", shard_shape = [640, 544]})",
      {"--audit"});
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.log().where({{"zone name", "first"}}).column("data"), ElementsAre("11", "22"));
}

TEST_F(Dispatching, ATraceNeverReplayedGivesNothingAndOneReplayedThriceGivesThreeRowsAnOp) {
  for (const char* mode : {"slow", "fast"}) {
    const Result result = run(
        R"(step = [{begin_trace = "unused"}, {op = "never", brisc = "k.cpp", args = [1]}, {end_trace = "unused"},
  {begin_trace = "used"}, {op = "a", brisc = "k.cpp", args = [1]}, {op = "b", trisc0 = "k.cpp", args = [2]}, {end_trace = "used"},
  {replay = "used", repeat = 3}])",
        {"--audit", "--dispatch", mode});
    ASSERT_STATUS(result, 0);
    EXPECT_THAT(result.findings(), IsEmpty());
    const Rows ops = result.ops();
    EXPECT_THAT(ops.column("GLOBAL CALL COUNT"), ElementsAre("2", "3", "2", "3", "2", "3"));
    EXPECT_THAT(ops.column("METAL TRACE ID"), Each("2"));
    EXPECT_THAT(ops.column("METAL TRACE REPLAY SESSION ID"), ElementsAre("1", "1", "2", "2", "3", "3"));
  }
}

TEST_F(Dispatching, EachMarkerHasItsOwnIdAndReplayWhenTracedAndPlainLaunchesAlternateAndARiscLags) {
  kernel(
      "void kernel_main() { if (opstamp::core_x() == 1) opstamp::sleep(9000); OPSTAMP_DATA(\"id\", "
      "opstamp::op_id()); }",
      "lag.cpp");
  const std::string op = "{op = 'op', brisc = 'nap.cpp', trisc2 = 'lag.cpp', args = [0]},";
  const Result result = run("step = [{begin_trace = 't'}," + op + op + "{end_trace = 't'}, {replay = 't'}," +
                                op + "{replay = 't'}," + op + "{replay = 't'}]",
                            {"--audit"});
  ASSERT_STATUS(result, 0);
  for (const char* risc : {"BRISC", "TRISC_2"}) {
    const Rows ids =
        result.log().where({{"zone name", "id"}, {"core_x", "1"}, {"core_y", "1"}, {kRisc, risc}});
    EXPECT_THAT(ids.column("data"), ElementsAre("1", "2", "3", "1", "2", "4", "1", "2"));
    EXPECT_EQ(ids.column("run host ID"), ids.column("data"));
    EXPECT_THAT(ids.column("trace id counter"), ElementsAre("1", "1", "", "2", "2", "", "3", "3"));
  }
}

TEST_F(Dispatching, EachReplayIsValidatedEvenInATraceLongerThanTheDispatchersWindow) {
  const Result result = run(fmt::format("step = [{{begin_trace = 't'}}, {{op = 'op', brisc = 'k.cpp', args = "
                                        "[1], repeat = 400}}, {{end_trace = 't'}}, "
                                        "{{replay = 't', repeat = 2}}]\n{}",
                                        kOneTile),
                            {"--inject", "wrong-risc-id@399", "--audit"});
  ASSERT_STATUS(result, 1);
  EXPECT_EQ(result.verdict().number("launches"), 800);
  EXPECT_THAT(
      result.findings().column("message"),
      ElementsAre(HasSubstr("op 399 \"op\" in replay 1 of trace 1"), HasSubstr("in replay 2 of trace 1")));
}

TEST_F(Dispatching, KeptPlusCountedHoldsWhenLaunchesOfEverySizeRunBackToBack) {
  kernel(R"(void kernel_main() {
  OPSTAMP_ZONE("outer");
  for (uint32_t i = 0; i < (opstamp::op_id() * 37 + opstamp::risc_index() * 91) % 150; ++i) { OPSTAMP_ZONE("inner"); OPSTAMP_DATA("i", i); }
})");
  const auto verdict_under = [&](const char* profiler) {
    const Result result = run(one_launch("", profiler) + "trisc0 = 'k.cpp'\nrepeat = 40", {"--audit"});
    EXPECT_EQ(result.status, 0) << result.text;
    return result.verdict();
  };
  const int64_t issued = verdict_under("buffer_bytes = 65536").number("markers");
  for (const char* policy : {"on_full = 'drop'", "on_full = 'overwrite'"}) {
    const Row verdict =
        verdict_under(fmt::format("{}\nbuffer_bytes = 1024\ndrain_interval_cycles = 2500", policy).c_str());
    EXPECT_GT(verdict.number("markers_lost"), 1000);
    EXPECT_EQ(verdict.number("markers") + verdict.number("markers_lost"), issued);
  }
}

TEST_F(Dispatching, MistakesInTracesAreRefusedWithTheirLines) {
  const std::map<std::string, std::string> complaints{
      {"{replay = 't'}", ":1: \"replay\" in step 1 cannot be \"t\""},
      {"{begin_trace = 't'}", ":1: the trace \"t\" has no end_trace"},
      {"{begin_trace = 't'}, {end_trace = 'u'}", "ends a trace that is not being recorded"},
      {"{begin_trace = 't'}, {signpost = 's'}, {end_trace = 't'}", "holds only launches"},
      {"{begin_trace = 't'}, {op = 'argmax', inputs = ['a'], output = 'b'}, {end_trace = 't'}",
       "cannot have a host op"}};
  for (const auto& [steps, complaint] : complaints)
    EXPECT_THAT(run("step = [" + steps + "]\ntensor.a.shape = [1]").text, HasSubstr(complaint));
}

TEST_F(Dispatching, AHangBlamesItsOwnOpWhileAnotherRunsBesideItAndMoreAreQueued) {
  const Result result =
      run("device.count = 2\n" + nap(0, 9'000'000) + nap(1, 30'000) + nap(1, 30'000) + nap(0, 1),
          {"--max-cycles", "50000", "--audit"});
  ASSERT_STATUS(result, 1);
  EXPECT_THAT(result.ops().where({{"DEVICE ID", "1"}}).column("FINDINGS"),
              ElementsAre("hang open_zone", "", "open_zone truncated"));
  EXPECT_THAT(result.findings().where({{"kind", "hang"}}).column("op_id"), ElementsAre("1", "1"));
}

TEST_F(Dispatching, ClocksThatDifferBy40MicrosecondsAndDriftAreRecoveredWithinTheStatedBound) {
  constexpr std::array kOffsetsNs{0, 40'000, 7'000};
  constexpr std::array kDriftsPpm{0, 200, -350};
  constexpr double kMhz = 1350;
  const std::string workload = fmt::format(
      "[device]\ncount = 3\ngrid = [1, 1]\nclock_mhz = {}\nclock_offset_ns = [{}]\nclock_drift_ppm = "
      "[{}]\n{}",
      kMhz, fmt::join(kOffsetsNs, ","), fmt::join(kDriftsPpm, ","), nap(0, 3'000'000, "repeat = 10"));
  for (const char* mode : {"slow", "fast"}) {
    const Result result = run(workload, {"--dispatch", mode});
    ASSERT_STATUS(result, 0);
    const Rows starts = result.log().where({{"zone name", "BRISC-KERNEL"}, {"type", "ZONE_START"}});
    for (int id = 1; id <= 10; ++id) {
      std::vector<double> true_ns;
      for (const Row& op : result.ops().where({{"GLOBAL CALL COUNT", std::to_string(id)}})) {
        const auto cycle = static_cast<double>(
            starts.only({{"run host ID", std::to_string(id)}, {"PCIe slot", op.at("DEVICE ID")}})
                .number(kTime));
        const size_t device = true_ns.size();
        true_ns.push_back((cycle * 1000 / kMhz - kOffsetsNs.at(device)) / (1 + kDriftsPpm.at(device) / 1e6));
        EXPECT_NEAR(op.number("TIMELINE START [ns]"), true_ns.back(), op.number("TIMELINE START ERROR [ns]"));
        EXPECT_LT(op.number("TIMELINE START ERROR [ns]"), 250);
      }
      const Row op = result.ops().only({{"GLOBAL CALL COUNT", std::to_string(id)}, {"DEVICE ID", "1"}});
      EXPECT_NEAR(op.number("DEVICE START SKEW [ns]"), std::ranges::max(true_ns) - std::ranges::min(true_ns),
                  op.number("DEVICE START SKEW ERROR [ns]"));
    }
    for (const DeviceClock& clock : decode_to_folder(result.folder, result.folder).profile.clocks) {
      // The first sync point comes after boot, by when the clock has drifted a little.
      EXPECT_NEAR(clock.offset_ns, kOffsetsNs.at(clock.device), clock.offset_error_ns + 5);
      EXPECT_NEAR(clock.drift_ppm.value(), kDriftsPpm.at(clock.device), clock.drift_error_ppm);
      EXPECT_LT(clock.drift_error_ppm, 25);
    }
    EXPECT_THAT(result.text, ContainsRegex("Device 1's clock is \\+(39|40)[0-9]{3} "));
  }
}

TEST_F(Dispatching, TheLibraryRecordsAndReplaysATraceAndChecksEachReplay) {
  const auto live = session({.audit = true});
  {
    KernelBuilder builder(sdk_);
    Queue queue(*live, builder);
    const Tensor counter = queue.create("counter", {{.shape = {2}}});
    queue.write(counter, {1, 10});
    queue.begin_trace();
    ops::unary(queue, ops::Function::kAdd, counter, 1, {.into = counter});
    ops::unary(queue, ops::Function::kMultiply, counter, 2, {.into = counter});
    const uint32_t trace = queue.end_trace();
    EXPECT_THAT(queue.read(counter), ElementsAre(1, 10));
    for (int i = 0; i < 3; ++i) queue.replay(trace);
    EXPECT_THAT(queue.read(counter), ElementsAre(22, 94));
  }
  live->finish();
  const DecodedFolder result = decode_to_folder(folder_ / "out", folder_ / "out");
  EXPECT_THAT(result.profile.findings.all(), IsEmpty());
  EXPECT_EQ(result.profile.launches, 6);
  EXPECT_EQ(result.profile.checked_results, 3);
}

}  // namespace
}  // namespace opstamp::test
