// The kinds of device log that cards and simulators write.
#include "tests/report/cards.hpp"

namespace opstamp::test {
namespace {

using testing::IsEmpty;

constexpr const char* kGapNs = "OP TO OP LATENCY [ns]";

class CardLogs : public CardFiles {
 protected:
  Outputs decode(const std::string& text, Words more = {}, int status = 0) const {
    more.insert(more.begin(), {"decode", write("log.csv", text), "-o", path("out")});
    cli(more, status);
    return {path("out")};
  }

  Rows exported(const std::string& input, const std::string& table) const {
    cli({"export", input, "--format", "tables", "-o", path("tables")});
    return read_csv(path("tables/" + table + ".csv"));
  }
};

TEST_F(CardLogs, AnyRiscKeepsItsNameInEveryOutput) {
  const Outputs out =
      decode(card_log(LoggedRun{.risc = "QUASAR_DM3", .family = "DM"}.rows() +
                      LoggedRun{.cycles = 900, .risc = "NEO1_TRISC2", .family = "TRISC"}.rows()));
  EXPECT_THAT(out.findings(), IsEmpty());
  EXPECT_EQ(out.ops().only().number(kKernelNs), 900);
  EXPECT_EQ(out.log().where({{kRisc, "QUASAR_DM3"}}).size(), 4U);
  EXPECT_EQ(out.zones().only({{"RISC", "QUASAR_DM3"}, {"ZONE", "DM-KERNEL"}}).number("TOTAL [cycles]"), 700);
  EXPECT_THAT(exported(path("out"), "tracks").column("name"), ElementsAre("QUASAR_DM3", "NEO1_TRISC2"));
  EXPECT_EQ(json({path("out")})["ops"][0]["slowest_core"]["risc"], "NEO1_TRISC2");
  EXPECT_THAT(cli({"zones", path("out"), "--risc", "quasar_dm3"}),
              AllOf(HasSubstr("DM-KERNEL"), Not(HasSubstr("TRISC"))));
  EXPECT_THAT(cli({"zones", path("out"), "--risc", "quasar_dm4"}, 2), HasSubstr("QUASAR_DM3"));
}

TEST_F(CardLogs, RepeatsOfAnIdOnOtherCoresAreJoinedByTime) {
  std::string rows;
  for (const auto& [x, ms] : {std::pair(1, 1), {1, 2}, {2, 2}, {2, 3}})
    rows += LoggedRun{.begin = ms * uint64_t{1'000'000}, .x = x}.rows();
  EXPECT_THAT(decode(card_log(rows)).ops().column(kKernelNs), ElementsAre("700", "700", "700"));
}

TEST_F(CardLogs, TwoLaunchesOnOneCoreDuringOneOnAnotherAreFlagged) {
  const std::string rows = LoggedRun{.id = 0, .cycles = 2000}.rows() + LoggedRun{.id = 0, .x = 2}.rows() +
                           LoggedRun{.id = 0, .begin = 2000, .x = 2}.rows();
  EXPECT_THAT(decode(card_log(rows)).findings().column("kind"),
              ElementsAre("ambiguous_launch", "ambiguous_launch"));
}

TEST_F(CardLogs, ReplayNumbersShowAWrapOfTheClock) {
  constexpr uint64_t kBefore = 400'000'000'000;
  const std::string rows = LoggedRun{.begin = (uint64_t{1} << 44) - kBefore, .trace = "0,1"}.rows() +
                           LoggedRun{.trace = "0,2"}.rows();
  EXPECT_EQ(decode(card_log(rows)).ops().at(1).number(kGapNs), kBefore + 300);
}

TEST_F(CardLogs, ACounterThatIsCutShortIsAFinding) {
  const std::string cut =
      R"(0,1,1,BRISC,9,1100,0,1024,,,,TS_DATA,0,,{"counter type":"FPU";"ref cnt":90;"value":60)";
  EXPECT_EQ(decode(card_log(LoggedRun{}.rows() + cut + "\n"), {}, 1).findings().only().at("kind"),
            "corrupt_data");
}

TEST_F(CardLogs, AZoneBudgetsMeanCountsEachPassOfARecursion) {
  const LoggedRun run;
  const std::string log =
      write("log.csv", card_log(run.rows() + run.row(1100, "f", "START") + run.row(1200, "f", "START") +
                                run.row(1400, "f", "END") + run.row(1500, "f", "END")));
  EXPECT_THAT(cli({"diff", log, "--budget", write("b.toml", "[[zone]]\nname = 'f'\nmean_ns = 250\n")}, 1),
              HasSubstr("300 ns against a limit of 250"));
}

TEST_F(CardLogs, AFindingNamesAForeignRisc) {
  const LoggedRun run{.risc = "DM7", .family = "DM"};
  const Row finding = decode(card_log(run.rows() + run.row(1100, "lost", "START")), {}, 1).findings().only();
  EXPECT_EQ(finding.at("risc"), "DM7");
  EXPECT_THAT(finding.at("message"), HasSubstr("core (1,1), DM7: "));
}

TEST_F(CardLogs, ASimulatorHasNoClockAndSaysSo) {
  const Outputs out = decode(card_log(LoggedRun{}.rows(), 0));
  EXPECT_EQ(out.findings().only().at("kind"), "doubtful_clock");
  EXPECT_EQ(out.ops().only().number(kKernelNs), 700);
  EXPECT_THAT(read_text(path("out/profile_log_device.csv")), HasSubstr("CHIP_FREQ[MHz]: 0,"));
  EXPECT_THAT(report({path("out")}), HasSubstr("blackhole, 120 cores"));
}

TEST_F(CardLogs, ATraceOnlyLogGivesEachReplayAndChecksNoId) {
  LoggedRun run{.risc = "TENSIX_RISC_AGG", .family = "TRACE", .trace = "3,1"};
  std::string rows = run.rows();
  run.begin = 5000;
  run.trace = "3,2";
  const Outputs out = decode(card_log(rows + run.rows()), {"--expect", ops_csv("list.csv", {"A,2048,0,,"})});
  EXPECT_THAT(out.ops().column("OP CODE"), ElementsAre("Trace 3", "Trace 3"));
  EXPECT_EQ(out.verdict().at("ids_checked"), "false");
  EXPECT_EQ(json({path("out")})["inputs"][0]["replays"][1]["whole_us"], 0.7);
}

TEST_F(CardLogs, ADispatchCoreIsNoWorker) {
  const auto dispatch = [](uint64_t id, uint64_t cycle, const char* type) {
    return LoggedRun{.id = id, .x = 9}.row(cycle, "CQ-DISPATCH", type);
  };
  const Outputs out =
      decode(card_log(LoggedRun{}.rows() + dispatch(1024, 100, "START") + dispatch(0, 130, "END") +
                      dispatch(0, 200, "START") + dispatch(0, 290, "END") + dispatch(1024, 300, "START") +
                      dispatch(0, 310, "END")));
  EXPECT_THAT(out.findings(), IsEmpty());
  EXPECT_EQ(out.ops().only().number("CORE COUNT"), 1);
  EXPECT_EQ(out.ops().only().number("DISPATCH TOTAL CQ CMD OP TIME [ns]"), 40);
  EXPECT_EQ(out.log().where({{"core_x", "9"}}).size(), 6U);
}

TEST_F(CardLogs, TwoRiscsUnderOneNameMakeOneLaunch) {
  const LoggedRun first{.risc = "ERISC", .family = "IDLE-ERISC"};
  for (const uint64_t cycles : {300, 900}) {
    const LoggedRun second{.begin = 1010, .cycles = cycles, .risc = "ERISC", .family = "IDLE-ERISC"};
    const std::string zones = first.row(1020, "send", "START") + first.row(1060, "send", "END") +
                              second.row(1030, "take", "START") + second.row(1090, "take", "END");
    const Outputs out = decode(card_log(first.rows() + second.rows() + zones));
    EXPECT_THAT(out.findings(), IsEmpty());
    EXPECT_EQ(out.ops().only().number(kKernelNs), std::max<int64_t>(700, 10 + cycles));
    EXPECT_EQ(out.zones().only({{"ZONE", "take"}}).number("TOTAL [cycles]"), 60);
    EXPECT_EQ(out.zones().only({{"ZONE", "send"}}).number("TOTAL [cycles]"), 40);
  }
}

TEST_F(CardLogs, TheClockMayWrapAnywhere) {
  constexpr uint64_t kWrap = uint64_t{1} << 44;
  for (const uint64_t before : {20, 400, 720, 3000}) {
    const uint64_t begin = kWrap - before;
    const Outputs out = decode(card_log(LoggedRun{1024, begin - 5000}.rows() + LoggedRun{2048, begin}.rows() +
                                        LoggedRun{3072, begin + 5000}.rows()));
    EXPECT_THAT(out.findings(), IsEmpty());
    EXPECT_THAT(out.ops().column(kKernelNs), ElementsAre("700", "700", "700"));
    EXPECT_THAT(out.ops().column(kGapNs), ElementsAre("0", "4300", "4300"));
  }
  const Outputs unwrapped =
      decode(card_log(LoggedRun{1024, 1000}.rows() + LoggedRun{2048, kWrap - 9000}.rows()));
  EXPECT_EQ(unwrapped.ops().back().number(kGapNs), kWrap - 10700);
}

TEST_F(CardLogs, UntaggedLaunchesAreJoinedByTime) {
  const auto run = [](int x, uint64_t begin) { return LoggedRun{.id = 0, .begin = begin, .x = x}.rows(); };
  const Outputs joined = decode(card_log(run(1, 1000) + run(1, 900'010) + run(2, 900'000)));
  EXPECT_THAT(joined.findings(), IsEmpty());
  EXPECT_THAT(joined.ops().column("CORE COUNT"), ElementsAre("1", "2"));
  EXPECT_THAT(joined.ops().column(kKernelNs), ElementsAre("700", "710"));
  const Outputs apart = decode(card_log(run(1, 1000) + run(2, 900'000)));
  EXPECT_THAT(apart.ops().column("FINDINGS"), ElementsAre("ambiguous_launch", "ambiguous_launch"));
}

TEST_F(CardLogs, CountersAndNocEventsSurviveRewriting) {
  // 64 chunks of 32 bytes to (3,4), on NoC 1 and channel 2.
  constexpr uint64_t kWrite = 0x0040'22'FFFF'0403'0B;
  decode(card_log(
      LoggedRun{}.rows() + fmt::format("0,1,1,BRISC,12345,1200,{},1024,,,,TS_DATA,0,,\n", kWrite) +
      R"(0,1,1,BRISC,9090,1900,5,1024,,,,TS_DATA,0,,{"counter type":"FPU_COUNTER";"ref cnt":700;"value":350})"
      "\n"));
  for (const std::string& input : {path("log.csv"), path("out/profile_log_device.csv")}) {
    EXPECT_EQ(exported(input, "counters").only(), (Row{{"op", "0"},
                                                       {"name", "FPU_COUNTER"},
                                                       {"value", "350"},
                                                       {"track", "0"},
                                                       {"reference_cycles", "700"}}));
    EXPECT_EQ(exported(input, "transfers")
                  .where({{"name", "WRITE"},
                          {"bytes", "2048"},
                          {"peer_x", "3"},
                          {"peer_y", "4"},
                          {"noc", "1"},
                          {"vc", "2"}})
                  .size(),
              1U);
    EXPECT_THAT(report({input}), AllOf(HasSubstr("FPU_COUNTER"), HasSubstr("50.0"), HasSubstr("2,048")));
    cli({"export", input, "--format", "chrome", "-o", path("trace.json")});
    EXPECT_THAT(read_text(path("trace.json")),
                AllOf(HasSubstr(R"("value":350,"reference_cycles":700)"), HasSubstr(R"("peer_x":3)"),
                      Not(HasSubstr(R"("ph":"i")"))));
  }
}

// Tracy drops an instant's arguments, and takes one with this name for a frame mark.
TEST_F(CardLogs, AnEventIsExportedAsASliceWithItsOpIdAndValue) {
  const std::string log =
      write("log.csv",
            card_log(LoggedRun{}.rows() + "0,1,1,BRISC,5,1500,77,1024,,,frame ready,TS_DATA,1,k.cpp,\n"));
  cli({"export", log, "--format", "chrome", "-o", path("trace.json")});
  nlohmann::json events = nlohmann::json::parse(read_file(path("trace.json"), 1 << 20))["traceEvents"];
  const auto event = std::find_if(events.begin(), events.end(),
                                  [](nlohmann::json& one) { return one["name"] == "frame ready"; });
  ASSERT_NE(event, events.end());
  EXPECT_EQ((*event)["ph"], "X");
  EXPECT_EQ((*event)["args"].dump(), R"({"op_id":1024,"value":77})");
}

TEST_F(CardLogs, AHostLogsSignpostsCutTheWindow) {
  const std::string host =
      write("host.csv",
            "MessageName;total_ns\n`TT_DNN_DEVICE_OP: \"Load\", 1, 0, false, 1024`;1\n`TT_SIGNPOST: "
            "go\nwhy`;2\n`TT_DNN_DEVICE_OP: \"Step\", 2, 0, false, 2048`;3\n");
  decode(card_log(LoggedRun{}.rows() + LoggedRun{2048, 9000, 300}.rows()), {"--expect", host});
  const std::string device_only =
      write("cpp.csv", "GLOBAL CALL COUNT,DEVICE KERNEL DURATION [ns]\n1,700\n2,300\n");
  for (Words words :
       {Words{path("log.csv"), "--expect", host}, Words{path("out")}, Words{device_only, "--expect", host}}) {
    words.insert(words.end(), {"--start-signpost", "go"});
    const Row op = table(words).only();
    EXPECT_EQ(op.at("OP Code"), "Step");
    EXPECT_EQ(op.at("Device Time"), "0.3");
  }
  EXPECT_THAT(report({write("short.csv", "GLOBAL CALL COUNT,DEVICE KERNEL DURATION [ns]\n2048,300\n"),
                      "--expect", host},
                     1),
              HasSubstr("missing_launch"));
}

TEST_F(CardLogs, ARowForATracesCaptureIsNoLaunch) {
  const std::string list = ops_csv(
      "list.csv", {"A,1024,0,0,700,1,,", "B,2048,0,,,,,", "Never,3072,0,,,,,", "B,2048,0,0,700,1,0,1"},
      ",CORE COUNT,METAL TRACE ID,METAL TRACE REPLAY SESSION ID");
  const std::string log =
      card_log(LoggedRun{}.rows() + LoggedRun{.id = 2048, .begin = 4000, .trace = "0,1"}.rows());
  EXPECT_THAT(decode(log, {"--expect", list}).findings(), IsEmpty());
  EXPECT_THAT(table({list}).column("ID"), ElementsAre("2", "5"));
  EXPECT_THAT(report({list}), HasSubstr("Left out: 2 rows"));
}

}  // namespace
}  // namespace opstamp::test
