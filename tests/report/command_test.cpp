#include "tests/report/support.hpp"

namespace opstamp::test {
namespace {

constexpr std::string_view kShortHeader =
    "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE ID,DEVICE KERNEL DURATION [ns],OP TO OP LATENCY "
    "[ns],FINDINGS\n";

std::string op_line(std::string_view name, int id, int device = 0, int ns = 1000) {
  return fmt::format("{},tt_dnn_device,{},{},{},500,\n", name, id, device, ns);
}

std::string signpost_line(std::string_view name) { return fmt::format("{},signpost,,,,,\n", name); }

class Report : public ReportCommand {
 protected:
  std::string sheet(const std::string& rows, std::string_view name = "ops.csv") const {
    return write(name, std::string(kShortHeader) + rows);
  }

  std::string three_passes() const {
    return sheet(op_line("A", 1) + signpost_line("pass") + op_line("B", 2) + signpost_line("pass") +
                 op_line("C", 3) + signpost_line("pass") + op_line("D", 4));
  }

  // 1000 x 1000 x 1000 on 10 cores, with all three tensors in DRAM.
  Row matmul(std::string_view chip, std::string_view fidelity, std::string_view type,
             int ns = 1000000) const {
    std::string header = "OP CODE,DEVICE ID,DEVICE ARCH,MATH FIDELITY,CORE COUNT,DEVICE KERNEL DURATION [ns]";
    std::string row = fmt::format("Matmul,0,{},{},10,{}", chip, fidelity, ns);
    for (const char* tensor : {"INPUT_0", "INPUT_1", "OUTPUT_0"}) {
      header += fmt::format(",{0}_W,{0}_Z,{0}_Y,{0}_X,{0}_DATATYPE,{0}_MEMORY", tensor);
      row += fmt::format(",1,1,1000,1000,{},DEV_0_DRAM_INTERLEAVED", type);
    }
    return table({write("matmul.csv", header + "\n" + row + "\n")}).only();
  }

