#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <protozero/pbf_reader.hpp>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/compat/zones/trace_clock.hpp"
#include "host/render/folder/visualizer_export.hpp"
#include "host/render/trace/trace_export.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {
namespace {

class Export : public testing::Test {
 protected:
  static std::filesystem::path golden(const char* name) {
    return std::filesystem::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1" / name;
  }

  // Two ops, with a data marker in the second, in tt-metal's layout of 2025-10.
  std::filesystem::path metal_log(std::string_view name = "log.csv") {
    write_file(
        folder_ / name,
        "ARCH: wormhole_b0, CHIP_FREQ[MHz]: 1000\n"
        "PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], data, "
        "run host ID, trace id, trace id counter, zone name, type, source line, source file, meta data\n"
        "0,1,2,BRISC,11,7000,0,1024,,,BRISC-FW,ZONE_START,433,brisc.cc,\n"
        "0,1,2,BRISC,12,7100,0,1024,,,BRISC-FW,ZONE_END,433,brisc.cc,\n"
        "0,1,2,BRISC,11,7500,0,2048,,,BRISC-FW,ZONE_START,433,brisc.cc,\n"
        "0,1,2,BRISC,13,7600,18446744073709551615,2048,,,size\\,TS_DATA,9,reader.cpp,\n"
        "0,1,2,BRISC,12,7800,0,2048,,,BRISC-FW,ZONE_END,433,brisc.cc,\n");
    return folder_ / name;
  }

  // A signpost, launch 7 on two devices, and a host op. Device 1's clock is 5000 ns ahead of device 0's.
  std::filesystem::path timed_capture(uint64_t enqueue_ns) {
    std::vector<Record> records{RunInfo{.devices = 2, .profiled = false}};
    for (const uint16_t device : {0, 1})
      records.emplace_back(SyncPoint{device, 90, 110, 100 + device * 5000U});
    records.emplace_back(Signpost{"go", 1, SharedTime{200, 200}});
    records.emplace_back(Launch{1, OpId{7}, "add", {{0, 0}}, {0, 0, 0, 0, 0}});
    for (const uint16_t device : {0, 1}) {
      const uint64_t begin_cycle = 1000 + device * 5100U;
      const Interval span{begin_cycle, begin_cycle + 400};
      const uint64_t sent_ns = enqueue_ns + device * uint64_t{50};
      records.emplace_back(LaunchEnd{.serial = 1,
                                     .device = device,
                                     .done_cycle = 9000,
                                     .traced = {{{device, {0, 0}, Risc::kBrisc}, 1, span, span}},
                                     .enqueue = SharedTime{sent_ns, sent_ns + 50}});
    }
    records.emplace_back(HostOp{OpId{8}, "argmax", {}, 10, 30, SharedTime{2000, 2600}});
    records.emplace_back(RunEnd{});
    write_file(folder_ / "capture", capture_of(records));
    return folder_ / "capture";
  }

  std::string exported(const std::filesystem::path& input, TraceFormat format) {
    export_trace(input, format, folder_ / "trace");
    return read_text(folder_ / "trace");
  }

  // "NAME OP_ID START_NS LENGTH_NS", in the file's order.
  std::vector<std::string> chrome_slices(const std::filesystem::path& input) {
    const auto trace = nlohmann::json::parse(exported(input, TraceFormat::kChrome));
    std::vector<std::string> slices;
    for (const auto& event : trace.at("traceEvents")) {
      if (event.at("ph") != "X" || event.at("dur") == 0) continue;
      const auto ns = [&](const char* key) { return std::floor(event.at(key).get<double>() * 1000); };
      slices.push_back(fmt::format("{} {} {} {}", event.at("name").get<std::string>(),
                                   event.at("args").at("op_id").get<uint32_t>(), ns("ts"), ns("dur")));
    }
    return slices;
  }

