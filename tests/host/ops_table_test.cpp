#include <fmt/core.h>
#include <gmock/gmock.h>

#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/expect/expected_launches.hpp"
#include "host/ingest/ops/appender.hpp"
#include "host/query/ops/op_arguments.hpp"

namespace opstamp::test {
namespace {

std::vector<std::string> listed_arguments(const Ops& ops) {
  std::vector<std::string> lines;
  each_argument(ops, [&](size_t row, const OpArgument& argument) {
    lines.push_back(fmt::format("{} {}={}{}", row, argument.name, argument.text,
                                argument.number ? fmt::format(" is {}", *argument.number) : ""));
  });
  return lines;
}

TEST(NullableColumn, KeepsNullsZerosAndWideValuesAcrossChunks) {
  NullableColumn<int64_t> column;
  column.set(1, 0);
  column.set(2, 7);
  column.set(3, -5'000'000'000);
  column.set(5000, 9);
  EXPECT_THAT(
      (std::array{column[0], column[1], column[2], column[3], column[2000], column[5000], column[9000]}),
      testing::ElementsAre(std::nullopt, 0, 7, -5'000'000'000, std::nullopt, 9, std::nullopt));
}

TEST(OpsTable, RowsEndInLaunchOrderAndRepeatsShareADescription) {
  Ops ops;
  const SiteTable sites;
  OpsAppender appender(ops, {}, sites);
  const Launch first{
      .serial = 1, .op_id = OpId{7}, .name = "relu (torch)", .details = {.attributes = {{"dim", "-1"}}}};
  const Launch second{.serial = 2, .op_id = OpId{8}, .name = "again", .details = first.details};
  appender.add_signpost(1, {"between"});
  appender.add_launch({.order = 2, .launch = second});
  appender.add_launch({.order = 0, .launch = first});
  appender.finish(Findings());
  EXPECT_THAT((std::array{ops.op_id[0], ops.op_id[1], ops.op_id[2]}),
              testing::ElementsAre(7, std::nullopt, 8));
  EXPECT_EQ(ops.kind(0), OpKind::kDevice);
  EXPECT_EQ(ops.kind(1), OpKind::kSignpost);
  EXPECT_EQ(ops.find(2, 0), 2);
  EXPECT_EQ(ops.find(2, 1), std::nullopt);
  EXPECT_EQ(ops.descriptions.size(), 1);
}

TEST(OpsTable, AnExpectedNameIsKnownBeforeItsLaunchIsAppended) {
  Findings findings;
  ExpectedLaunches expected({{.op_id = OpId{7}, .name = "first"}, {0, OpId{7}, 0, "second"}}, findings);
  const Launch launch{.serial = 1, .op_id = OpId{7}, .name = "(unnamed)"};
  const std::array runs{RiscRun{.origin = {.op_id = OpId{7}}}};
  for (const char* name : {"first", "second", "(unnamed)"}) {
    EXPECT_EQ(expected.name_of(launch, 0), name);
    expected.take({.launch = launch, .runs = runs});
  }
  EXPECT_EQ(expected.name_of(launch, 1), "first");
  expected.finish();
  ASSERT_EQ(findings.all().size(), 1);
  EXPECT_EQ(findings.all()[0].message, "device 0: op 7 ran, and more often than expected");
}

TEST(OpsTable, AnAttributesCellIsSplitOnlyBetweenItsAttributes) {
  TableReader table(source_of("OP CODE,ATTRIBUTES\n"
                              "a,{'config': 'Config(w=2; h={'x': '1'; 'y': '2'})'; 'eps': '1e-3'; 'n': 4}\n"
                              "b,{}\nc,free text\n"),
                    "ops.csv", std::array{kOpsKeyColumn});
  Findings findings;
  EXPECT_THAT(listed_arguments(read_ops_csv(table, findings)),
              testing::ElementsAre("0 config=Config(w=2; h={'x': '1'; 'y': '2'})", "0 eps=1e-3 is 0.001",
                                   "0 n=4 is 4", "2 attributes=free text"));
}

TEST(OpsTable, AKernelsArgumentsFollowItsAttributes) {
  Ops ops;
  const SiteTable sites;
  OpsAppender appender(ops, {}, sites);
  appender.add_graph_event({.name = "spin", .arguments = {{"args", "[3, 4000000000]"}, {"semaphores", "0"}}});
  appender.add_graph_event({.type = GraphEvent::Type::kLaunch, .depth = 1, .op_id = OpId{7}, .serial = 1});
  const Launch launch{.serial = 1, .op_id = OpId{7}, .details = {.attributes = {{"mode", "a, b"}}}};
  appender.add_launch({.launch = launch});
  EXPECT_THAT(listed_arguments(ops),
              testing::ElementsAre("0 mode=a, b", "0 arg0=3 is 3", "0 arg1=4000000000 is 4000000000"));
}

}  // namespace
}  // namespace opstamp::test
