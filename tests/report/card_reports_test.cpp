// What `report` makes of cards' ops CSVs.
#include "tests/report/cards.hpp"

namespace opstamp::test {
namespace {

using testing::IsEmpty;

class CardReports : public CardFiles {
 protected:
  // Each row is followed by its cores, its attributes, and three results of tensor().
  std::string with_tensors(const Words& rows) const {
    std::string columns = ",CORE COUNT,ATTRIBUTES";
    for (const char* tensor : {"INPUT_0", "INPUT_1", "OUTPUT_0"}) {
      for (const char* part : {"W", "Z", "Y", "X", "DATATYPE", "MEMORY"})
        columns += fmt::format(",{}_{}", tensor, part);
    }
    Words whole;
    for (const std::string& row : rows) whole.push_back(row + ",HiFi4,blackhole");
    return ops_csv("ops.csv", whole, columns + ",MATH FIDELITY,DEVICE ARCH");
  }

  static std::string tensor(int z, int y, int x) {
    return fmt::format(",1,{},{},{},BFLOAT16,DEV_0_DRAM_INTERLEAVED", z, y, x);
  }
};

TEST_F(CardReports, ATransposedMatmulHasItsTrueSize) {
  const std::string file =
      with_tensors({"Matmul,1,0,0,1000,1,{'transpose_b': 'true'}" + tensor(1, 32, 128) + tensor(1, 64, 128) +
                        tensor(1, 32, 64),
                    "Matmul,2,0,0,1000,1,{'transpose_a': 'true'; 'transpose_b': 'false'}" +
                        tensor(1, 128, 32) + tensor(1, 128, 64) + tensor(1, 32, 64)});
  EXPECT_THAT(table({file}).column("OP Code"), ElementsAre("Matmul 32 x 128 x 64", "Matmul 32 x 128 x 64"));
}

TEST_F(CardReports, ASparseMatmulCountsOnlyItsActiveBatches) {
  const std::string tensors = tensor(1, 32, 64) + tensor(16, 64, 32) + tensor(16, 32, 32);
  const std::string file = with_tensors({"SparseMatmul,1,0,0,1000,1,{'nnz': '2'}" + tensors,
                                         "SparseMatmul,2,0,0,1000,1,{'nnz': 'std::nullopt'}" + tensors});
  const Rows rows = table({file});
  EXPECT_THAT(rows.column("OP Code"), ElementsAre("SparseMatmul active=2/16 x 32 x 64 x 32",
                                                  "SparseMatmul active=?/16 x 32 x 64 x 32"));
  EXPECT_THAT(rows.column("DRAM"), ElementsAre("20.48", ""));
  EXPECT_THAT(report({file}), HasSubstr("--active-experts"));
  EXPECT_THAT(table({file, "--active-experts", "4"}).column("DRAM"), ElementsAre("20.48", "40.96"));
}

TEST_F(CardReports, EachChipHasItsOwnDramShardedCores) {
  const std::string file = with_tensors(
      {"Matmul,1,0,0,1000,64,DRAMSharded" + tensor(1, 32, 32) + tensor(1, 32, 32) + tensor(1, 32, 32)});
  EXPECT_EQ(table({file}).only().at("Cores"), "8");
  EXPECT_EQ(table({file, "--arch", "p100a"}).only().at("Cores"), "7");
  EXPECT_THAT(json({file, "--arch", "p100a"})["warnings"], IsEmpty());
}

TEST_F(CardReports, DevicesAreMergedOnlyWhereShapesAgree) {
  const auto slice = [](int id, int device, int ns, int rows) {
    return fmt::format("Slice,{},{},0,{},64,{}", id, device, ns,
                       tensor(1, rows, 32) + tensor(1, 1, 1) + tensor(1, 32, 32));
  };
  const Rows rows =
      table({with_tensors({slice(1, 0, 9000, 64), slice(2, 0, 1000, 512), slice(3, 1, 1100, 512)})});
  EXPECT_THAT(rows.column("Device Time"), ElementsAre("9", "1.1"));
}

TEST_F(CardReports, ImpossibleRowsAreFlaggedAndLeftOut) {
  for (const Words& middle : {Words{"Bad,2,0,-3000000000,3000002000", "C,3,0,500,1000"},
                              Words{"Bad,2,0,0,3000002000", "C,3,0,-3000000000,1000"}}) {
    const nlohmann::json result = json({ops_csv("ops.csv", {"A,1,0,0,4000", middle[0], middle[1]})});
    EXPECT_EQ(result["time_us"], 5.0);
    EXPECT_LE(result["gap_us"], 0.5);
    EXPECT_EQ(result["ops"][1]["findings"], "impossible_time");
    EXPECT_EQ(result["inputs"][0]["findings"].size(), 1U);
  }
}

TEST_F(CardReports, OverlappingOpsShareAHundredPercent) {
  const nlohmann::json result =
      json({ops_csv("ops.csv", {"Long,1,0,0,8000000", "Beside,2,0,-6000000,2000000"})});
  EXPECT_EQ(result["ops"][0]["total_percent"], 80.0);
  EXPECT_EQ(result["ops"][1]["total_percent"], 20.0);
  EXPECT_EQ(result["busy_us"], 8000.0);
  EXPECT_THAT(result["inputs"][0]["findings"], IsEmpty());
}

TEST_F(CardReports, ATracedFileKeepsItsOrderAndTimesEachReplay) {
  const std::string file = ops_csv("ops.csv",
                                   {"A,1,0,90,3000,,10,0,1", "B,2,0,500,1000,,20,0,1", "go,,,,,signpost,30,,",
                                    "A,1,0,70000,2000,,10,0,2", "B,2,0,250,1000,,20,0,2"},
                                   ",OP TYPE,HOST START TS,METAL TRACE ID,METAL TRACE REPLAY SESSION ID");
  const nlohmann::json result = json({file});
  EXPECT_EQ(result["time_us"], 3.0);
  EXPECT_EQ(result["inputs"][0]["replays"][0]["whole_us"], 4.5);
  EXPECT_EQ(result["inputs"][0]["replays"][1]["whole_us"], 3.25);
}

TEST_F(CardReports, OtherNamesOfColumnsAreRead) {
  const nlohmann::json result =
      json({write("ops.csv",
                  "OP NAME,DEVICE KERNEL DURATION [ns],OP TO OP DM LATENCY [ns],FPU Util Avg "
                  "(%)\nA,1000,0,12.5\nAllToAllCombineDeviceOperation,1000,7000,\n")});
  EXPECT_EQ(result["gap_us"], 7.0);
  EXPECT_EQ(result["ops"][0]["counters"][0]["value"], 12.5);
  EXPECT_EQ(result["ops"][1]["category"], "CCL");
}

TEST_F(CardReports, AdviceIsRankedByWhatItCouldGain) {
  const std::string file = ops_csv(
      "ops.csv", {"Large,1,0,0,90000,80000,,", "Far,2,0,0,20000,2000,,", "Uneven,3,0,0,30000,1,30000,21000"},
      ",PM IDEAL [ns],DEVICE KERNEL DURATION PER CORE MAX [ns],DEVICE KERNEL DURATION PER CORE AVG [ns]");
  const nlohmann::json advice = json({file})["ranked_advice"];
  ASSERT_EQ(advice.size(), 2U);
  EXPECT_EQ(advice[0]["name"], "Far");
  EXPECT_EQ(advice[0]["gain_us"], 18.0);
  EXPECT_EQ(advice[1]["gain_us"], 9.0);
  EXPECT_THAT(table({file, "--sort", "gain"}).column("OP Code"), ElementsAre("Far", "Uneven", "Large"));
}

TEST_F(CardReports, TopSortAndDeviceChooseTheRows) {
  const std::string file =
      ops_csv("ops.csv", {"B,1,0,0,2000", "C,2,0,9000,1000", "A,3,0,0,3000", "D,4,1,0,4000"});
  EXPECT_THAT(table({file, "--top", "2"}).column("OP Code"), ElementsAre("D", "A"));
  EXPECT_THAT(table({file, "--top", "1", "--sort", "gap"}).column("OP Code"), ElementsAre("C"));
  EXPECT_THAT(table({file, "--top", "2", "--sort", "order", "--device", "0"}).column("OP Code"),
              ElementsAre("B", "A"));
  EXPECT_EQ(json({file, "--top", "1"})["time_us"], 10.0);
  EXPECT_THAT(report({file, "--device", "2"}, 2), HasSubstr("no op in the window is on device 2"));
}

}  // namespace
}  // namespace opstamp::test
