#include <gmock/gmock.h>

#include "host/compat/zones/figures.hpp"
#include "host/query/report/advice.hpp"

namespace opstamp::test {
namespace {

class Balance : public testing::Test {
 protected:
  void add(uint16_t x, Risc risc, std::optional<uint64_t> cycles, const std::string& zone = "",
           uint64_t total = 0) {
    RiscRun run{.origin = {.where = {0, {x, 0}, risc}}, .kernel = {0, cycles}};
    if (!zone.empty()) run.totals.push_back({.value = total, .site = sites_.intern({zone, "k.cpp", 1})});
    runs_.push_back(run);
  }

  std::optional<report::CoreBalance> measure() {
    report::BalanceSink sink;
    sink.begin({.chip = {.clock_mhz = 500}}, sites_);
    const Launch launch{.serial = 1};
    sink.op({.launch = launch, .runs = runs_});
    return sink.find(1, 0);
  }

 private:
  SiteTable sites_;
  std::vector<RiscRun> runs_;
};

TEST_F(Balance, FindsTheSlowestCoreAndWhatItWaitsFor) {
  add(0, Risc::kTrisc0, 1000);
  add(1, Risc::kBrisc, 5000, "CB-WAIT-FRONT", 4900);
  add(1, Risc::kNcrisc, 4500, "a user's sum zone", 4400);
  add(1, Risc::kTrisc0, 4000, "CB-COMPUTE-WAIT-FRONT", 3000);
  Ops ops;
  report::RatedLine op{{&ops, ops.append(OpKind::kDevice, "matmul")}};
  op.time_ns = 10000;
  op.balance = measure();
  ASSERT_TRUE(op.balance);
  EXPECT_EQ(op.balance->slowest_core.x, 1);
  EXPECT_EQ(op.balance->slowest_risc, Risc::kBrisc);
  EXPECT_EQ(op.balance->busiest_risc, Risc::kNcrisc);
  EXPECT_THAT(
      report::advise_on_op(op, {}),
      testing::ElementsAre(testing::HasSubstr("waits 75% of the time, longest in CB-COMPUTE-WAIT-FRONT"),
                           testing::HasSubstr("core (1,0) takes 10.0 µs against a mean of 6.0 µs")));
}

TEST_F(Balance, AKernelThatNeverEndedLeavesNoFigures) {
  add(0, Risc::kBrisc, 1000);
  add(1, Risc::kBrisc, std::nullopt);
  EXPECT_FALSE(measure());
}

}  // namespace
}  // namespace opstamp::test
