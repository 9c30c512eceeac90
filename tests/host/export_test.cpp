#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <protozero/pbf_reader.hpp>

#include "host/export/trace_export.hpp"
#include "host/model/files.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {
namespace {

class Export : public testing::Test {
 protected:
  std::string exported(const std::filesystem::path& input, TraceFormat format) {
    export_trace(input, format, folder_ / "trace");
    return read_text(folder_ / "trace");
  }

  // "NAME OP_ID START_NS LENGTH_NS", in the file's order.
  std::vector<std::string> chrome_slices(const std::filesystem::path& input) {
    const auto trace = nlohmann::json::parse(exported(input, TraceFormat::kChrome));
    std::vector<std::string> slices;
    for (const auto& event : trace.at("traceEvents")) {
      if (event.at("ph") != "X") continue;
      const auto ns = [&](const char* key) { return std::floor(event.at(key).get<double>() * 1000); };
      slices.push_back(fmt::format("{} {} {} {}", event.at("name").get<std::string>(),
                                   event.at("args").at("op_id").get<uint32_t>(), ns("ts"), ns("dur")));
    }
    return slices;
  }

  // By TrackEvent's type.
  std::map<uint32_t, size_t> perfetto_events(const std::filesystem::path& input) {
    const std::string bytes = exported(input, TraceFormat::kPerfetto);
    std::map<uint32_t, size_t> counts;
    for (protozero::pbf_reader trace(bytes); trace.next(1);) {
      for (protozero::pbf_reader packet = trace.get_message(); packet.next(11);) {
        for (protozero::pbf_reader event = packet.get_message(); event.next(9);) ++counts[event.get_uint32()];
      }
    }
    return counts;
  }

  TemporaryFolder folder_;
};

TEST_F(Export, ADeviceLogsZonesComeParentsFirstWithTheirOpIdsAndExactLengths) {
  std::string log =
      "ARCH: x, CHIP_FREQ[MHz]: 500\nPCIe slot,core_x,core_y,RISC processor type,time[cycles since "
      "reset],run host ID,zone name,type\n";
  const auto add = [&](int cycle, const char* mark) {
    log += fmt::format("0,1,1,BRISC,{},9,{}\n", 400000000000 + cycle, mark);
  };
  add(0, "BRISC-FW,ZONE_START");
  // Enough to put the firmware zone's length in a part of the file that is already written.
  for (int i = 1; i <= 4000; ++i) {
    add(10 * i, "a\"b,ZONE_START");
    add(10 * i + 3, "a\"b,ZONE_END");
  }
  add(50001, "BRISC-FW,ZONE_END");
  write_file(folder_ / "log.csv", log);
  const std::vector<std::string> slices = chrome_slices(folder_ / "log.csv");
  ASSERT_EQ(slices.size(), 4002);
  EXPECT_EQ(slices[0], "BRISC-FW 9 0 100002");
  EXPECT_EQ(slices[4000], "a\"b 9 80000 6");
  EXPECT_EQ(slices[4001], "(unnamed) 9 0 100002");
}

TEST_F(Export, BothFormatsHaveASliceForEachZoneAndOpEvenAfterLossAndATrap) {
  for (const char* name : {"clean", "rough", "ops"}) {
    const Outputs golden{std::filesystem::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1" / name};
    const Rows ops = golden.ops();
    const size_t slices = golden.log().where({{"type", "ZONE_START"}}).size() + ops.size() -
                          ops.where({{"DEVICE FW END CYCLE", ""}}).size();
    EXPECT_EQ(chrome_slices(golden.folder).size(), slices) << name;
    std::map<uint32_t, size_t> events = perfetto_events(golden.folder);
    EXPECT_EQ(events[1], slices) << name;
    EXPECT_EQ(events[2], slices) << name;
    EXPECT_EQ(events[4], golden.log().where({{"type", "TS_DATA"}}).size()) << name;
  }
}

}  // namespace
}  // namespace opstamp::test
