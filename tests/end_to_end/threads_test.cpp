// The count of host threads changes no result.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

// Every tile writes to one word of the first and reads it back, so each value tells the order of arrival.
constexpr const char* kRacingKernel = R"(volatile uint32_t mine, seen, contested;
void kernel_main() {
  const uint32_t place = opstamp::core_y() * 4 + opstamp::core_x();
  for (uint32_t i = 0; i < 12; ++i) {
    OPSTAMP_ZONE("round");
    mine = place << 8 | i;
    asm volatile("fence");
    opstamp::async_write(&mine, opstamp::on_core(0, 0, &contested), 4);
    opstamp::async_read(opstamp::on_core(0, 0, &contested), &seen, 4);
    for (uint32_t spin = 0; spin < 20 + place; ++spin) mine = mine + spin;
    opstamp::read_barrier();
    opstamp::write_barrier();
    OPSTAMP_DATA("seen", seen);
  }
  if (opstamp::arg(0) == 1 && place == 6) __builtin_trap();
  while (opstamp::arg(0) == 2) mine = mine + 1;
})";

class Threads : public Project {
 protected:
  enum Ending : uint8_t { kReturn, kTrap, kHang };

  static std::string racing(Ending ending, std::string_view device = "") {
    return fmt::format(
        "[device]\ngrid = [4, 3]\n{}\n[[step]]\nop = 'race'\nbrisc = 'k.cpp'\nncrisc = 'k.cpp'\nargs = [{}]\n"
        "repeat = 2",
        device, static_cast<int>(ending));
  }

  // Less the columns that come from the real clock.
  static Rows device_ops(const Result& result) {
    Rows ops = result.ops();
    for (Row& op : ops) std::erase_if(op, [](const auto& cell) { return cell.first.starts_with("HOST "); });
    return ops;
  }

  Result run_on(const std::string& threads, const std::string& workload, Arguments flags) const {
    flags.insert(flags.end(), {"--threads", threads});
    return run(workload, flags, "out" + threads);
  }

  // Returns the run on one thread.
  Result expect_same(const std::string& workload, const Arguments& flags, int status) const {
    kernel(kRacingKernel);
    Result one = run_on("1", workload, flags);
    EXPECT_EQ(one.status, status) << one.text;
    for (const char* threads : {"2", "64"}) {
      const Result many = run_on(threads, workload, flags);
      EXPECT_EQ(many.status, status) << many.text;
      EXPECT_TRUE(many.log() == one.log()) << threads;
      EXPECT_EQ(many.findings(), one.findings()) << threads;
      EXPECT_EQ(device_ops(many), device_ops(one)) << threads;
    }
    return one;
  }
};

TEST_F(Threads, TransfersThatRaceEndTheSameUnderAudit) {
  const Result result = expect_same(racing(kReturn), {"--audit"}, 0);
  EXPECT_THAT(result.log().where({{"zone name", "seen"}}), SizeIs(2 * 12 * 2 * 12));
}

TEST_F(Threads, TheRetireTraceGivesTheSameDurations) {
  expect_same(racing(kReturn), {"--no-profile", "--dispatch", "slow"}, 0);
}

TEST_F(Threads, TwoDevicesRunTheSame) { expect_same(racing(kReturn, "count = 2"), {}, 0); }

TEST_F(Threads, ATrapStopsEveryRiscAtTheSamePlace) {
  EXPECT_THAT(expect_same(racing(kTrap), {"--audit"}, 1).findings().column("kind"),
              testing::Contains("trap"));
}

TEST_F(Threads, AHangStopsEveryRiscAtTheSamePlace) {
  EXPECT_THAT(expect_same(racing(kHang), {"--max-cycles", "20000"}, 1).findings().column("kind"),
              testing::Contains("hang"));
}

TEST_F(Threads, WavesAreTheSameAndAFailureToWriteThemIsReported) {
  kernel(kRacingKernel);
  const auto with_waves = [&](const char* threads, const std::string& path) {
    return run_on(threads, racing(kReturn), {"--waves", path, "--waves-core", "3,2"});
  };
  ASSERT_STATUS(with_waves("1", folder_ / "1.vcd"), 0);
  ASSERT_STATUS(with_waves("2", folder_ / "2.vcd"), 0);
  EXPECT_TRUE(read_text(folder_ / "1.vcd") == read_text(folder_ / "2.vcd"));
  const Result full = with_waves("2", "/dev/full");
  ASSERT_STATUS(full, 2);
  EXPECT_THAT(full.text, HasSubstr("No space left"));
}

TEST_F(Threads, ABadCountIsRefused) {
  for (const std::string count : {"0", "-1", "1025", "two", "1.5"}) {
    const Result result = cli({"run", "--threads=" + count});
    ASSERT_STATUS(result, 2);
    EXPECT_THAT(result.text, HasSubstr("--threads: \"" + count + "\" is not a whole number from 1 to 1024"));
  }
}

}  // namespace
}  // namespace opstamp::test
