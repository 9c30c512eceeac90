// tt-metal's files, and files as people save them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <opstamp/host.hpp>
#include <regex>
#include <utility>

#include "host/base/files.hpp"
#include "host/ingest/csv/table_reader.hpp"
#include "host/render/text/text_reports.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kLogHead =
    "ARCH: wormhole_b0, CHIP_FREQ[MHz]: 500, Max Compute Cores: 64\n"
    "PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], data, run host ID, "
    "trace id, trace id counter, zone name, type, source line, source file, meta data\n";

// One launch on one RISC: outer holds A and then B.
std::vector<std::string> launch_rows(uint32_t id, uint64_t start, std::string_view replay = ",") {
  std::vector<std::string> rows;
  const std::array marks{"BRISC-FW,ZONE_START",
                         "BRISC-KERNEL,ZONE_START",
                         "outer,ZONE_START",
                         "A,ZONE_START",
                         "A,ZONE_END",
                         "B,ZONE_START",
                         "B,ZONE_END",
                         "outer,ZONE_END",
                         "BRISC-KERNEL,ZONE_END",
                         "BRISC-FW,ZONE_END"};
  rows.reserve(marks.size());
  for (const char* mark : marks)
    rows.push_back(fmt::format("0,1,2,BRISC,7,{},0,{},{},{},5,k.cc,\n",
                               300000000000 + start + 10 * rows.size(), id, replay, mark));
  return rows;
}

std::string launch_text(uint32_t id, uint64_t start, std::string_view replay = ",") {
  return fmt::format("{}", fmt::join(launch_rows(id, start, replay), ""));
}

