#include <gmock/gmock.h>

#include <opstamp/host.hpp>

#include "host/render/csv/csv.hpp"

namespace opstamp::test {
namespace {

RiscRun run_on(uint16_t x, Risc risc, Interval firmware, Interval kernel) {
  return {.origin = {.where = {0, {x, 0}, risc}}, .firmware = firmware, .kernel = kernel};
}

TEST(OpTable, SpansRunOverAllCoresAndGapsFollowDeviceTime) {
  const Launch launch;
  const std::vector first{
      run_on(0, Risc::kBrisc, {100, 900}, {130, 500}), run_on(0, Risc::kTrisc0, {105, 800}, {120, 700}),
      run_on(1, Risc::kNcrisc, {110, 950}, {160, 261}), run_on(2, Risc::kBrisc, {90, 200}, {})};
  const std::vector second{run_on(0, Risc::kTrisc1, {1000, 1200}, {1050, 1100})};
  OpTable table;
  table.op({0, launch, 0, nullptr, second});
  table.op({1, launch, 0, nullptr, first});
  const std::vector<OpRow> rows = table.take_rows(Findings());
  const OpRow& row = rows.at(1);
  EXPECT_EQ(length_of(row.firmware), 860);
  EXPECT_EQ(length_of(row.kernel), 580);
  EXPECT_EQ(row.mover_begin_cycle, 130);
  EXPECT_EQ(row.first_to_last_start, 40);
  EXPECT_EQ(row.core_kernel_min, 101);
  EXPECT_EQ(row.core_kernel_max, 580);
  EXPECT_EQ(row.core_kernel_mean, 340.5);
  EXPECT_THAT(row.risc_kernel, testing::ElementsAre(370, 101, 580, std::nullopt, std::nullopt, std::nullopt));
  EXPECT_EQ(row.core_count, 3);
  EXPECT_EQ(row.op_to_op, 0);
  EXPECT_EQ(rows[0].op_to_op, 350);
  EXPECT_EQ(rows[0].op_to_op_movers, std::nullopt);
  EXPECT_EQ(rows[0].first_to_last_start, std::nullopt);
}

TEST(OpTable, NanosecondsRoundHalfToEven) {
  EXPECT_EQ(to_ns(int64_t{1350}, 1350), 1000);
  EXPECT_EQ(to_ns(int64_t{1}, 2000), 0);
  EXPECT_EQ(to_ns(int64_t{3}, 2000), 2);
  EXPECT_EQ(to_ns(int64_t{-3}, 2000), -2);
  EXPECT_EQ(to_ns(int64_t{1} << 60, 1000), int64_t{1} << 60);
  EXPECT_EQ(to_ns(340.5, 1000), 340);
}

TEST(Csv, NamesStayPlainText) {
  EXPECT_EQ(csv_text("plain name"), "plain name");
  EXPECT_EQ(csv_text("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text("two\nlines\x1b"), R"(two\nlines\x1b)");
}

TEST(IntelHex, ReadsRecordsAndNamesTheLineOfABadOne) {
  const auto parse = [](const char* text) { return parse_intel_hex(text, 0x10000000, 16); };
  EXPECT_EQ(parse(":020000041000EA\r\n:02000100ABCD85\n:00000001FF"),
            (std::vector{std::byte{0}, std::byte{0xAB}, std::byte{0xCD}}));
  const auto refuses = [&](const char* text, const char* complaint) {
    EXPECT_THAT([&] { parse(text); }, testing::ThrowsMessage<Error>(testing::StartsWith(complaint)));
  };
  refuses(":020000041000EA\n:02000100ABCD86", "2: the record's checksum is wrong");
  refuses(":02000100ABCD85", "1: the record lies outside");
  refuses(":020000041000EA\n", "2: the file has no end record");
}

}  // namespace
}  // namespace opstamp::test
