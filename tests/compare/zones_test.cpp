#include "tests/compare/support.hpp"

namespace opstamp::test {
namespace {

class Zones : public CommandTest {
 protected:
  Zones() {
    DeviceLog log;
    log.kernel(100, 1100).zone("outer", 200, 700).zone("step", 210, 220).zone("step", 300, 330);
    log.zone("step", 400, 600).zone("step", 800, 805).marker("wait", "ZONE_TOTAL", 1105, 77);
    log.id = 2;
    log.x = 1;
    log.risc = "NCRISC";
    log.kernel(2000, 2050);
    write("log.csv", log.text);
    write("ops.csv", "OP CODE,GLOBAL CALL COUNT,DEVICE ID\nmatmul,1,0\nrelu,2,0\n");
  }
};

TEST_F(Zones, TreeHasEachFigureAndNoCorrectedTimeForALog) {
  const Answer answer = run("zones log.csv");
  EXPECT_EQ(answer.status, 0);
  EXPECT_THAT(answer.out, HasSubstr("\n    BRISC-KERNEL 1 1,000 495 1,000 1,000 1,000 1,000 -"));
  EXPECT_THAT(answer.out, HasSubstr("\n      outer 1 500 260 500 500 500 500 - k.cpp:7\n"
                                    "        step 3 240 240 10 30 200 200 - k.cpp:7\n"
                                    "      step 1 5 5 5 5 5 5 - k.cpp:7\n"
                                    "      wait (sum) - 77 - - - - - - k.cpp:7\n"));
  EXPECT_THAT(answer.out, HasSubstr("Op ids were not checked"));
}

TEST_F(Zones, ExpectGivesNamesToFilterAndGroupBy) {
  const Answer answer = run("zones log.csv --expect ops.csv --op 'mat*' --by op,core --folded");
  EXPECT_EQ(answer.out,
            "op matmul;core (0,0);BRISC-FW 20\n"
            "op matmul;core (0,0);BRISC-FW;BRISC-KERNEL 495\n"
            "op matmul;core (0,0);BRISC-FW;BRISC-KERNEL;outer 260\n"
            "op matmul;core (0,0);BRISC-FW;BRISC-KERNEL;outer;step 240\n"
            "op matmul;core (0,0);BRISC-FW;BRISC-KERNEL;step 5\n");
  EXPECT_THAT(answer.err, Not(HasSubstr("not checked")));
}

TEST_F(Zones, EachFilterSelects) {
  for (const std::string filter : {"--op 2", "--op 2-9", "--core 1,0", "--risc ncrisc,trisc --device 0"})
    EXPECT_EQ(run("zones log.csv --folded " + filter).out, "NCRISC-FW 20\nNCRISC-FW;NCRISC-KERNEL 50\n");
}

TEST_F(Zones, RefusalsSayWhy) {
  expect_refusal("zones log.csv --expect ops.csv --op add",
                 R"(no op matches "add"; the profile has "matmul", "relu")");
  expect_refusal("zones log.csv --core 5,5", "no zone is on core (5,5); the profile has (0,0), (1,0)");
  expect_refusal("zones log.csv --device 3", "no zone is on device 3; the profile has 0");
  expect_refusal("zones log.csv --op 1 --risc ncrisc", "no zone matches them all");
  expect_refusal("zones log.csv --risc brsic", "did you mean \"brisc\"");
  expect_refusal("zones log.csv --core 1", "is not X,Y");
  expect_refusal("zones log.csv --by tile", "cannot group by \"tile\"");
  expect_refusal("zones ops.csv", "an ops CSV has no zones");
  expect_refusal("zones \"$G\"/bare", "--no-profile");
}

TEST_F(Zones, AZoneThatNeverEndsKeepsItsChildren) {
  write("cut.csv",
        DeviceLog().marker("BRISC-FW", "ZONE_START", 1).marker("a", "ZONE_START", 5).zone("b", 6, 9).text);
  const Answer answer = run("zones cut.csv");
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("\n    a (1 untimed) 0 - - - - - - - k.cpp:7\n      b 1 3 3 3 3 3 3 -"));
  EXPECT_THAT(answer.out, HasSubstr("error: open_zone"));
}

TEST_F(Zones, AStaleBeginIsNobodysParent) {
  write("stale.csv", DeviceLog().kernel(100, 200).zone("old", 5, 120).zone("good", 130, 140).text);
  const Answer answer = run("zones stale.csv --folded");
  EXPECT_EQ(answer.status, 1);
  EXPECT_EQ(answer.out, "BRISC-FW 20\nBRISC-FW;BRISC-KERNEL 90\nBRISC-FW;BRISC-KERNEL;good 10\n");
}

TEST_F(Zones, OddNamesStayPlainText) {
  write("odd.csv", DeviceLog().zone("\"=a;b,\"\"c\"\"\x1bz\"", 10, 15).text);
  EXPECT_EQ(run("zones odd.csv --folded").out, "=a\\x3bb,\"c\"\\x1bz 5\n");
  EXPECT_THAT(run("zones odd.csv").out, HasSubstr(R"(  =a;b,"c"\x1bz 1 5)"));
  EXPECT_THAT(run("zones odd.csv --format csv").out, HasSubstr(R"(,"'=a;b,""c""\x1bz",zone,1,0,5,)"));
}

TEST_F(Zones, ACaptureHasCorrectedTimesStallsAndSums) {
  const std::string out = run("zones \"$G\"/clean --op first --format csv").out;
  EXPECT_THAT(out, HasSubstr(",BRISC-KERNEL,zone,1,0,3472,71,3472,3472,3472,3472,189,"));
  EXPECT_THAT(
      out,
      HasSubstr(";outer;inner,inner,zone,37,0,1392,1231,25,25,290,290,37,37,1,1,1,1,exact,9,golden.cpp\n"));
  EXPECT_THAT(out, HasSubstr(";inner;PROFILER-STALL,PROFILER-STALL,zone,1,0,161,161,161,161,161,161,0,"));
  EXPECT_THAT(out, HasSubstr(",pass,sum,37,0,2132,,45,,,310,,"));
}

TEST_F(Zones, LossLeavesCorrectedTimeUnknown) {
  const Answer answer = run("zones \"$G\"/rough --op 8 --device 1 --risc ncrisc --corrected");
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.out, HasSubstr("outer 1 - - - - - - 8,653 golden.cpp:5\n"));
  EXPECT_THAT(answer.out, HasSubstr("markers lost: counts are short"));
}

}  // namespace
}  // namespace opstamp::test