std::string replaced(const std::string& text, const char* pattern, const char* with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

class Import : public testing::Test {
 protected:
  Outputs decoded(std::string_view log, std::string_view expected = "") {
    write_file(folder_ / "log.csv", log);
    write_file(folder_ / "expected.csv", expected);
    decode_to_folder(folder_ / "log.csv", folder_ / "out",
                     {.expect = expected.empty() ? "" : folder_ / "expected.csv"});
    return {folder_ / "out"};
  }

  std::string refusal_of(std::string_view log) {
    try {
      decoded(log);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  }

  TemporaryFolder folder_;
  std::string log_ = kLogHead + launch_text(1024, 0) + launch_text(2048, 500);
};

TEST_F(Import, ALogGivesItsOpsAndSaysThatIdsWereNotChecked) {
  const Outputs out = decoded(log_);
  EXPECT_THAT(out.ops().column(kKernelNs), ElementsAre("140", "140"));
  EXPECT_THAT(out.ops().column("OP TO OP LATENCY [ns]"), ElementsAre("0", "860"));
  EXPECT_EQ(out.verdict().at("ids_checked"), "false");
  EXPECT_THAT(out.findings(), IsEmpty());
  EXPECT_THAT([&] { decode_to_folder(out.folder, out.folder); },
              testing::ThrowsMessage<Error>(HasSubstr("would replace this input")));
}

TEST_F(Import, EveryHeaderGenerationIsRead) {
  const std::map<std::string, std::string> generations{
      {"stat value, Run ID, zone name, zone phase, source line, source file", "0,3,BRISC-KERNEL,{1},1,k.cc"},
      {"stat value, run ID, run host ID,  zone name, zone phase, source line, source file",
       "0,3,9,BRISC-KERNEL,{1},1,k.cc"},
      {"data, run ID, run host ID,  zone name, type, source line, source file",
       "0,3,9,BRISC-KERNEL,{0},1,k.cc"},
      {"data, run ID, run host ID,  zone name, type, source line, source file, meta data",
       "0,3,9,BRISC-KERNEL,{0},1,k.cc,"},
      {"data, run host ID,  zone name, type, source line, source file, meta data",
       "0,9,BRISC-KERNEL,{0},1,k.cc,"}};
  const std::string head =
      "Chip clock is at 1.2 GHz\nPCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since "
      "reset]";
  for (const auto& [columns, cells] : generations) {
    const Row op = decoded(fmt::format("{}, {}\n0,1,1,BRISC,8,1000,{}\n0,1,1,BRISC,8,1120,{}\n", head,
                                       columns, fmt::format(fmt::runtime(cells), "ZONE_START", "begin"),
                                       fmt::format(fmt::runtime(cells), "ZONE_END", "end")))
                       .ops()
                       .only();
    EXPECT_EQ(op.at(kKernelNs), "100");
    EXPECT_EQ(op.at("GLOBAL CALL COUNT"), columns.find("host") == std::string::npos ? "0" : "9");
  }
  std::string oldest = head + "\n";
  for (const int start : {0, 600}) {
    for (const int timer : {1, 2, 3, 4})
      oldest += fmt::format("0, 0, 0, NCRISC, {}, {}\n", timer, start + 120 * timer);
  }
  EXPECT_THAT(decoded(oldest).ops().column("DEVICE FW DURATION [ns]"), ElementsAre("300", "300"));
}

TEST_F(Import, AHeaderWithNoRowsSaysSo) {
  EXPECT_THAT(refusal_of(kLogHead), HasSubstr("has a header and no rows"));
}

TEST_F(Import, AnyOneRowRemovedAffectsOnlyItsZone) {
  for (const uint32_t id : {0, 2048}) {
    const std::string before = kLogHead + launch_text(id / 2, 0);
    const std::string after = launch_text(id * 2, 1000);
    const Rows whole = decoded(fmt::format("{}{}{}", before, launch_text(id, 500), after)).zones();
    ASSERT_THAT(whole, SizeIs(15));
    for (size_t gone = 0; gone < 10; ++gone) {
      std::vector<std::string> rows = launch_rows(id, 500);
      const std::string removed = std::exchange(rows[gone], "");
      const Outputs out = decoded(fmt::format("{}{}{}", before, fmt::join(rows, ""), after));
      const Row finding = out.findings().only();
      EXPECT_THAT(removed, HasSubstr(finding.at("zone") +
                                     (finding.at("kind") == "open_zone" ? ",ZONE_END" : ",ZONE_START")));
      EXPECT_THAT(out.ops().column("FINDINGS"), ElementsAre("", finding.at("kind"), ""));
      const Rows zones = out.zones();
      EXPECT_THAT(zones, AllOf(SizeIs(14), Each(testing::AnyOfArray(whole))));
    }
  }
}

TEST_F(Import, ABeginClosedByAnotherZonesEndNamesBoth) {
  std::vector<std::string> rows = launch_rows(7, 0);
  rows[4] = replaced(rows[4], ",A,", ",C,");
  const Outputs out = decoded(fmt::format("{}{}", kLogHead, fmt::join(rows, "")));
  EXPECT_THAT(out.findings().only({{"kind", "unpaired_marker"}}).at("message"),
              AllOf(HasSubstr("\"C\" ends"), HasSubstr("\"A\""), HasSubstr("log.csv:7")));
  EXPECT_EQ(out.findings().only({{"kind", "open_zone"}}).at("zone"), "A");
  EXPECT_THAT(out.zones().column("ZONE"),
              testing::UnorderedElementsAre("BRISC-FW", "BRISC-KERNEL", "outer", "B"));
}

TEST_F(Import, AStaleMarkerIsFlaggedAndLeftOutOfTheSpan) {
  const Outputs out = decoded(replaced(log_, "300000000510", "100"));
  EXPECT_EQ(out.findings().only().at("kind"), "clock_anomaly");
  EXPECT_THAT(out.ops().column(kKernelNs), ElementsAre("140", ""));
  EXPECT_THAT(out.ops().column("DEVICE FW DURATION [ns]"), Each("180"));
}

TEST_F(Import, AnOpsCsvNamesTheOpsAndChecksTheirIds) {
  const Outputs out = decoded(
      log_ + launch_text(2048, 1000) + launch_text(5, 1500) + launch_text(6, 2000, "0,1") +
          launch_text(6, 2500, "0,2"),
      "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE ID,METAL TRACE REPLAY SESSION ID,INPUT_0_X,INPUT_0_MEMORY\n"
      "here,signpost,,,,,\n\"=a,b\",tt_dnn_device,1024,0,,32,DEV_0_L1_INTERLEAVED\ntorch,python_fallback,9,,,"
      ",\n"
      "twice,tt_dnn_device,2048,0,,,\nabsent,tt_dnn_device,3072,0,,,\nr,tt_dnn_device,6,0,1,,\nr,tt_dnn_"
      "device,6,0,2,,\n");
  EXPECT_THAT(out.ops().column("OP CODE"),
              ElementsAre("here", "'=a,b", "twice", "(unnamed)", "(unnamed)", "r", "r"));
  EXPECT_THAT(out.ops().column("FINDINGS"),
              ElementsAre("", "", "", "duplicate_launch", "unexpected_launch", "", ""));
  EXPECT_EQ(out.ops()[1].at("INPUT_0_X_PAD[LOGICAL]"), "32");
  EXPECT_EQ(out.findings().only({{"kind", "missing_launch"}}).at("op_id"), "3072");
  EXPECT_EQ(out.verdict().at("ids_checked"), "true");
}

TEST_F(Import, AHostLogSuppliesNamesTensorsCachedOpsAndReplays) {
  const Outputs out =
      decoded(log_ + launch_text(6, 2000, "0,1") + launch_text(6, 2500, "0,2"), R"log(MessageName;total_ns
`TT_DNN_DEVICE_OP: "Matmul", 77, 0, 1024 ->
{"attributes": {"a": "f(x,y)"}, "input_tensors": [{"dtype": "BFLOAT16", "layout": "TILE", "shape": {"W": 1, "Z": 1, "Y": "32[19]", "X": 64},
 "storage_type": {"device_id": 0, "memory_config": {"buffer_type": "L1", "memory_layout": "WIDTH_SHARDED"}}}]}`;1
TT_SIGNPOST: here;2
`TT_DNN_DEVICE_OP: "Matmul", 77, 0, true, 2048`;3
TT_METAL_TRACE_BEGIN: 0, 0;4
`TT_DNN_DEVICE_OP: "Cut", 78, 0, 6 ->
{"attributes": {"a": "cut o`;5
TT_METAL_TRACE_END: 0, 0;6
TT_METAL_TRACE_BEGIN: 0, 1;7
`TT_DNN_DEVICE_OP: "Never", 79, 0, 8`;8
TT_METAL_TRACE_END: 0, 1;9
TT_METAL_TRACE_REPLAY: 0, 0;10
TT_METAL_TRACE_REPLAY: 0, 0;11
)log");
  EXPECT_THAT(out.findings(), IsEmpty());
  EXPECT_THAT(out.ops().column("OP CODE"), ElementsAre("Matmul", "here", "Matmul", "Cut", "Cut"));
  EXPECT_EQ(out.ops().at(2).at("INPUT_0_MEMORY"), "DEV_0_L1_WIDTH_SHARDED");
  EXPECT_EQ(out.ops().at(2).at("INPUT_0_Y_PAD[LOGICAL]"), "32[19]");
  EXPECT_EQ(out.ops().at(2).at("ATTRIBUTES"), "{'a': 'f(x;y)'}");
}

TEST_F(Import, AListStandsInForACapturesOwn) {
  const fs::path golden = fs::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1/clean";
  EXPECT_THAT(load_input(golden, std::vector<ProfileSink*>{}, {golden / kOpsName}).profile.findings.all(),
              IsEmpty());
  const Outputs out = decoded(read_text(golden / kCaptureName),
                              "OP CODE,GLOBAL CALL COUNT,DEVICE ID\nfirst,1,0\nother,2,0\n");
  EXPECT_THAT(out.findings().column("kind"), ElementsAre("missing_launch", "unexpected_launch"));
  EXPECT_THAT(out.findings().column("op_id"), ElementsAre("2", "70000"));
}

TEST_F(Import, OurOwnLogGivesTheSameSpansAsItsCapture) {
  const Outputs golden{fs::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1/clean"};
  const Outputs out = decoded(read_text(golden.folder / kDeviceLogName), read_text(golden.folder / kOpsName));
  EXPECT_THAT(out.findings(), IsEmpty());
  for (const char* column :
       {"OP CODE", kKernelNs, "DEVICE FW DURATION [ns]", "OP TO OP LATENCY [ns]", "MARKERS"}) {
    EXPECT_EQ(out.ops().column(column), golden.ops().column(column));
  }
}

TEST_F(Import, FilesAsPeopleSaveThemGiveTheCleanFilesResult) {
  const Rows clean = decoded(log_).ops();
  std::string utf16 = "\xFF\xFE";
  for (const char letter : replaced(log_, ",", "\t")) utf16 += {letter, '\0'};
  const std::vector<std::string> saved{
      "\xEF\xBB\xBF" + log_,
      replaced(log_, "\n", "\r\n"),
      replaced(log_, "\n", "\r"),
      utf16,
      replaced(log_, "\n", "\n\n,,,\n"),
      "My run, Tuesday\n" + log_,
      replaced(replaced(log_, "PCIe slot", "pcie SLOT"), "zone name", "Zone Name"),
      replaced(log_, "\n([^,\n]*),([^,\n]*),", "\n$2,$1,"),
      replaced(log_, ",", " ,  "),
      replaced(log_, "([^,\n]+)", "\"$1\""),
      replaced(replaced(log_, ",", ";"), "(300000000[0-9]{3}|: 500)", "$1,0"),
      log_.substr(0, log_.size() - 1)};
  for (const std::string& text : saved) EXPECT_EQ(decoded(text).ops(), clean) << text;
}

TEST_F(Import, ABadRowIsReportedWithItsLineAndARoundedFileWithItsCause) {
  const Outputs out =
      decoded(kLogHead + launch_text(1, 0) + "0,1,2,BRISC,7,soon,0,1,,,A,TS_EVENT,5,k.cc,\nstray\n" +
              launch_text(2, 500) + "0,1,2,BR");
  EXPECT_THAT(
      out.findings().column("message"),
      ElementsAre(
          HasSubstr("log.csv:13: the row was skipped, because \"time[cycles since reset]\" is \"soon\""),
          HasSubstr("log.csv:14"), HasSubstr("cut short")));
  EXPECT_THAT(out.ops().column(kKernelNs), ElementsAre("140", "140"));
  EXPECT_THAT(refusal_of(replaced(log_, "300000000[0-9]{3}", "3.00E+11")),
              HasSubstr("a spreadsheet has rounded it"));
  EXPECT_THAT(refusal_of(log_.substr(log_.find('\n'))),
              HasSubstr("no line above the header gives the clock"));
  EXPECT_THAT(refusal_of(replaced(log_, "timer_id", "core_x")),
              HasSubstr("columns 2 and 5 are both \"core_x\""));
}

TEST_F(Import, AnOpsCsvWithSemicolonsAndDecimalCommasIsRead) {
  write_file(folder_ / "ops.csv",
             "op code;Device Kernel Duration [ns];ATTRIBUTES\n\"a;b\";1234,5;\"{'x': '1'; 'y': "
             "\"\"2\"\"}\"\nshort\nc;1.234.567;\n");
  const Input input = load_input(folder_ / "ops.csv");
  EXPECT_THAT(input.sheet().rows, ElementsAre(ElementsAre("a;b", "1234.5", "{'x': '1'; 'y': \"2\"}"),
                                              ElementsAre("c", "1234567", "")));
  EXPECT_THAT(input.profile.findings.all().at(0).message, HasSubstr("ops.csv:3"));
  EXPECT_EQ(parse_number("1,234", false), 1234);
  EXPECT_EQ(parse_number("1,234", true), 1.234);
  EXPECT_EQ(parse_number("1.234,5", true), 1234.5);
  EXPECT_EQ(parse_count("12.000", true), std::nullopt);
  EXPECT_EQ(parse_count("1,0240E+03", true), 1024);
  EXPECT_EQ(parse_count("1.02E+03", false), std::nullopt);
  EXPECT_EQ(parse_count("70\u202f000", true), 70000);
}

TEST(TextReports, SizesReadInStepsOf1024) {
  EXPECT_EQ(size_text(1023), "1023 B");
  EXPECT_EQ(size_text(1536), "1.50 KB");
  EXPECT_EQ(size_text((1 << 20) - 1), "1.00 MB");
}

class PublicFiles : public Import {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("OPSTAMP_TEST_DATA");
    if (folder == nullptr) GTEST_SKIP() << "OPSTAMP_TEST_DATA is not set";
    data_ = folder;
  }

  fs::path data_;
};

TEST_F(PublicFiles, EveryCellThatTtMetalComputesIsReproduced) {
  size_t cells = 0;
  for (const auto& pair : fs::directory_iterator(data_ / "pairs")) {
    const Outputs out = decoded(read_text(pair.path() / kDeviceLogName));
    EXPECT_THAT(out.findings(), IsEmpty());
    const Rows ours = out.ops();
    const Rows theirs = read_csv(pair.path() / "ops_expected.csv");
    ASSERT_EQ(ours.size(), theirs.size());
    for (const Row& expected : theirs) {
      const Row row = ours.only({{"GLOBAL CALL COUNT", expected.at("GLOBAL CALL COUNT")}});
      for (const auto& [column, text] : expected)
        EXPECT_EQ(row.at(column), text) << column << " of " << expected.at("GLOBAL CALL COUNT");
      cells += expected.size();
    }
  }
  EXPECT_GT(cells, 2500);
}

TEST_F(PublicFiles, EveryLogAndOpsCsvOpens) {
  for (const char* folder : {"device-logs", "ops-reports"}) {
    for (const auto& file : fs::directory_iterator(data_ / folder)) {
      if (file.is_directory()) continue;
      const Input input = load_input(file.path());
      EXPECT_THAT(input.sheet().rows, testing::Not(IsEmpty())) << file;
      const Findings& findings = input.profile.findings;
      const bool is_cut = file.path().stem().string().ends_with("cut-short");
      EXPECT_EQ(findings.all().size(), findings.count(FindingKind::kOpenZone))
          << file << findings.all().front().message;
      EXPECT_EQ(findings.ok(), !is_cut) << file;
    }
  }
  const Outputs out =
      decoded(kLogHead + launch_text(5, 0), read_text(data_ / "host-logs/tracy_ops_data.csv"));
  EXPECT_EQ(out.ops().only().at("OP CODE"), "BinaryDeviceOperation");
  EXPECT_EQ(out.ops().only().at("INPUT_1_DATATYPE"), "FLOAT32");
  EXPECT_THAT(out.findings().column("op_id"), ElementsAre("1", "2", "3", "4", "6"));
}

}  // namespace
}  // namespace opstamp::test
