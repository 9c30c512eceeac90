// The data in report.html. tests/interop drives the page itself.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <protozero/varint.hpp>

#include "host/base/files.hpp"
#include "host/compat/zones/lanes.hpp"
#include "host/render/html/report_page.hpp"

namespace opstamp {
namespace {

nlohmann::json page_data(const std::string& capture, const PageLimits& limits = {}) {
  const TemporaryFolder folder;
  export_page(std::filesystem::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1" / capture, folder / "page.html",
              {}, limits);
  const std::string html = read_file(folder / "page.html", 1 << 30);
  const size_t start = html.find('{', html.find(R"(id="data")"));
  return nlohmann::json::parse(html.substr(start, html.find("</script>", start) - start));
}

// How many zones the packed spans stand for.
uint64_t zones_in(const std::string& packed) {
  uint64_t zones = 0;
  const char* next = packed.data();
  const auto take = [&] { return protozero::decode_varint(&next, packed.data() + packed.size()); };
  while (next != packed.data() + packed.size()) {
    const uint64_t head = take();
    for (uint64_t skip = 2 + (head & 1) + (head >> 1 & 1); skip > 0; --skip) take();
    zones += (head & 2) != 0 ? take() : 1;
  }
  return zones;
}

TEST(Page, PacksSpansAndMergesThoseWithinTheGrain) {
  page::SpanRow row;
  row.add({1000, 1010, 3, 8}, 0);
  row.add({1015, 1020, 4, 8, 1, page::kStall}, 0);
  row.add({1300, 1300, 3, 9, 1, 0, (uint64_t{2} << 32) + 7}, 0);
  EXPECT_EQ(page::SpanRow(row).finish(),
            std::string("\x19\x00\x0A\x08\x22\x05\x05\x01\x01\x1D\x98\x02\x00\x09\x07\x02", 16));
  row.coarsen(100);
  EXPECT_EQ(row.first_cycle(), 1000U);
  EXPECT_EQ(row.finish(), std::string("\x03\x00\x14\x08\x01\x02\x1D\x98\x02\x00\x09\x07\x02", 13));
}

TEST(Page, TimelineStaysInItsBudgetAndCountsEveryZone) {
  const SiteTable sites;
  page::Lanes lanes(4000);
  lanes.begin({}, sites);
  for (uint64_t i = 0; i < 100'000; ++i) {
    lanes.markers({}, std::array{Marker{.cycle = 30 * i, .type = MarkerType::kZoneStart},
                                 Marker{.cycle = 30 * i + 9, .type = MarkerType::kZoneEnd}});
  }
  EXPECT_GT(lanes.grain_cycles(), 0U);
  const std::string packed = lanes.take().begin()->second.zones.at(0).finish();
  EXPECT_THAT(packed.size(), testing::AllOf(testing::Gt(500U), testing::Lt(4020U)));
  EXPECT_EQ(zones_in(packed), 100'000U);
}

TEST(Page, EveryGoldenCaptureGivesOne) {
  for (const std::string name : {"clean", "rough", "bare", "ops"}) {
    const nlohmann::json data = page_data(name);
    EXPECT_EQ(data["ops"].size(), data["rowCount"]) << name;
    EXPECT_FALSE(data["notes"].empty()) << name;
    EXPECT_EQ(data["timeline"]["lanes"].empty(), name == "bare") << name;
  }
}

TEST(Page, SaysHowManyRowsThereWereAndKeepsTheLongestOpsDetails) {
  const nlohmann::json whole = page_data("ops");
  const nlohmann::json few = page_data("ops", {.op_rows = 2});
  EXPECT_EQ(few["ops"].size(), 2U);
  EXPECT_EQ(few["rowCount"], whole["ops"].size());

  const nlohmann::json brief = page_data("ops", {.note_bytes = 1});
  ASSERT_EQ(brief["notes"].size(), 1U);
  const nlohmann::json& kept_ns = whole["ops"][std::stoi(brief["notes"].begin().key())][4];
  for (const nlohmann::json& op : whole["ops"]) EXPECT_LE(op[4], kept_ns);
}

}  // namespace
}  // namespace opstamp
