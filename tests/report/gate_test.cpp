// The gates of `diff`: medians, totals, several baselines and budgets.
#include "tests/report/cards.hpp"

namespace opstamp::test {
namespace {

class Gates : public CardFiles {
 protected:
  // Each op is a name and its time, after a gap of `gap_ns`.
  std::string run(const std::vector<std::pair<const char*, int>>& ops, int gap_ns = 0) {
    Words rows;
    for (const auto& [name, ns] : ops)
      rows.push_back(fmt::format("{},{},0,{},{}", name, rows.size() + 1, gap_ns, ns));
    return ops_csv(fmt::format("run{}.csv", ++runs_), rows);
  }

  static std::string diff(Words words, const char* gate, int status) {
    words.insert(words.begin(), {"diff", "--max-regression", "10", "--gate", gate});
    return cli(words, status);
  }

 private:
  int runs_ = 0;
};

TEST_F(Gates, AMedianLetsAnOutlierPassButNotAShift) {
  const std::string base = run({{"A", 100}, {"A", 100}, {"A", 100}});
  const std::string outlier = run({{"A", 99}, {"A", 125}, {"A", 100}});
  diff({base, outlier}, "each", 1);
  diff({base, outlier}, "median", 0);
  EXPECT_THAT(diff({base, run({{"A", 100}, {"A", 115}, {"A", 115}})}, "median", 1),
              HasSubstr("100 to 115 ns (+15.0%) at the median"));
}

TEST_F(Gates, TheTotalCountsNewOpsAndGaps) {
  const std::string base = run({{"A", 100}, {"B", 100}});
  for (const std::string& next :
       {run({{"A", 100}, {"B", 100}, {"New", 50}}), run({{"A", 100}, {"B", 100}}, 50)}) {
    EXPECT_THAT(diff({base, next}, "total", 1), HasSubstr("200 to 250 ns (+25.0%)"));
    EXPECT_THAT(diff({base, next}, "each", 0),
                HasSubstr("warning: the total of kernels and gaps changed by +25.0%"));
    EXPECT_THAT(diff({base, next, "--format", "junit"}, "total", 1), HasSubstr(R"(failures="1")"));
  }
  EXPECT_THAT(diff({base, run({{"A", 150}, {"B", 60}})}, "total", 0), Not(HasSubstr("warning")));
}

TEST_F(Gates, TheTotalOfOverlappingOpsIsTheirSpan) {
  const auto with_long_op = [&](int ns) {
    return ops_csv(fmt::format("{}.csv", ns),
                   {fmt::format("Long,1,0,0,{}", ns), fmt::format("Short,2,0,{},100", 100 - ns)});
  };
  EXPECT_THAT(diff({with_long_op(10000), with_long_op(20000)}, "total", 1),
              HasSubstr("10,000 to 20,000 ns (+100.0%)"));
}

TEST_F(Gates, ARowWithNoTimesAndNoReplayHasLostThem) {
  const char* more = ",CORE COUNT,METAL TRACE REPLAY SESSION ID";
  EXPECT_THAT(diff({ops_csv("a.csv", {"A,1,0,0,100,1,", "B,2,0,0,900,1,"}, more),
                    ops_csv("b.csv", {"A,1,0,0,100,1,", "B,2,0,,,,"}, more)},
                   "each", 1),
              HasSubstr("has lost its device time"));
}

TEST_F(Gates, AnImpossibleTimeIsNamedAndLeftOutOfBothSides) {
  const std::string next = ops_csv("b.csv", {"A,1,0,0,100", "B,2,0,-3000000000,3000000900"});
  EXPECT_THAT(diff({run({{"A", 100}, {"B", 900}}), next}, "each", 0),
              AllOf(HasSubstr("Kernel time: 100 to 100 ns"), HasSubstr("impossible_time")));
}

TEST_F(Gates, AnImpossibleGapHidesNoDurationFromABudget) {
  const std::string next = ops_csv("b.csv", {"A,1,0,0,100", "A,2,0,-3000000000,900"});
  EXPECT_THAT(cli({"diff", next, "--budget", write("b.toml", "[[op]]\nname = 'A'\nmax_ns = 200\n")}, 1),
              HasSubstr("900 ns against a limit of 200"));
}

TEST_F(Gates, OneBadBaselineDoesNotOpenTheGateInSilence) {
  EXPECT_THAT(diff({run({{"A", 100}}), run({{"A", 100}}), run({{"A", 300}}), run({{"A", 400}})}, "median", 0),
              HasSubstr("changed by +300.0%, and passes only because the baselines differ"));
}

TEST_F(Gates, EachOpIsAllowedItsOwnNoise) {
  const Words bases{run({{"Noisy", 100}, {"Steady", 100}}), run({{"Noisy", 120}, {"Steady", 101}}),
                    run({{"Noisy", 85}, {"Steady", 100}})};
  for (const char* gate : {"each", "median"}) {
    diff({bases[0], bases[1], bases[2], run({{"Noisy", 125}, {"Steady", 100}})}, gate, 0);
    diff({bases[0], run({{"Noisy", 125}, {"Steady", 100}}), "--baseline", bases[1], "--baseline", bases[2]},
         gate, 0);
    EXPECT_THAT(diff({bases[0], bases[1], bases[2], run({{"Noisy", 100}, {"Steady", 115}})}, gate, 1),
                HasSubstr("\"Steady\" grew"));
    EXPECT_THAT(diff({bases[0], bases[1], bases[2], run({{"Noisy", 200}, {"Steady", 100}})}, gate, 1),
                HasSubstr("its noise is 52.7%"));
  }
  EXPECT_THAT(diff({bases[0], run({{"Other", 1}}), bases[1]}, "each", 2), HasSubstr("no op in common"));
}

TEST_F(Gates, ABudgetLimitsNamedOps) {
  const std::string base = run({{"Matmul", 100}, {"Matmul", 300}, {"Add", 100}});
  const auto budget = [&](const char* text) { return write("budget.toml", text); };
  cli({"diff", base, "--budget", budget("[[op]]\nname = 'Mat*'\nmax_ns = 300\nmean_ns = 2e2\n")});
  EXPECT_THAT(cli({"diff", base, "--budget", budget("[[op]]\nname = 'Matmul'\ntotal_ns = 399\n")}, 1),
              HasSubstr("400 ns against a limit of 399"));
  EXPECT_THAT(cli({"diff", base, "--budget", budget("[[op]]\nname = 'Gone'\nmax_ns = 1\n")}, 1),
              HasSubstr("nothing of that name"));
  const std::string slower = run({{"Matmul", 100}, {"Matmul", 300}, {"Add", 130}});
  diff({base, slower, "--budget", budget("[[op]]\nname = 'Add'\nmax_regression = 50\n")}, "each", 0);
  diff({base, slower, "--budget", budget("[[op]]\nname = 'Add'\nmax_regression = 20\n")}, "total", 1);
  for (const auto& [text, cause] : {std::pair("[[op]]\nname = 'Add'\nmax_nss = 1\n", "budget.toml:3"),
                                    {"[[op]]\nname = 'Add'\n", "sets no limit"},
                                    {"[[op]]\nname = 'Add'\nmax_ns = nan\n", "finite"},
                                    {"", "sets no limit"}})
    EXPECT_THAT(cli({"diff", base, base, "--budget", budget(text)}, 2), HasSubstr(cause));
}

TEST_F(Gates, ABudgetLimitsZones) {
  const LoggedRun launch;
  const std::string log =
      write("log.csv",
            card_log(launch.rows() + launch.row(1100, "read", "START") + launch.row(1150, "read", "END") +
                     launch.row(1200, "read", "START") + launch.row(1280, "read", "END")));
  cli({"diff", log, "--budget",
       write("budget.toml", "[[zone]]\nname = 'read'\nmax_ns = 80\ntotal_ns = 130\n")});
  EXPECT_THAT(cli({"diff", log, "--format", "junit", "--budget",
                   write("budget.toml", "[[zone]]\nname = 'read'\nmax_ns = 79\n")},
                  1),
              AllOf(HasSubstr(R"(failures="1")"), HasSubstr("80 ns against a limit of 79")));
}

TEST_F(Gates, ASignpostLeavesTheWarmUpOut) {
  const auto with_warm_up = [&](const char* name, const char* ns) {
    return ops_csv(name, {fmt::format("A,1,0,0,{},", ns), "go,,,,,signpost", "B,2,0,0,100,"}, ",OP TYPE");
  };
  const Words files{with_warm_up("a.csv", "100"), with_warm_up("b.csv", "900")};
  diff(files, "total", 1);
  diff({files[0], files[1], "--start-signpost", "go"}, "total", 0);
}

}  // namespace
}  // namespace opstamp::test
