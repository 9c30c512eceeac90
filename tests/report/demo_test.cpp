#include "tests/report/support.hpp"

namespace opstamp::test {
namespace {

TEST_F(ReportCommand, NamesTheDemosBadlyShardedOp) {
  ASSERT_EQ(run_process({OPSTAMP_CLI, "run", "-o", path("out")}).value().status, 0);
  const nlohmann::json ops = json({path("out")}).at("ops");
  ASSERT_EQ(ops.size(), 6U);
  const nlohmann::json& core = ops[0].at("slowest_core");
  EXPECT_EQ(core.at("core").dump(), "[0,0]");
  EXPECT_EQ(core.at("pages"), 9);
  EXPECT_EQ(core.at("mean_pages"), 4.0);
  EXPECT_GT(core.at("max_us").get<double>(), 8 * core.at("min_us").get<double>());
  EXPECT_GT(core.at("compute_percent").get<double>(), 80);
  for (size_t i = 1; i < ops.size(); ++i) EXPECT_THAT(ops[i].dump(), Not(HasSubstr("Badly sharded")));
  EXPECT_THAT(report({path("out")}),
              AllOf(HasSubstr("Advice\n1. Matmul: 2 ops"), HasSubstr("Op 7, 128 x 64 x 128: "),
                    HasSubstr("Badly sharded: core (0,0)"),
                    HasSubstr("holds 9 pages of \"product\" against a mean of 4.0")));
}

}  // namespace
}  // namespace opstamp::test
