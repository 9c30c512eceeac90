#include <cstdlib>
#include <filesystem>
#include <utility>
#include <vector>

#include "tests/compare/support.hpp"

namespace opstamp::test {
namespace {

class Diff : public CommandTest {
 protected:
  // Each row is "name,width,ns".
  void write_ops(std::string_view name, const std::vector<std::string>& rows,
                 std::string_view findings = "") const {
    std::string text = "OP CODE,INPUT_0_X,DEVICE KERNEL DURATION [ns],GLOBAL CALL COUNT,DEVICE ID,FINDINGS\n";
    for (size_t i = 0; i < rows.size(); ++i) text += fmt::format("{},{},0,{}\n", rows[i], i + 1, findings);
    write(name, text);
  }

  Answer gate(const std::vector<std::string>& base, const std::vector<std::string>& next,
              const std::string& flags = "") const {
    write_ops("a.csv", base);
    write_ops("b.csv", next);
    return run("diff a.csv b.csv --max-regression 5 " + flags);
  }
};

TEST_F(Diff, AnInsertedOpSpoilsNothingElse) {
  const Answer answer = gate({"mm,32,100", "add,32,10", "mm,32,900", "exp,32,7"},
                             {"mm,64,5000", "mm,32,100", "add,32,10", "mm,32,900"});
  EXPECT_EQ(answer.status, 0);
  EXPECT_THAT(answer.out, HasSubstr("Launches: 3 matched, 1 appeared, 1 vanished"));
  EXPECT_THAT(answer.out, HasSubstr(" 1 mm 1 - 5,000 appeared 64\n"));
  EXPECT_THAT(answer.out, HasSubstr(" 4 exp 1 7 - vanished 32\n"));
  EXPECT_THAT(answer.out, Not(HasSubstr("Changed")));
}

TEST_F(Diff, ABudgetOnGrowthFailsIfNoLaunchOfItsNameWasCompared) {
  write("r.toml", "[[op]]\nname = 'mm'\nmax_regression = 5\n");
  write_ops("new.csv", {"mm,32,90000", "add,32,500"});
  for (const auto& [first, flags] :
       {std::pair("mm,32,", ""), {"mm,64,1000", ""}, {"mm,32,1000", "--op add"}}) {
    write_ops("base.csv", {first, "add,32,500"});
    const Answer answer = run(std::string("diff base.csv new.csv --budget r.toml ") + flags);
    EXPECT_EQ(answer.status, 1) << first;
    EXPECT_THAT(answer.out, HasSubstr("no launch of that name was compared")) << first;
  }
}

TEST_F(Diff, ABudgetOnGrowthWarnsOfEachLaunchThatWasNotCompared) {
  write("r.toml", "[[op]]\nname = 'mm'\nmax_regression = 5\n");
  write_ops("new.csv", {"mm,32,1000", "mm,32,90000"});
  for (const char* second : {"mm,32,", "mm,64,1000"}) {
    write_ops("base.csv", {"mm,32,1000", second});
    const Answer answer = run("diff base.csv new.csv --budget r.toml");
    EXPECT_THAT(answer.out, HasSubstr("op \"mm\": 1 launch could not be compared")) << second;
  }
}

TEST_F(Diff, ABudgetThatNamesAnOpIdHoldsThatRepeatAlone) {
  write("r.toml", "[[op]]\nname = '2'\nmax_regression = 5\n");
  write_ops("base.csv", {"mm,32,1000", "mm,32,1000"});
  write_ops("new.csv", {"mm,32,1000", "mm,32,90000"});
  EXPECT_THAT(run("diff base.csv new.csv --budget r.toml").out,
              HasSubstr("op 2 \"mm\" grew from 1,000 to 90,000 ns"));
  write_ops("new.csv", {"mm,32,90000", "mm,32,1000"});
  EXPECT_EQ(run("diff base.csv new.csv --budget r.toml").status, 0);
}

TEST_F(Diff, ABudgetOnATotalFailsIfALaunchHasAnImpossibleTime) {
  write("t.toml", "[[op]]\nname = 'mm'\ntotal_ns = 1500\n");
  write_ops("new.csv", {"mm,32,1000", "mm,32,"}, "impossible_time");
  EXPECT_THAT(run("diff new.csv --budget t.toml").out, HasSubstr("cannot be checked"));
}

TEST_F(Diff, KernelTimesLeaveOutALaunchThatOnlyOneSideTimed) {
  EXPECT_THAT(gate({"mm,32,", "add,32,500"}, {"mm,32,90000", "add,32,500"}).out,
              HasSubstr("Kernel time: 500 to 500 ns"));
}

TEST_F(Diff, TheLimitItselfPasses) {
  EXPECT_EQ(gate({"mm,32,1000"}, {"mm,32,1050"}).status, 0);
  const Answer answer = gate({"mm,32,1000"}, {"mm,32,1051"});
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("op 1 \"mm\" grew from 1,000 to 1,051 ns (+5.1%) on device 0\n"));
  EXPECT_EQ(run("diff a.csv b.csv").status, 0);
  EXPECT_EQ(run("diff a.csv b.csv --max-regression 5% --min-ns 51").status, 0);
}

TEST_F(Diff, RepeatsMayTradePlacesButNoneMayHideInTheMean) {
  const std::vector<std::string> base{"mm,32,100", "mm,32,120", "mm,32,9000"};
  EXPECT_EQ(gate(base, {"mm,32,120", "mm,32,100", "mm,32,9000"}).status, 0);
  const Answer answer = gate(base, {"mm,32,100", "mm,32,240", "mm,32,9000"});
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr(" 1, 2, 3 mm 3 3,073 3,113 +1.3% 100..9,000 100..9,000 32\n"));
  EXPECT_THAT(
      answer.out,
      HasSubstr("op 2 \"mm\" grew from 120 to 240 ns (+100.0%) on device 0, the worst of 3 launches"));
}

