// The stamp unit on the tile. tests/interop/ has the other cores, random programs and standalone firmware.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

using StampUnit = Project;

TEST_F(StampUnit, KeepsOrCountsEveryMarkerUnderEachPolicy) {
  kernel(kStepsKernel);
  for (const std::string policy : {"stall", "drop", "overwrite"}) {
    const Result result = run(one_launch("750", "drain_interval_cycles = 5000\non_full = '" + policy + "'"),
                              {"--stamp", "unit", "--audit"});
    ASSERT_STATUS(result, 0);
    const Rows log = brisc_log(result);
    const int64_t lost = result.verdict().number("markers_lost");
    EXPECT_EQ(2 * durations(log, "step").size() + log.where({{"zone name", "index"}}).size() + lost, 3 * 750);
    EXPECT_EQ(lost == 0, policy == "stall");
  }
}

TEST_F(StampUnit, AKernelThatWasBuiltForItIsRefusedBySoftwareFirmware) {
  const auto built = KernelBuilder(sdk_).build({{kernel(kStepsKernel)}, {"OPSTAMP_STAMP_UNIT"}});
  EXPECT_THAT(
      [&] {
        session()->launch({"one", OpId{1}, {}, {built}, {1}});
      },
      testing::ThrowsMessage<Error>(HasSubstr("must be built with OPSTAMP_STAMP_UNIT")));
}

}  // namespace
}  // namespace opstamp::test
