#include "sim/thread_team.hpp"

#include <gmock/gmock.h>

#include <latch>

#include "host/base/error.hpp"
#include "sim/sim_device.hpp"

namespace opstamp::sim {
namespace {

TEST(ThreadTeam, RunsEachJobOnceInRoundsOfEverySize) {
  constexpr size_t kMaxJobs = 65;
  for (const size_t threads : {1, 2, 3, 16}) {
    ThreadTeam team(threads, kMaxJobs);
    for (size_t round = 0; round < 3000; ++round) {
      std::vector<int> runs(round * 7 % (kMaxJobs + 1));
      team.run(runs.size(), [&](size_t index) { ++runs.at(index); });
      ASSERT_EQ(runs, std::vector<int>(runs.size(), 1)) << threads << " threads, round " << round;
    }
  }
}

// Job 0 is the caller's first and job 2 the helper's, and neither ends before the other has begun.
TEST(ThreadTeam, PassesOnWhatAHelperThrowsAndWorksAfterwards) {
  ThreadTeam team(2, 4);
  std::latch both(2);
  const auto fail = [&](size_t index) {
    if (index % 2 == 0) both.arrive_and_wait();
    if (index >= 2) throw Error("job " + std::to_string(index));
  };
  EXPECT_THAT([&] { team.run(4, fail); }, testing::ThrowsMessage<Error>(testing::StrEq("job 2")));
  EXPECT_NO_THROW(team.run(4, [](size_t /*index*/) {}));
}

TEST(ThreadTeam, LeavesAFewJobsToTheCaller) {
  ThreadTeam team(8, 3);
  const std::thread::id caller = std::this_thread::get_id();
  team.run(3, [&](size_t /*index*/) { EXPECT_EQ(std::this_thread::get_id(), caller); });
}

TEST(ThreadTeam, ADeviceNeedsAThread) {
  EXPECT_THAT([] { make_device({.threads = 0}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("at least 1 thread")));
}

}  // namespace
}  // namespace opstamp::sim