TEST_F(Diff, OpSelectsByTheNewProfilesIdAfterAllAreMatched) {
  const std::vector<std::string> base{"a,1,10", "b,1,100"};
  const std::vector<std::string> next{"new,1,5", "a,1,10", "b,1,200"};
  const Answer steady = gate(base, next, "--op 2");
  EXPECT_EQ(steady.status, 0);
  EXPECT_THAT(steady.out, HasSubstr("Launches: 1 matched, 0 appeared, 0 vanished\nKernel time: 10 to 10 ns"));
  EXPECT_THAT(gate(base, next, "--op b").out, HasSubstr("op 3 \"b\" grew from 100 to 200 ns"));
  EXPECT_EQ(gate(base, next, "--op 4").status, 2);
}

TEST_F(Diff, AMovedOpIsStillChecked) {
  const Answer answer = gate({"a,1,10", "b,1,10", "c,1,10"}, {"b,1,10", "c,1,10", "a,1,20"});
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("3 matched (1 moved)"));
}

TEST_F(Diff, WhatCannotBeCheckedDoesNotPass) {
  EXPECT_THAT(gate({"a,1,10", "b,1,10"}, {"a,1,10", "b,1,"}).out,
              HasSubstr("op 2 \"b\" has lost its device time"));
  const Answer answer = gate({"a,1,10"}, {"b,1,10"});
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("the gate has nothing to check"));
}

TEST_F(Diff, ErrorFindingsNeverPass) {
  write_ops("good.csv", {"a,1,10"}, "markers_dropped");
  write_ops("bad.csv", {"a,1,10"}, "markers_dropped hang");
  EXPECT_EQ(run("diff good.csv good.csv").status, 0);
  EXPECT_EQ(run("diff good.csv good.csv --strict").status, 1);
  EXPECT_EQ(run("diff bad.csv good.csv").status, 1);
  EXPECT_THAT(run("diff good.csv bad.csv").out, HasSubstr("the new profile has an error finding: hang"));
  EXPECT_EQ(run(R"(diff "$G"/rough "$G"/rough --max-regression 99)").status, 1);
}

TEST_F(Diff, NamesTheZoneThatGrewThoughItsLineMoved) {
  write("a.csv", DeviceLog()
                     .kernel(100, 1100)
                     .zone("outer", 200, 700)
                     .zone("load", 300, 400)
                     .zone("old", 800, 810)
                     .text);
  write("b.csv",
        DeviceLog{.line = 30}.kernel(100, 1400).zone("outer", 200, 1000).zone("load", 300, 700).text);
  write_ops("ops.csv", {"mm,32,"});
  const Answer answer = run("diff a.csv b.csv --expect ops.csv --max-regression 10");
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(
      answer.out,
      HasSubstr("op 1 \"mm\" grew from 1,000 to 1,300 ns (+30.0%) on device 0; the zone that grew "
                "most is \"load\" on BRISC (k.cpp:30), by 300 ns of self time on its busiest core\n"));
  EXPECT_THAT(answer.out, HasSubstr(" 1 mm BRISC outer 1 500 800 +60.0% 0 0 k.cpp:30\n"));
  EXPECT_THAT(answer.out, HasSubstr("mm BRISC old 1 to - 10 - vanished -10 -10 k.cpp:7\n"));
  EXPECT_THAT(answer.out, Not(HasSubstr("not checked")));
}

