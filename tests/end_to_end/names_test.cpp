// A name means nothing but itself, and an op has the same name in every output.
#include "tests/end_to_end/project.hpp"
#include "tests/support/captures.hpp"

namespace opstamp::test {
namespace {

using Names = Project;

TEST_F(Names, OurLogImportsAsItsCaptureDecodesWhateverItsZonesAreCalled) {
  kernel(R"(void kernel_main() {
  for (int i = 0; i < 4; ++i) { OPSTAMP_ZONE("DISPATCH"); }
  { OPSTAMP_ZONE("BRISC-FW"); OPSTAMP_ZONE("BRISC-KERNEL"); OPSTAMP_ZONE("PROFILER-STALL"); }
  { OPSTAMP_SUM_ZONE("DMA-math"); opstamp::sleep(5000); }
  { OPSTAMP_SUM_ZONE("CB-WAIT-FRONT"); opstamp::sleep(5000); }
})");
  const Result recorded = run(one_launch("", "dispatcher = true"));
  ASSERT_STATUS(recorded, 0);
  const Result imported = cli({"decode", recorded.folder / "profile_log_device.csv"}, "again");
  ASSERT_STATUS(imported, 0);
  EXPECT_EQ(imported.verdict().at("launches"), "1");
  EXPECT_EQ(imported.ops().only().at(kKernelNs), recorded.ops().only().at(kKernelNs));
  for (const Result& result : {recorded, imported}) {
    EXPECT_EQ(result.zones().only({{"ZONE", "DISPATCH"}}).at("COUNT"), "4");
    EXPECT_THAT(read_text(result.folder / "reports/time.txt"), Not(HasSubstr("Wait ")));
    EXPECT_THAT(cli({"report", result.folder, "--json"}, "").text, HasSubstr("\"wait_percent\": 0.0"));
  }
}

TEST_F(Names, AUsersZoneJoinsNoFirmwareZoneInADiff) {
  const auto record = [&](int cycles, const std::string& folder) {
    kernel(fmt::format(R"(void kernel_main() {{
      {{ OPSTAMP_ZONE("TRISC-FW"); opstamp::sleep({}); }}
    }})",
                       cycles));
    return cli({"run", write("w.toml", "[device]\ngrid = [1, 1]\n[[step]]\nop = 'a'\ntrisc0 = 'k.cpp'\n")},
               folder);
  };
  const Result base = record(1000, "base");
  ASSERT_STATUS(base, 0);
  EXPECT_THAT(cli({"diff", base.folder, record(9000, "next").folder, "--max-regression", "5"}, "").text,
              HasSubstr("the zone that grew most is \"TRISC-FW\" on TRISC_0 (k.cpp:"));
}

TEST_F(Names, FromExpectReachTheHangMessageAndTheZoneSummary) {
  kernel("void kernel_main() { { OPSTAMP_ZONE(\"before\"); } for (;;) asm volatile(\"\"); }");
  const Result hung = run(one_launch(""), {"--max-cycles", "20000"});
  ASSERT_STATUS(hung, 1);
  // As in a dump's capture, the host's record says nothing of the op.
  std::vector<Record> records = records_of(read_text(hung.folder / kCaptureName));
  for (Record& record : records) {
    if (auto* launch = std::get_if<Launch>(&record))
      *launch = {launch->serial, launch->op_id, "(unnamed)", launch->cores};
  }
  const Result named = cli({"decode", write("bare.opstamp", capture_of(records)), "--expect",
                            write("list.csv", "GLOBAL CALL COUNT,OP CODE\n1,softmax\n")},
                           "named");
  ASSERT_STATUS(named, 1);
  EXPECT_THAT(named.findings().only({{"kind", "hang"}}).at("message"),
              HasSubstr("op 1 \"softmax\" was still running"));
  EXPECT_THAT(read_text(named.folder / "reports/halt.txt"),
              AllOf(HasSubstr("op 1 \"softmax\""), Not(HasSubstr("unnamed"))));
  EXPECT_EQ(named.zones().only({{"ZONE", "before"}}).at("OP CODE"), "softmax");
}

}  // namespace
}  // namespace opstamp::test
