// Against what tt-perf-report 1.2.4 gave for public ops CSVs.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "tests/report/support.hpp"

namespace opstamp::test {
namespace {

constexpr const char* kEightDevices = "bh_8xp150_deepseek_v3_d_p";

class ReportOnPublicFiles : public ReportCommand {
 protected:
  void SetUp() override {
    const char* data = std::getenv("OPSTAMP_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "OPSTAMP_TEST_DATA is not set";
    reports_ = std::filesystem::path(data) / "ops-reports";
  }

  std::string input(const std::string& stem) const { return reports_ / (stem + ".csv"); }
  void compare(const std::string& stem, bool is_merged) const;

  // Some have CRLF line ends.
  Rows read_expected(const std::string& file) const {
    std::string text = read_text(file);
    std::erase(text, '\r');
    return read_csv(write("expected.csv", text));
  }

  std::filesystem::path reports_;
};

void expect_cell(const std::string& ours, const std::string& theirs, double tolerance,
                 const std::string& place) {
  char* end = nullptr;
  const double number = std::strtod(theirs.c_str(), &end);
  if (theirs.empty() || *end != '\0' || ours.empty()) {
    EXPECT_EQ(ours, theirs == "nan" ? "" : theirs) << place;
  } else {
    EXPECT_NEAR(std::stod(ours), number, tolerance + 1e-9 * std::abs(number)) << place;
  }
}

void ReportOnPublicFiles::compare(const std::string& stem, bool is_merged) const {
  const std::string expected = reports_ / "expected" / (stem + (is_merged ? "" : ".unmerged"));
  Words words{input(stem), "--ignore-signposts"};
  if (!is_merged) words.emplace_back("--no-merge-devices");
  const Rows ours = table(words);
  const Rows theirs = read_expected(expected + ".csv");
  ASSERT_EQ(ours.size(), theirs.size());
  for (size_t i = 0; i < theirs.size(); ++i) {
    for (auto [column, cell] : theirs[i]) {
      if (column == "Advice") continue;
      // No conv in these files asks for a split reader.
      if (cell.ends_with(" SR]")) cell.erase(cell.size() - 4, 3);
      expect_cell(ours[i].at(column), cell, 0, fmt::format("row {}, {}", i, column));
    }
  }
  const Rows our_stacks = stacked();
  const Rows their_stacks = read_expected(expected + "_stacked.csv");
  ASSERT_EQ(our_stacks.size(), their_stacks.size());
  for (const Row& stack : their_stacks) {
    Row key{{"Op Code", stack.at("Op Code")}};
    if (!is_merged) key["Device"] = stack.at("Device");
    const Row our_stack = our_stacks.only(key);
    for (const auto& [column, cell] : stack) {
      // Theirs is pooled over the devices.
      if (!is_merged && column.starts_with("Weighted")) continue;
      expect_cell(our_stack.at(column), cell, 0.01, fmt::format("{}, {}", stack.at("Op Code"), column));
    }
  }
}

TEST_F(ReportOnPublicFiles, SignpostsMatch) { compare("bh20_oft_integral_image_trace", true); }
TEST_F(ReportOnPublicFiles, MatmulsMatch) { compare("bh_64_clip_encoder_1", true); }
TEST_F(ReportOnPublicFiles, ConvolutionsMatch) { compare("bh_p100_dlv3", true); }
TEST_F(ReportOnPublicFiles, MergedDevicesMatch) { compare(kEightDevices, true); }
TEST_F(ReportOnPublicFiles, SeparateDevicesMatch) { compare(kEightDevices, false); }

TEST_F(ReportOnPublicFiles, EveryFileOpensAndFitsTheTerminal) {
  size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(reports_)) {
    if (!entry.is_regular_file()) continue;
    ++files;
    for (const size_t columns : {80, 140}) {
      std::istringstream text(report({entry.path()}, 0, columns));
      EXPECT_THAT(text.str(), HasSubstr("Stacked summary"));
      for (std::string line; std::getline(text, line);) {
        const size_t width = std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; });
        ASSERT_LE(width, columns) << line;
      }
    }
  }
  EXPECT_GE(files, 6U);
}

TEST_F(ReportOnPublicFiles, ALostRowLeavesTwentySixOps) {
  std::string text = read_text(input(kEightDevices));
  const size_t row = text.find("\nMatmulDeviceOperation,");
  text.erase(row, text.find('\n', row + 1) - row);
  const Rows whole = table({input(kEightDevices)});
  const Rows cut = table({write("cut.csv", text)});
  EXPECT_EQ(cut.size(), 26U);
  EXPECT_EQ(cut.column("Device Time"), whole.column("Device Time"));
}

TEST_F(ReportOnPublicFiles, SaysWhatTheNumbersHide) {
  EXPECT_THAT(report({input(kEightDevices)}),
              AllOf(HasSubstr("device 7 takes 6,907.4 µs, and device 1 only 3,500.5 µs"),
                    HasSubstr("looks like compilation")));
  EXPECT_THAT(report({input("bh20_oft_integral_image_trace")}),
              HasSubstr("the file's clock is 1350 MHz, but it is rated as wormhole"));
  EXPECT_THAT(report({input("bh20_oft_integral_image_trace"), "--arch", "bh20"}), Not(HasSubstr("MHz")));
  EXPECT_THAT(report({input("no_device_data_2024_08")}), HasSubstr("no device time for 1 device op"));
}

}  // namespace
}  // namespace opstamp::test