TEST_F(Diff, NamesAZoneWhoseWorkMovedToOneCore) {
  for (const auto& [name, first] : {std::pair("a.csv", 500), {"b.csv", 900}}) {
    DeviceLog log;
    log.kernel(100, 120 + first).zone("tile", 110, 110 + first).x = 1;
    write(name, log.kernel(100, 1120 - first).zone("tile", 110, 1110 - first).text);
  }
  const Answer answer = run("diff a.csv b.csv --max-regression 10");
  EXPECT_THAT(answer.out, HasSubstr("BRISC tile 2 1,000 1,000 0% 0 +400 k.cpp:7\n"));
  EXPECT_THAT(answer.out, HasSubstr("\"tile\" on BRISC (k.cpp:7), by 400 ns"));
}

TEST_F(Diff, ZonesTellUnnamedLaunchesApart) {
  write("a.csv", DeviceLog().kernel(100, 200).zone("x", 110, 120).text);
  DeviceLog log;
  log.kernel(100, 900).zone("y", 110, 120).id = 2;
  write("b.csv", log.kernel(1100, 1200).zone("x", 1110, 1120).text);
  const Answer answer = run("diff a.csv b.csv --max-regression 0");
  EXPECT_EQ(answer.status, 0);
  EXPECT_THAT(answer.out, HasSubstr(" 1 (unnamed) 1 1 - 800 appeared"));
  EXPECT_THAT(answer.out, HasSubstr("Op ids were not checked in the new profile."));
}

TEST_F(Diff, ACaptureEqualsItsOwnOpsCsvAndLog) {
  for (const std::string file : {"capture.opstamp", "ops_perf_results.csv", "profile_log_device.csv"}) {
    const Answer answer = run(R"(diff --max-regression 0 "$G"/clean "$G"/clean/)" + file);
    EXPECT_EQ(answer.status, 0) << file;
    EXPECT_THAT(answer.out, HasSubstr("2 matched, 0 appeared, 0 vanished"));
    EXPECT_THAT(answer.out, HasSubstr("No time changed."));
  }
}

TEST_F(Diff, OddNamesStayPlainText) {
  const std::string name = "\"=<b>|\"\"x\"\",*\x1bz\"";
  EXPECT_THAT(gate({name + ",1,10"}, {name + ",1,20"}).out, HasSubstr(R"( 1 =<b>|"x",*\x1bz 1 10 20)"));
  EXPECT_THAT(run("diff a.csv b.csv --format markdown").out,
              HasSubstr(R"(| 1 | =&lt;b&gt;\|"x",\*\\x1bz | 1 | 10 | 20 | +100.0% |)"));
  EXPECT_THAT(run("diff a.csv b.csv --max-regression 5 --format junit -o j.xml").out, HasSubstr("FAILED"));
  const std::string xml = read_file(folder / "j.xml", 1 << 20);
  EXPECT_THAT(xml, HasSubstr(R"(tests="2" failures="1" errors="0" skipped="0")"));
  EXPECT_THAT(
      xml,
      HasSubstr(
          R"(name="=&lt;b&gt;|&quot;x&quot;,*\x1bz [1]" time="0.000000020"><failure type="regression")"));
}

TEST_F(Diff, WrongUsageIsRefused) {
  write_ops("a.csv", {"a,1,10"});
  for (const std::string limit : {"-1", "nan", "5x", "''"})
    expect_refusal("diff a.csv a.csv --max-regression " + limit, "--max-regression");
  expect_refusal("diff a.csv gone.csv", "gone.csv");
  expect_refusal("diff a.csv a.csv -o a.csv", "would replace an input");
  expect_refusal("diff a.csv a.csv --expect a.csv", "both of these are ops CSVs");
}

TEST_F(Diff, EachPublicFileEqualsItself) {
  const char* data = std::getenv("OPSTAMP_TEST_DATA");
  if (data == nullptr) GTEST_SKIP() << "OPSTAMP_TEST_DATA is not set";
  for (const char* kind : {"device-logs", "ops-reports"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::absolute(data) / kind)) {
      if (file.path().extension() != ".csv") continue;
      const Answer answer = run(fmt::format("diff '{0}' '{0}'", file.path().string()));
      EXPECT_THAT(answer.out, HasSubstr("0 appeared, 0 vanished")) << file << answer.err;
      EXPECT_THAT(answer.out, HasSubstr("No time changed.")) << file;
    }
  }
}

}  // namespace
}  // namespace opstamp::test
