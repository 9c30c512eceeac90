// The checks on op ids and times can fail, and say where.
#include "tests/end_to_end/project.hpp"
#include "tests/support/captures.hpp"

namespace opstamp::test {
namespace {

constexpr const char* kThreeOps =
    "[device]\ngrid = [2, 1]\n[[step]]\nop = 'steps'\nid = 7\nrepeat = 3\nbrisc = 'k.cpp'\nncrisc = "
    "'k.cpp'\nargs = [5]";

struct FaultCase {
  std::string fault;
  Row finding;
  size_t count;
};

void PrintTo(const FaultCase& fault, std::ostream* out) { *out << fault.fault; }

class Injected : public Project, public testing::WithParamInterface<FaultCase> {};

TEST_P(Injected, FaultIsNamedForEverySeedAndLeavesTheOtherOpsIntact) {
  kernel(kStepsKernel);
  const Result clean = run(kThreeOps, {}, "clean");
  for (int seed = 1; seed <= 8; ++seed) {
    const Result result = run(kThreeOps, {"--inject", GetParam().fault + "@8", "--seed", std::to_string(seed),
                                          "--audit", "--dispatch", seed % 2 == 0 ? "slow" : "fast"});
    ASSERT_STATUS(result, 1);
    EXPECT_EQ(result.verdict().at("ok"), "false");
    const Rows findings = result.findings();
    EXPECT_THAT(findings, SizeIs(GetParam().count));
    EXPECT_THAT(
        findings.where(GetParam().finding).where({{"op_id", "8"}, {"expected", "8"}, {"device", "0"}}),
        SizeIs(GetParam().count));
    EXPECT_THAT(findings.only({{"core", "[0,0]"}, {"risc", "NCRISC"}}).at("message"),
                AllOf(HasSubstr("device 0, core (0,0), NCRISC"), HasSubstr("op 8 \"steps\"")));
    const Rows ops = result.ops();
    EXPECT_THAT(ops.column("FINDINGS"), ElementsAre("", GetParam().finding.at("kind"), ""));
    for (const char* other : {"7", "9"}) {
      const Row op{{"GLOBAL CALL COUNT", other}};
      EXPECT_EQ(ops.only(op).at("MARKERS"), clean.ops().only(op).at("MARKERS"));
      // An op's span includes the skew between its tiles' starts, which dispatch decides. One kernel's does
      // not.
      const auto kernel_cycles = [&](const Outputs& outputs) {
        return outputs.zones().where(op).only({{"ZONE", "NCRISC-KERNEL"}}).number("MAX [cycles]");
      };
      EXPECT_NEAR(kernel_cycles(result), kernel_cycles(clean), 10);
      EXPECT_GE(ops.only(op).number(kKernelNs), kernel_cycles(result));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Faults, Injected,
    testing::Values(FaultCase{"stale-id", {{"kind", "op_id_mismatch"}, {"actual", "7"}}, 10},
                    FaultCase{"wrong-risc-id", {{"kind", "op_id_mismatch"}, {"actual", "7"}}, 1},
                    FaultCase{"skip-launch", {{"kind", "missing_launch"}}, 10},
                    FaultCase{"double-launch", {{"kind", "duplicate_launch"}, {"actual", "8"}}, 10},
                    FaultCase{"no-fence", {{"kind", "op_id_mismatch"}, {"actual", "0"}}, 10}));

using Validation = Project;

TEST_F(Validation, FaultsShowAtTheFirstLaunchAndAfterTheLaunchRingHasWrapped) {
  kernel(kStepsKernel);
  for (const std::string fault : {"stale-id", "wrong-risc-id", "skip-launch", "double-launch", "no-fence"}) {
    for (const std::string id : {"1", "11", "12"}) {
      const Result result =
          run(one_launch("1") + "repeat = 12",
              {"--inject", fmt::format("{}@{}", fault, id), "--dispatch", id == "12" ? "slow" : "fast"});
      ASSERT_STATUS(result, 1) << fault;
      EXPECT_THAT(result.findings().column("op_id"), Each(id)) << fault;
    }
  }
}

TEST_F(Validation, AuditFailsWhenATimestampAValueOrASiteIsAltered) {
  kernel(kStepsKernel);
  const Result result = run(one_launch("3"), {"--audit"});
  ASSERT_STATUS(result, 0);
  // After the header and the kernel zone's begin: a begin, a data marker and an end.
  const std::map<size_t, uint32_t> changes{{4, 1}, {13, 1}, {15, 8}, {16, 1}, {18, 1}, {19, 1}, {21, 2}};
  for (const auto& [word, change] : changes) {
    std::vector<Record> records = records_of(read_text(result.folder / kCaptureName));
    pages_of(records, Risc::kBrisc).front()->at(word) += change;
    const Result altered = cli({"decode", write("altered", capture_of(records))}, "again");
    ASSERT_STATUS(altered, 1) << word;
    EXPECT_THAT(altered.findings()
                    .only({{"kind", "audit_mismatch"}, {"risc", "BRISC"}, {"op_id", "1"}})
                    .at("message"),
                HasSubstr("where the retire trace has"));
    EXPECT_THAT(altered.text, HasSubstr("Audit FAILED"));
  }
}

TEST_F(Validation, AuditFailsWhenAMarkerIsRemovedWithoutACount) {
  kernel(kStepsKernel);
  std::vector<Record> records =
      records_of(read_text(run(one_launch("3"), {"--audit"}).folder / kCaptureName));
  PageWords& page = *pages_of(records, Risc::kBrisc).front();
  page.erase(page.begin() + 17, page.begin() + 21);
  page[0] -= 16;
  const Result altered = cli({"decode", write("altered", capture_of(records))}, "again");
  EXPECT_THAT(altered.findings().only().at("message"),
              HasSubstr("lacks 1 marker of the retire trace, and counts 0 as lost"));
}

TEST_F(Validation, ALaunchThatTheHostNeverSentIsUnexpected) {
  kernel(kStepsKernel);
  std::vector<Record> records =
      records_of(read_text(run(one_launch("1") + "repeat = 2").folder / kCaptureName));
  std::erase_if(records, [](const Record& record) {
    const auto* launch = std::get_if<Launch>(&record);
    const auto* end = std::get_if<LaunchEnd>(&record);
    return (launch != nullptr && launch->serial == 2) || (end != nullptr && end->serial == 2);
  });
  const Result altered = cli({"decode", write("altered", capture_of(records))}, "again");
  ASSERT_STATUS(altered, 1);
  EXPECT_THAT(altered.findings().where({{"kind", "unexpected_launch"}, {"actual", "2"}}), SizeIs(5));
}

}  // namespace
}  // namespace opstamp::test
