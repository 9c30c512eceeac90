// The data in report.html. tests/interop drives the page itself.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <protozero/varint.hpp>

#include "host/base/files.hpp"
#include "host/compat/zones/lanes.hpp"
#include "host/render/html/report_page.hpp"

namespace opstamp {
namespace {

// Throws if the file is over its stated size.
nlohmann::json page_data(const std::filesystem::path& input, const PageLimits& limits = {}) {
  const TemporaryFolder folder;
  export_page(std::filesystem::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1" / input, folder / "page.html", {},
              limits);
  const std::string html = read_file(folder / "page.html", 25'000'000);
  const size_t start = html.find('{', html.find(R"(id="data")"));
  return nlohmann::json::parse(html.substr(start, html.find("</script>", start) - start));
}

nlohmann::json page_data_of_text(const std::string& csv, const PageLimits& limits = {}) {
  const TemporaryFolder folder;
  write_file(folder / "input.csv", csv);
  return page_data(folder / "input.csv", limits);
}

std::string ops_named(int count, const std::function<std::string(int)>& name,
                      const std::string& attributes = "") {
  std::string csv = "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE KERNEL DURATION [ns],ATTRIBUTES\n";
  for (int i = 0; i < count; ++i)
    csv += fmt::format("{},tt_dnn_device,{},{},{}\n", name(i), i + 1, 1000 + i, attributes);
  return csv;
}

// One launch, with zones after each other.
std::string log_of_zones(int count, const std::function<std::string(int)>& name, const std::string& file) {
  std::string csv =
      "ARCH: wormhole_b0, CHIP_FREQ[MHz]: 1000\nPCIe slot, core_x, core_y, RISC processor type, timer_id, "
      "time[cycles since reset], data, run host ID, trace id, trace id counter, zone name, type, source "
      "line, "
      "source file, meta data\n";
  int cycle = 0;
  const auto stamp = [&](const std::string& zone, std::string_view type) {
    csv += fmt::format("0,1,1,BRISC,1,{},0,1,,,{},ZONE_{},1,{},\n", cycle += 7, zone, type, file);
  };
  stamp("BRISC-FW", "START");
  for (int i = 0; i < count; ++i) {
    for (const char* type : {"START", "END"}) stamp(name(i), type);
  }
  stamp("BRISC-FW", "END");
  return csv;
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

TEST(Page, CutsLongOpNamesAndKeepsThemApart) {
  // The file holds each "<" in six bytes.
  const nlohmann::json data =
      page_data_of_text(ops_named(5000, [](int i) { return std::string(2000, '<') + std::to_string(i); }));
  EXPECT_EQ(data["ops"].size(), 5000U);
  EXPECT_EQ(data["kinds"][0][1], std::string(256, '<') + "...");
  EXPECT_EQ(data["kinds"][4999][1], std::string(256, '<') + "... (5000)");
  EXPECT_EQ(data["cuts"], nlohmann::json({"Op names are cut to 256 bytes; opstamp report has them whole."}));
  EXPECT_EQ(page_data("ops")["cuts"], nlohmann::json::array());
}

TEST(Page, LeavesOutRowsOnlyWhenTheShortestNamesDoNotFit) {
  const nlohmann::json data =
      page_data_of_text(ops_named(70'000, [](int i) { return std::string(41, '<') + std::to_string(i); }));
  EXPECT_EQ(data["rowCount"], 70'000);
  EXPECT_THAT(data["ops"].size(), testing::AllOf(testing::Gt(50'000U), testing::Lt(70'000U)));
  EXPECT_EQ(data["kinds"].size(), data["ops"].size());
  EXPECT_EQ(data["cuts"], nlohmann::json({"Op names are cut to 40 bytes; opstamp report has them whole."}));
}

TEST(Page, CutsLongAttributesAndSaysSoInTheOpsDetails) {
  const nlohmann::json note = page_data_of_text(ops_named(
      1, [](int) { return "op"; }, std::string(50'000, 'a')))["notes"]["0"];
  EXPECT_EQ(note["arguments"][0][1], std::string(20'000, 'a') + "...");
  EXPECT_EQ(note["advice"].back(), "To keep this file small, text here is cut to 20000 bytes.");
}

TEST(Page, CutsNamesOfZonesAndFilesAndThenLeavesThemOut) {
  const std::string file = std::string(2000, 'd') + "/k.cpp";
  const nlohmann::json few = page_data_of_text(log_of_zones(
      1, [](int) { return std::string(2000, 'z'); }, file));
  EXPECT_EQ(few["sites"].back(), nlohmann::json({std::string(1024, 'z') + "...",
                                                 std::string(1024, 'd') + ".../k.cpp", 1, "user"}));

  const nlohmann::json many = page_data_of_text(log_of_zones(
      10'000, [](int i) { return std::string(50, '<') + std::to_string(i); }, "k"));
  const size_t unnamed = many["siteCount"].get<size_t>() - many["sites"].size();
  EXPECT_THAT(unnamed, testing::AllOf(testing::Gt(2000U), testing::Lt(3000U)));
  EXPECT_EQ(many["cuts"][0], "Names of zones and files are cut to 40 bytes; opstamp zones has them whole.");
  EXPECT_THAT(many["cuts"][1].get<std::string>(), testing::StartsWith("Names are left out for 2"));
}

TEST(Page, CutsALongFinding) {
  std::string log = log_of_zones(0, {}, "k");
  log += fmt::format("0,1,1,NCRISC,1,9,0,1,,,{},ZONE_START,1,k,\n", std::string(5000, 'z'));
  const nlohmann::json data = page_data_of_text(log);
  EXPECT_EQ(data["verdict"]["findings"]["open_zone"]["messages"][0].get<std::string>().size(), 2003U);
  EXPECT_THAT(data["cuts"],
              testing::Contains("Findings are cut to 2000 bytes; findings.json has them whole."));
}

TEST(Page, LeavesOutLanesThatDoNotFit) {
  std::string log = log_of_zones(0, {}, "k");
  for (int core = 0; core < 2000; ++core) {
    for (int step = 0; step < 128; ++step) {
      log += fmt::format("{},{},{},NCRISC,1,{},0,1,,,z,ZONE_{},1,k,\n", core / 64, core / 8 % 8, core % 8,
                         10 + step, step < 64 ? "START" : "END");
    }
  }
  const nlohmann::json data = page_data_of_text(log, {.timeline_bytes = 3});
  EXPECT_EQ(data["cuts"],
            nlohmann::json({fmt::format(
                "The timeline has the first {} of 2001 RISCs; an export for Perfetto has them all.",
                data["timeline"]["lanes"].size())}));
}

}  // namespace
}  // namespace opstamp
