// The importers' fast and spilling paths give what their plain ones give.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "host/base/digits.hpp"
#include "host/compat/import_device_log.hpp"
#include "host/compat/ops/sheet_reader.hpp"
#include "host/ingest/csv/byte_marks.hpp"

namespace opstamp::test {
namespace {

TEST(ImportPaths, VectorAndPortableMarksAgreeOnEveryByteInEveryPlace) {
  for (const char separator : {',', ';', '\t', '|'}) {
    for (size_t first = 0; first < 256; ++first) {
      std::array<char, kMarkedBytes> block{};
      for (size_t i = 0; i < block.size(); ++i) block[i] = static_cast<char>(first + 7 * i);
      const ByteMarks fast = mark_bytes(block.data(), separator);
      const ByteMarks plain = mark_bytes_portably(block.data(), separator);
      ASSERT_EQ(fast.separators, plain.separators);
      ASSERT_EQ(fast.unusual, plain.unusual);
    }
  }
}

TEST(ImportPaths, DigitsOfEveryLengthAreReadAndAnyOtherByteIsRefused) {
  for (size_t size = 1; size < 20; ++size) {
    const std::string digits = std::string("9876543210987654321").substr(0, size);
    uint64_t count = 0;
    ASSERT_TRUE(parse_digits(digits, count));
    ASSERT_EQ(count, std::stoull(digits));
    for (size_t change = 0; change < 256 * size; ++change) {
      std::string cell = digits;
      const char letter = cell[change / 256] = static_cast<char>(change);
      ASSERT_EQ(parse_digits(cell, count), letter >= '0' && letter <= '9') << cell;
    }
  }
}

TEST(ImportPaths, CellsSplitAlikeAtEveryOffsetInABlock) {
  for (size_t width = 1; width < 3 * kMarkedBytes; ++width) {
    const std::string wide(width, 'x');
    const std::string text = fmt::format("K,L,M\n{0},b,c\n{0}, b\t,c\r\n{0},\"b\",c\n{0},b,c", wide);
    TableReader table(source_of(text), "table", std::array<std::string_view, 1>{"K"});
    for (int row = 0; row < 4; ++row) {
      ASSERT_TRUE(table.next());
      ASSERT_THAT(std::vector(table.cells().begin(), table.cells().end()),
                  testing::ElementsAre(wide, "b", "c"));
    }
    EXPECT_FALSE(table.next());
  }
}

// All that a log's import says, as text.
class Transcript final : public ProfileSink {
 public:
  Transcript(std::string_view log, size_t held_rows) {
    Profile profile;
    TableReader table(source_of(log), "log", kDeviceLogKeyColumns);
    import_device_log(table, *this, profile, held_rows);
    for (const Finding& finding : profile.findings.all()) text += finding.message + '\n';
    findings = profile.findings.all().size();
  }

  void markers(const Origin& origin, std::span<const Marker> markers) override {
    for (const Marker& marker : markers) {
      text += fmt::format("{} {} {} {} {}\n", origin.serial, origin.where.core.x, name_of(origin.where.risc),
                          marker.cycle, index_of(marker.site));
    }
  }
  void zones(const Origin& /*origin*/, std::span<const Zone> zones) override {
    for (const Zone& zone : zones) text += fmt::format("{} to {}\n", zone.begin_cycle, zone.end_cycle);
    zone_count += zones.size();
  }
  void op(const OpRecord& op) override { text += fmt::format("op {}\n", value_of(op.launch.op_id)); }

  std::string text;
  size_t zone_count = 0;
  size_t findings = 0;
};

// Twelve launches on three cores. Some share an id, and some have none.
std::vector<std::string> rows_of_launches(int zones) {
  std::vector<std::string> rows;
  for (const int id : {1, 0, 2, 0, 3, 2, 0, 4, 5, 6, 0, 7}) {
    for (int x = 0; x < 3; ++x) {
      const auto add = [&](std::string_view mark) {
        rows.push_back(fmt::format("0,{},1,BRISC,{},{},{}\n", x, rows.size(), id, mark));
      };
      add("BRISC-FW,begin");
      for (int zone = 0; zone < (id == 3 ? zones : 2); ++zone) {
        add("step,begin");
        add("step,end");
      }
      add("BRISC-FW,end");
    }
  }
  return rows;
}

std::string log_of_rows(std::span<const std::string> rows) {
  return fmt::format(
      "CHIP_FREQ[MHz]: 1000\nPCIe slot,core_x,core_y,RISC processor type,time[cycles since reset],"
      "run host ID,zone name,type\n{}",
      fmt::join(rows, ""));
}

TEST(ImportPaths, SpilledRowsGiveWhatHeldRowsGive) {
  std::vector<std::string> rows = rows_of_launches(20);
  std::mt19937 random(1);
  for (int round = 0; round < 6; ++round) {
    const std::string log = log_of_rows(rows);
    const Transcript held(log, kHeldLogRows);
    for (const size_t held_rows : {1, 7, 40, 200}) EXPECT_EQ(Transcript(log, held_rows).text, held.text);
    std::ranges::shuffle(rows, random);
    rows.resize(rows.size() - 5 * round);
  }
}

TEST(ImportPaths, ALaunchLongerThanMemoryHoldsKeepsEveryZone) {
  const std::string log = log_of_rows(rows_of_launches(20000));
  const Transcript spilled(log, 10000);
  EXPECT_EQ(spilled.zone_count, 3 * (11 * 3 + 20001));
  EXPECT_EQ(spilled.findings, 4);  // the untagged launches, whose cores run one after another
  EXPECT_TRUE(spilled.text == Transcript(log, kHeldLogRows).text);
}

TEST(ImportPaths, AStreamedSheetHasItsColumnsAndRefusesTheSameRows) {
  std::string text = "OP CODE,NOTE,CORE COUNT\n";
  for (int row = 0; row < 1030; ++row)
    text += fmt::format("op{},n,{}\n", row, row % 500 == 11 ? "many" : "007");
  TableReader table(source_of(text), "ops", std::array{kOpsKeyColumn});
  Findings findings;
  std::vector<std::vector<std::string>> rows;
  stream_ops_sheet(table, findings, {{"op code"}, [&](const OpsSheet& part) {
                                       rows.insert(rows.end(), part.rows.begin(), part.rows.end());
                                     }});
  ASSERT_EQ(rows.size(), 1027);
  EXPECT_THAT(rows.back(), testing::ElementsAre("op1029", "7"));
  EXPECT_EQ(findings.all().size(), 3);
}

}  // namespace
}  // namespace opstamp::test
