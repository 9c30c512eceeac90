// Public ops CSVs. tests/interop/test_tt_tools.py compares their figures with tt-perf-report's.
#include <algorithm>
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

  std::filesystem::path reports_;
};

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

TEST_F(ReportOnPublicFiles, AdviceLeadsWithSlowConvolutions) {
  const nlohmann::json result = json({input("segformer_2025_02")});
  EXPECT_EQ(result["ranked_advice"][0]["name"], "OptimizedConvNew");
  EXPECT_THAT(result["ranked_advice"][0]["points"][0]["text"].get<std::string>(),
              AllOf(HasSubstr("Op 1084"), HasSubstr("PM IDEAL of 28.8 µs")));
  EXPECT_EQ(std::ranges::count_if(
                result["ops"],
                [](const nlohmann::json& op) { return op.dump().find("Uneven work") != std::string::npos; }),
            21);
}

TEST_F(ReportOnPublicFiles, AdviceLeadsWithALayerNormOnOneCore) {
  const nlohmann::json advice = json({input("bh_64_clip_encoder_1")})["ranked_advice"];
  EXPECT_THAT(advice[0].dump(), AllOf(HasSubstr("LayerNorm"), HasSubstr("1 of 64 cores")));
  for (const nlohmann::json& item : advice) {
    if (item["name"].get<std::string>().starts_with("MinimalMatmul")) {
      EXPECT_THAT(item.dump(), Not(HasSubstr("no block sizes")));
    }
  }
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