  // The values of one fixed64 field of TrackEvent, for each event that has it.
  std::vector<std::vector<uint64_t>> perfetto_flows(const std::filesystem::path& input, uint32_t field) {
    const std::string bytes = exported(input, TraceFormat::kPerfetto);
    std::vector<std::vector<uint64_t>> flows;
    for (protozero::pbf_reader trace(bytes); trace.next(1);) {
      for (protozero::pbf_reader packet = trace.get_message(); packet.next(11);) {
        std::vector<uint64_t> ids;
        for (protozero::pbf_reader event = packet.get_message(); event.next(field);)
          ids.push_back(event.get_fixed64());
        if (!ids.empty()) flows.push_back(ids);
      }
    }
    return flows;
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
    const Outputs golden{Export::golden(name)};
    const Rows ops = golden.ops();
    const size_t slices = golden.log().where({{"type", "ZONE_START"}}).size() + ops.size() -
                          ops.where({{"DEVICE FW START CYCLE", ""}}).size();
    EXPECT_EQ(chrome_slices(golden.folder).size(), slices) << name;
    std::map<uint32_t, size_t> events = perfetto_events(golden.folder);
    EXPECT_EQ(events[1], slices) << name;
    EXPECT_EQ(events[2], slices) << name;
    EXPECT_EQ(events[4], golden.log().where({{"type", "TS_DATA"}}).size()) << name;
  }
}

TEST_F(Export, TheHostsWorkIsOnTheDevicesClockWithAnArrowToEachDevice) {
  const std::filesystem::path capture = timed_capture(300);
  EXPECT_THAT(chrome_slices(capture), testing::ElementsAre("enqueue add 7 100 100", "add 7 800 400",
                                                           "add 7 900 400", "argmax 8 1800 600"));
  const std::string json = exported(capture, TraceFormat::kChrome);
  EXPECT_THAT(json, testing::ContainsRegex(R"("name":"go",[^{]*"ts":0\.00025,)"));
  EXPECT_THAT(json, testing::HasSubstr(R"("flow_out":true,"bind_id":1,)"));
  EXPECT_THAT(json, testing::HasSubstr(R"("flow_in":true,"bind_id":1,)"));
  EXPECT_THAT(json, testing::HasSubstr(R"({"op_id":8,"real_ns":20})"));
  using Flows = std::vector<std::vector<uint64_t>>;
  EXPECT_EQ(perfetto_flows(capture, 47), (Flows{{1, 2}}));
  EXPECT_EQ(perfetto_flows(capture, 48), (Flows{{1}, {2}}));
}

TEST_F(Export, NoArrowPointsBackInTime) {
  const std::filesystem::path capture = timed_capture(1050);
  EXPECT_EQ(perfetto_flows(capture, 47), (std::vector<std::vector<uint64_t>>{{1}}));
  EXPECT_EQ(perfetto_flows(capture, 48).size(), 1);
}

TEST_F(Export, TheHostKeepsTimeWithTheSlowestDevice) {
  TraceClock clock;
  clock.begin({.devices = 2}, {});
  constexpr uint64_t kLate = uint64_t{1} << 62;
  clock.sync_point({0, 0, 0, kLate});
  clock.sync_point({0, 1'000'000, 1'000'000, kLate + 1'001'000});
  clock.sync_point({1, 0, 0, 0});
  clock.sync_point({1, 1'000'000, 1'000'000, 999'000});
  clock.markers({.where = {0}}, {{Marker{kLate + 3}}});
  clock.markers({.where = {1}}, {{Marker{0}}});
  clock.align({});
  EXPECT_EQ(clock.ns_at(0, kLate + 500'500), 500'500);
  EXPECT_EQ(clock.ns_at(1, 499'500), 499'500);
  EXPECT_EQ(clock.ns_at_host(500'000), 499'500);
  EXPECT_EQ(clock.ns_at_host(1'000'100), 999'100);
}

TEST_F(Export, NoHostTimeIsInventedForAnOlderCapture) {
  const std::string json = exported(golden("ops"), TraceFormat::kChrome);
  EXPECT_THAT(json, testing::Not(testing::HasSubstr("enqueue")));
  EXPECT_THAT(json, testing::Not(testing::HasSubstr("bind_id")));
  EXPECT_THAT(perfetto_flows(golden("ops"), 47), testing::IsEmpty());
}

TEST_F(Export, ATtMetalLogBecomesChromeJsonThatPerfettoDoesNotMisread) {
  EXPECT_THAT(chrome_slices(metal_log()),
              testing::ElementsAre("BRISC-FW 1024 0 100", "BRISC-FW 2048 500 300", "(unnamed) 1024 0 100",
                                   "(unnamed) 2048 500 300"));
  const std::string json = exported(metal_log(), TraceFormat::kChrome);
  EXPECT_THAT(json, testing::HasSubstr(R"("name":"size\u005c","loc":"reader.cpp:9")"));
  EXPECT_THAT(json, testing::HasSubstr(R"("value":"18446744073709551615")"));
  EXPECT_THAT(json, testing::HasSubstr(R"(BRISC: size\u005c":1.8446744073709552e+19})"));
}

TEST_F(Export, ATtMetalLogBecomesPerfettosProtobuf) {
  EXPECT_EQ(perfetto_events(metal_log()), (std::map<uint32_t, size_t>{{1, 4}, {2, 4}, {3, 1}, {4, 1}}));
}

TEST_F(Export, ATtMetalLogBecomesAVisualizerFolderThatCanBeWrittenAgainAndReadBack) {
  const Outputs out{folder_ / "new/folder"};
  export_for_visualizer(golden("clean"), out.folder);
  export_for_visualizer(metal_log(), out.folder);
  EXPECT_THAT(out.ops().column("GLOBAL CALL COUNT"), testing::ElementsAre("1024", "2048"));
  EXPECT_EQ(std::filesystem::file_size(out.folder / "tracy_profile_log_host.tracy"), 0);
  const Rows log = out.log();
  EXPECT_THAT(log.column("zone phase"), testing::ElementsAre("begin", "end", "begin", "TS_DATA", "end"));
  EXPECT_EQ(log.back().size(), 13);
  EXPECT_EQ(chrome_slices(out.folder), chrome_slices(metal_log()));
}

TEST_F(Export, TheVisualizerFolderNeverReplacesAnInputOrAProfile) {
  const auto refuses = [](const std::filesystem::path& input, const std::filesystem::path& folder,
                          const char* why, const InputOptions& options = {}) {
    EXPECT_THAT([&] { export_for_visualizer(input, folder, options); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(why)));
  };
  const std::filesystem::path log = metal_log("profile_log_device.csv");
  const std::string before = read_text(log);
  refuses(log, folder_ / ".", "its own input");
  refuses(golden("clean"), folder_.path(), "holds a profile");
  write_file(folder_ / "tracy_profile_log_host.tracy", "real");
  refuses(golden("clean"), folder_.path(), "holds a profile");
  EXPECT_EQ(read_text(log), before);

  export_for_visualizer(log, folder_ / "out");
  refuses(log, folder_ / "out", "its own input", {.expect = folder_ / "out/ops_perf_results.csv"});
  refuses(folder_ / "out/ops_perf_results.csv", folder_ / "other", "has no markers");
  write_file(folder_ / "empty", capture_of({RunInfo{}, RunEnd{}}));
  refuses(folder_ / "empty", folder_ / "other", "has no ops");
}

}  // namespace
}  // namespace opstamp::test
