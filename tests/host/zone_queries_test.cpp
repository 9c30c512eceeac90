// Queries over a store that is filled by hand.
#include <gmock/gmock.h>

#include "host/query/tables/interrupts.hpp"
#include "host/query/zones/longest_launches.hpp"
#include "host/query/zones/zone_tally.hpp"
#include "host/store/zone_builder.hpp"

namespace opstamp {
namespace {

class ZoneQueries : public testing::Test {
 protected:
  // A run of zones that lie side by side.
  RiscRun add_run(Risc risc, const std::vector<std::pair<uint64_t, uint64_t>>& zones, uint64_t lost = 0) {
    RiscRun run{.origin = {.where = {0, {}, risc}}, .lost_markers = lost};
    ZoneBuilder builder;
    builder.start(store.start_run(run.origin.where), false);
    for (const auto& [begin, end] : zones) {
      builder.begin(Layer::kUser, {.cycle = begin, .site = site});
      builder.end(Layer::kUser, 0, {.cycle = end, .site = site});
    }
    run.rows = builder.finish();
    store.add_run(run);
    return run;
  }

  std::optional<uint64_t> running_cycles(Risc risc, uint64_t begin, uint64_t end) {
    store.profile.run.is_from_dump = true;
    return tables::Interrupts(store).running_cycles({0, {}, risc}, {.begin_cycle = begin, .end_cycle = end});
  }

  Store store{{.keeps_runs = true}};
  SiteId site = store.profile.sites.intern({"walk", "k.cpp", 1});
};

TEST_F(ZoneQueries, RunningCyclesLeaveOutHigherLevelsOfInterruptOnce) {
  add_run(Risc::kIrq1, {{100, 200}, {500, 530}});
  add_run(Risc::kIrq2, {{120, 150}, {540, 545}});
  EXPECT_EQ(running_cycles(Risc::kBrisc, 0, 1000), 865U);
  EXPECT_EQ(running_cycles(Risc::kBrisc, 210, 490), 280U);
  EXPECT_EQ(running_cycles(Risc::kIrq1, 100, 200), 70U);
  EXPECT_EQ(running_cycles(Risc::kIrq2, 120, 150), 30U);
}

TEST_F(ZoneQueries, RunningCyclesAreUnknownWhereAnInterruptsMarkersWereLost) {
  add_run(Risc::kIrq1, {{500, 530}, {700, 710}}, 40);
  EXPECT_EQ(running_cycles(Risc::kBrisc, 400, 1000), std::nullopt);
  EXPECT_EQ(running_cycles(Risc::kBrisc, 600, 1000), 390U);
}

TEST_F(ZoneQueries, ARecursiveZonesStallAndCorrectedTimeAreCountedOnce) {
  ZoneBuilder builder;
  builder.start(store.start_run({}), true);
  for (const uint64_t cycle : {100, 200}) builder.begin(Layer::kUser, {.cycle = cycle, .site = site});
  builder.begin(Layer::kUser, {.cycle = 300, .site = SiteTable::stall()});
  builder.add_overhead(50);
  builder.end(Layer::kUser, 2, {.cycle = 350, .site = SiteTable::stall()});
  builder.end(Layer::kUser, 1, {.cycle = 800, .site = site});
  builder.end(Layer::kUser, 0, {.cycle = 900, .site = site});
  const RiscRun run{.stall_cycles = 50, .rows = builder.finish()};
  const ZoneTotal total = SiteTotals().of({&run, 1}, store.profile.sites, {}).back().total;
  EXPECT_EQ(total.count, 2U);
  EXPECT_EQ(total.total_cycles, 800U);
  EXPECT_EQ(total.stall_cycles, 50U);
  EXPECT_EQ(total.corrected_cycles, 750U);
}

TEST_F(ZoneQueries, TheLongestLaunchesKeepTheirFiguresAndOfEqualsTheEarliest) {
  // Each launch takes three lines.
  page::LongestLaunches longest(6);
  Launch launch;
  for (const uint64_t cycles : {10, 30, 30, 90, 30}) {
    RiscRun run = add_run(Risc::kBrisc, {{0, cycles}});
    run.kernel = {0, cycles};
    ++launch.serial;
    longest.launch(store, {.launch = launch, .runs = {&run, 1}});
  }
  for (const uint32_t serial : {1, 3, 5}) EXPECT_EQ(longest.find(serial, 0), nullptr) << serial;
  ASSERT_TRUE(longest.find(2, 0) && longest.find(4, 0));
  EXPECT_EQ(longest.find(4, 0)->zones.at(0).figures.total, 90U);
}

}  // namespace
}  // namespace opstamp