  Words names(const Words& words) const { return table(words).column("OP Code"); }
};

Words rates_in(const Row& row) {
  Words cells;
  for (const char* column : {"DRAM", "DRAM %", "FLOPs", "FLOPs %"})
    cells.push_back(row.at(column).substr(0, 5));
  return cells;
}

TEST_F(Report, AnUnknownFidelityTypeOrChipBlanksOnlyWhatDependsOnIt) {
  EXPECT_THAT(rates_in(matmul("blackhole", "HiFi4", "BFLOAT16")), ElementsAre("6", "1.171", "2", "14.46"));
  EXPECT_THAT(rates_in(matmul("blackhole", "HiFi3", "BFLOAT16")), ElementsAre("6", "1.171", "2", "10.85"));
  EXPECT_THAT(rates_in(matmul("blackhole", "HiFi9", "BFLOAT16")), ElementsAre("6", "1.171", "2", ""));
  EXPECT_THAT(rates_in(matmul("blackhole", "HiFi4", "POSIT")), ElementsAre("", "", "2", "14.46"));
  EXPECT_THAT(rates_in(matmul("quasar", "HiFi4", "BFLOAT16")), ElementsAre("6", "", "2", ""));
  EXPECT_THAT(report({path("matmul.csv")}), HasSubstr("the chip \"quasar\" is unknown"));
  EXPECT_THAT(rates_in(matmul("blackhole", "HiFi4", "BFLOAT16", 0)), ElementsAre("", "", "", ""));
}

TEST_F(Report, BoundAndAdviceFollowTheSharesOfPeak) {
  const auto verdict = [](const Row& row) { return row.at("Bound") + ": " + row.at("Advice"); };
  EXPECT_THAT(verdict(matmul("blackhole", "HiFi4", "BFLOAT16")),
              AllOf(HasSubstr("SLOW: It runs on 10 of 110 cores"), HasSubstr("Input 0 is read from DRAM")));
  EXPECT_THAT(verdict(matmul("blackhole", "HiFi4", "BFLOAT16", 200000)), HasSubstr("FLOP: It reaches 72%"));
  EXPECT_THAT(verdict(matmul("n1", "LoFi", "FLOAT32", 125000)),
              AllOf(testing::StartsWith("DRAM: "), HasSubstr("It uses 80%")));
  EXPECT_EQ(matmul("n1", "HiFi4", "FLOAT32", 125000).at("Bound"), "BOTH");
  EXPECT_THAT(report({path("matmul.csv")}), HasSubstr("passes 100% in 1 op"));
  EXPECT_EQ(json({path("matmul.csv"), "--arch", "blackhole"})["inputs"][0]["chip"], "blackhole");
  EXPECT_THAT(report({path("matmul.csv"), "--arch", "blackhol"}, 2), HasSubstr("did you mean \"blackhole\""));
}

TEST_F(Report, SignpostsChooseTheWindow) {
  const std::string file = three_passes();
  EXPECT_THAT(names({file}), ElementsAre("D"));
  EXPECT_THAT(report({file}), HasSubstr("after the last signpost, \"pass\"; 3 ops outside it"));
  EXPECT_THAT(names({file, "--print-signposts"}), ElementsAre("pass (signpost)", "D"));
  EXPECT_THAT(names({file, "--start-signpost", "pass#2"}), ElementsAre("C", "D"));
  EXPECT_THAT(names({file, "--end-signpost", "pass"}), ElementsAre("A"));
  EXPECT_THAT(names({file, "--start-signpost", "pass", "--end-signpost", "pass"}), ElementsAre("B"));
  EXPECT_THAT(report({file, "--start-signpost", "pass#4"}, 2), HasSubstr("it has \"pass\" (3 times)"));
}

TEST_F(Report, AnEmptyWindowGetsAClearMessage) {
  const std::string file =
      sheet(op_line("A", 1) + signpost_line("a") + signpost_line("b") + signpost_line("c"));
  EXPECT_THAT(report({file}), HasSubstr("the whole file, as no op follows the last signpost, \"c\""));
  EXPECT_THAT(report({file, "--start-signpost", "c"}, 2), HasSubstr("the window after \"c\" is empty"));
  EXPECT_THAT(report({file, "--start-signpost", "a", "--end-signpost", "c", "--print-signposts"}, 2),
              HasSubstr("the window after \"a\" and before \"c\" is empty"));
  EXPECT_THAT(report({file, "--start-signpost", "c", "--end-signpost", "a"}, 2), HasSubstr("is empty"));
  EXPECT_THAT(report({sheet(signpost_line("a"))}, 2), HasSubstr("no op to report, only signposts"));
}

TEST_F(Report, AnIdRangeIsInclusiveAndSharesAreOfTheRowsShown) {
  const std::string file = three_passes();
  const Rows rows = table({file, "--start-signpost", "pass", "--id-range", "-6"});
  EXPECT_THAT(rows.column("ID"), ElementsAre("4", "6"));
  EXPECT_THAT(rows.column("Op-to-Op Gap"), ElementsAre("", "0.5"));
  EXPECT_THAT(rows.column("Total %"), ElementsAre("40", "60"));
  EXPECT_THAT(report({file, "--id-range", "9-"}, 2), HasSubstr("rows run from 8 to 8"));
  EXPECT_THAT(report({file, "--id-range", "6-4"}, 2), HasSubstr("not a rising range"));
}

TEST_F(Report, TablesAndAdviceLeadWithTheOpIdAndTheRowHasItsOwnHeading) {
  const std::string file = sheet(op_line("A", 7) + "B,tt_dnn_device,8,0,1000,9000,\nC,tt_dnn_cpu,9,,,,\n");
  EXPECT_THAT(report({file}),
              AllOf(testing::ContainsRegex("\nOp id  Total [^\n]*  Row\n    7 [^\n]* 2\n    8 [^\n]* 3\n"),
                    HasSubstr("starting with op 9, C."), HasSubstr("longest before op 8.")));
  EXPECT_THAT(table({file}).column("ID"), ElementsAre("2", "3", "4"));
  EXPECT_THAT(report({sheet("C,tt_dnn_cpu,,,,,\n")}), HasSubstr("starting with row 2, C."));
}

TEST_F(Report, OpSelectsByIdOrNameEvenBeforeTheLastSignpost) {
  const std::string file = three_passes();
  EXPECT_THAT(names({file, "--op", "2"}), ElementsAre("B"));
  EXPECT_THAT(names({file, "--op", "3-9", "--op", "A*"}), ElementsAre("A", "C", "D"));
  EXPECT_THAT(names({file, "--op", "1-3", "--start-signpost", "pass#2"}), ElementsAre("C"));
  EXPECT_THAT(report({file, "--op", "8"}, 2),
              HasSubstr(R"(no op matches "8"; the profile has "A", "B", "C", "D", with ids from 1 to 4)"));
}

TEST_F(Report, OnlyWithoutAnOpTypeDoesANameMakeAHostOp) {
  const std::string file = sheet(op_line("relu (torch)", 1) + "abs (torch),,2,,,,\n");
  EXPECT_THAT(table({file}).column("Bound"), ElementsAre("", "HOST"));
  const std::string log = OPSTAMP_SOURCE_DIR "/tests/golden/v1/clean/profile_log_device.csv";
  const nlohmann::json op = json({log, "--expect", file, "--op", "1"}, 1)["ops"][0];
  EXPECT_EQ(op["name"], "relu (torch)");
  EXPECT_EQ(op["type"], "device");
}

TEST_F(Report, OneMissingRowSpoilsNoOtherMerge) {
  // As tt-metal numbers launches, and as we do. Device 1 lacks the first.
  for (const int shift : {10, 0}) {
    const auto line = [&](int id, int device, int ns) {
      return op_line("Add", shift == 0 ? id : id << shift | device, device, ns);
    };
    const Rows rows = table({sheet(line(1, 0, 1000) + line(2, 0, 2000) + line(2, 1, 5000) + line(3, 0, 7000) +
                                   line(3, 1, 3000))});
    EXPECT_THAT(rows.column("Device Time"), ElementsAre("1", "5", "7"));
    EXPECT_THAT(rows.column("Device"), ElementsAre("0", "1", "0"));
  }
}

TEST_F(Report, DevicesThatShareNoIdMergeByName) {
  const Rows rows = table({sheet(op_line("A", 1, 0) + op_line("B", 2, 0) + op_line("B", 3, 1, 4000) +
                                 op_line("AllGather", 4, 1, 3000) + op_line("AllGather", 5, 0))});
  EXPECT_THAT(rows.column("Device Time"), ElementsAre("1", "4", "2"));
  EXPECT_THAT(rows.column("Device"), ElementsAre("0", "1", "0"));
}

TEST_F(Report, EachHostsFileIsCutAndItsDevicesAreShifted) {
  const auto host = [&](std::string_view name, int ns) {
    return sheet(op_line("Warm", 1024) + signpost_line("go") + op_line("A", 2048) + op_line("A", 2049, 1, ns),
                 name);
  };
  const Words files{host("0.csv", 2000), host("1.csv", 3000)};
  EXPECT_THAT(table({files[0], files[1], "--no-merge-devices"}).column("Device"),
              ElementsAre("0", "1", "2", "3"));
  EXPECT_EQ(table(files).only().at("Device"), "3");
  EXPECT_EQ(json(files)["ops"][0]["devices"]["count"], 4);
}

TEST_F(Report, HostOpsCanBeHiddenAndStacksGrouped) {
  const std::string file =
      sheet(op_line("Tilize", 1) + op_line("SliceDeviceOperation", 2) + op_line("Softmax", 3, 0, 6000) +
            "(torch) abs,python_fallback,4,,,,\n" + "Argmax,tt_dnn_cpu,5,,,,\n");
  EXPECT_THAT(table({file, "--group-by", "category"}).column("Bound"),
              ElementsAre("", "", "", "HOST", "HOST"));
  EXPECT_THAT(stacked().column("Op Code"), ElementsAre("Compute", "TM", "Host"));
  EXPECT_THAT(stacked().column("Total % [%]"), ElementsAre("75.00", "25.00", "0.00"));
  EXPECT_EQ(table({file, "--no-host-ops"}).size(), 3U);
  EXPECT_THAT(report({file}), HasSubstr("The host runs 2 ops"));
  EXPECT_THAT(report({file, "--no-advice", "--no-summary"}),
              AllOf(Not(HasSubstr("Advice")), Not(HasSubstr("Stacked"))));
}

TEST_F(Report, RowsAreSortedByHostTimeUnlessTracing) {
  const std::string file =
      write("ops.csv", "OP CODE,HOST START TS,DEVICE KERNEL DURATION [ns]\nB,20,1\nA,10,1\n");
  EXPECT_THAT(table({file}).column("ID"), ElementsAre("3", "2"));
  EXPECT_THAT(names({file, "--tracing-mode"}), ElementsAre("B", "A"));
}

TEST_F(Report, AnErrorInTheInputFailsEvenOutsideTheWindow) {
  const std::string rest = signpost_line("go") + op_line("B", 2);
  EXPECT_THAT(report({sheet("A,tt_dnn_device,1,0,5,0,op_id_mismatch\n" + rest)}, 1),
              HasSubstr("error: op_id_mismatch: op 1 \"A\" has it"));
  const std::string lossy = sheet("A,tt_dnn_device,1,0,5,0,markers_dropped\n" + rest);
  EXPECT_THAT(report({lossy}),
              AllOf(HasSubstr("warning: markers_dropped"), HasSubstr("ids were not checked")));
  EXPECT_EQ(json({lossy, "--strict"}, 1)["ok"], false);
  EXPECT_THAT(report({sheet("A,tt_dnn_device,1,0,soon,0,\n" + rest)}, 1), HasSubstr("error: corrupt_data"));
}

TEST_F(Report, ExpectChecksADeviceLogsIds) {
  const std::string golden = OPSTAMP_SOURCE_DIR "/tests/golden/v1/clean/";
  const std::string log = golden + "profile_log_device.csv";
  EXPECT_THAT(report({log}), HasSubstr("ids were not checked"));
  EXPECT_THAT(report({golden}), Not(HasSubstr("ids were not checked")));
  EXPECT_EQ(json({log, "--expect", golden + "ops_perf_results.csv"})["inputs"][0]["ids_checked"], true);
  EXPECT_THAT(report({log, "--expect", sheet(op_line("Absent", 999))}, 1), HasSubstr("FAILED"));
}

TEST_F(Report, AwkwardNamesStayPlainText) {
  const std::string file = sheet(op_line("\"=a,\"\"b\"\"<\x1b[2J\"", 1));
  EXPECT_THAT(report({file}), AllOf(HasSubstr("=a,\"b\"<\\x1b[2J"), Not(HasSubstr("\x1b"))));
  const Row row = table({file, "--raw-op-codes"}).only();
  EXPECT_EQ(row.at("OP Code"), "'=a,\"b\"<\\x1b[2J");
  EXPECT_EQ(row.at("Raw OP Code"), row.at("OP Code"));
  EXPECT_EQ(stacked().only().at("Op Code"), row.at("OP Code"));
  EXPECT_THAT(read_text(path("table_stacked.svg")), HasSubstr(">=a,&quot;b&quot;&lt;\\x1b[2J<"));
  EXPECT_EQ(json({file})["ops"][0]["name"], "=a,\"b\"<\x1b[2J");
}

TEST_F(Report, ColourCanBeForcedAndDimsSmallOps) {
  const std::string file = sheet(op_line("Small", 1, 0, 1) + op_line("Large", 2, 0, 9000));
  EXPECT_THAT(report({file, "--color"}), HasSubstr("\x1b[2m    1 "));
  EXPECT_THAT(report({file, "--color", "--min-percentage", "0"}), Not(HasSubstr("\x1b[2m")));
}

TEST_F(Report, NeverWritesOverItsInput) {
  const std::string file = sheet(op_line("A", 1));
  EXPECT_THAT(report({file, "--csv", file}, 2), HasSubstr("this is an input"));
  EXPECT_THAT(read_text(file), testing::StartsWith("OP CODE"));
}

}  // namespace
}  // namespace opstamp::test
