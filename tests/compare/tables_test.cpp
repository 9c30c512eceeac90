// `export --format tables`, and the other outputs that come from the store's zones.
#include "tests/compare/support.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {
namespace {

class Tables : public CommandTest {
 protected:
  std::string text(const std::string& name) const { return read_text(folder / name); }
  Rows rows(const std::string& name) const { return read_csv(folder / name); }

  // Three passes through "walk", one inside the other.
  static DeviceLog recursion() {
    DeviceLog log;
    log.kernel(1000, 2000).zone("walk", 1100, 1900).zone("walk", 1200, 1800).zone("walk", 1300, 1700);
    return log;
  }
};

TEST_F(Tables, ALogGivesEachTable) {
  DeviceLog log;
  log.kernel(100, 400).zone("outer", 110, 300).zone("\"=a,b\"", 120, 150);
  log.marker("tick", "TS_EVENT", 160)
      .marker("size", "TS_DATA", 170, 42)
      .marker("mine", "ZONE_TOTAL", 405, 77);
  write("a.csv", log.text);
  write("names.csv", "OP CODE,GLOBAL CALL COUNT,DEVICE ID\nconv,1,0\n");
  ASSERT_EQ(run("export a.csv --expect names.csv --format tables -o t").status, 0);
  EXPECT_EQ(text("t/zones.csv"),
            "zone,op,op_id,track,name,role,file,line,depth,parent,begin_cycle,cycles,running_cycles,"
            "self_cycles,corrected_cycles,state\n"
            "0,0,1,0,BRISC-FW,firmware,src/k.cpp,7,0,,90,320,320,20,,exact\n"
            "1,0,1,0,BRISC-KERNEL,kernel,src/k.cpp,7,1,0,100,300,300,110,,exact\n"
            "2,0,1,0,outer,user,src/k.cpp,7,2,1,110,190,190,160,,exact\n"
            "3,0,1,0,\"'=a,b\",user,src/k.cpp,7,3,2,120,30,30,30,,exact\n");
  EXPECT_EQ(text("t/tracks.csv"), "track,device,core_x,core_y,hart,kind,name\n0,0,0,0,,risc,BRISC\n");
  EXPECT_EQ(text("t/points.csv"),
            "op,track,name,cycle,value,state\n0,0,tick,160,,exact\n0,0,size,170,42,exact\n");
  EXPECT_EQ(text("t/sums.csv"),
            "op,track,name,role,count,cycles,min_cycles,max_cycles\n0,0,mine,user,,77,,\n");
  EXPECT_EQ(text("t/findings.csv"), "kind,severity,op_id,track,message\n");
  EXPECT_EQ(text("t/counters.csv"), "op,name,value,track,reference_cycles\n");
  rows("t/ops.csv")
      .only({{"op", "0"}, {"op_id", "1"}, {"name", "conv"}, {"kind", "device"}, {"kernel_ns", "300"}});
}

TEST_F(Tables, AZoneThatNeverEndedHasNoLengths) {
  write("a.csv",
        DeviceLog().marker("BRISC-FW", "ZONE_START", 1).marker("a", "ZONE_START", 5).zone("b", 6, 9).text);
  EXPECT_EQ(run("export a.csv --format tables -o t").status, 1);
  EXPECT_THAT(text("t/zones.csv"), HasSubstr("\n1,0,1,0,a,user,src/k.cpp,7,1,0,5,,,,,open\n"
                                             "2,0,1,0,b,user,src/k.cpp,7,2,1,6,3,3,3,,exact\n"));
  EXPECT_EQ(
      rows("t/findings.csv").where({{"kind", "open_zone"}, {"severity", "error"}, {"track", "0"}}).size(),
      2U);
}

TEST_F(Tables, AnOpsCsvHasOpsAndNoZones) {
  write("a.csv",
        "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE ID,CORE COUNT,DEVICE KERNEL DURATION [ns],"
        "OP TO OP LATENCY [ns],ATTRIBUTES\nrelu,tt_dnn_device,7,1,64,1500,-20,{'alpha': '0.5'; 'mode': "
        "'fast'}\n");
  ASSERT_EQ(run("export a.csv --format tables -o t").status, 0);
  EXPECT_THAT(text("t/ops.csv"), HasSubstr("\n0,7,relu,device,1,1500,-20,64"));
  EXPECT_EQ(text("t/arguments.csv"), "op,name,text,number\n0,alpha,0.5,0.5\n0,mode,fast,\n");
  for (const std::string name : {"tracks", "zones", "points", "sums"})
    EXPECT_EQ(std::ranges::count(text("t/" + name + ".csv"), '\n'), 1) << name;
}

TEST_F(Tables, AnInputIsNeverReplaced) {
  write("zones.csv", recursion().text);
  expect_refusal("export zones.csv --format tables -o .", "zones.csv");
  EXPECT_EQ(text("zones.csv"), recursion().text);
  EXPECT_FALSE(std::filesystem::exists(folder / "ops.csv"));
}

TEST_F(Tables, TheyAgreeWithTheZoneTreeAndTheOpsCsv) {
  ASSERT_EQ(run("export $G/clean --format tables -o t").status, 0);
  run("zones $G/clean --format csv > tree.csv");
  run("decode $G/clean -o out");
  const Rows zones = rows("t/zones.csv");
  const Rows tree = rows("tree.csv").where({{"KIND", "zone"}});
  ASSERT_GT(tree.size(), 5U);
  for (const std::string& name : tree.column("ZONE")) {
    const Rows passes = zones.where({{"name", name}});
    const Rows paths = tree.where({{"ZONE", name}});
    EXPECT_EQ(passes.size(), paths.sum("COUNT")) << name;
    EXPECT_EQ(passes.sum("cycles"), paths.sum("TOTAL [cycles]")) << name;
    EXPECT_EQ(passes.sum("self_cycles"), paths.sum("SELF [cycles]")) << name;
    EXPECT_EQ(passes.sum("corrected_cycles"), paths.sum("TOTAL CORRECTED [cycles]")) << name;
  }
  const Rows ops = rows("out/ops_perf_results.csv");
  EXPECT_EQ(rows("t/ops.csv").column("kernel_ns"), ops.column(kKernelNs));
  EXPECT_EQ(rows("t/ops.csv").column("gap_ns"), ops.column("OP TO OP LATENCY [ns]"));
  EXPECT_EQ(rows("t/ops.csv").column("op_id"), ops.column("GLOBAL CALL COUNT"));
}

TEST_F(Tables, TheZoneSummaryCountsARecursiveZonesTimeOnceAndHasTheExpectedName) {
  write("a.csv", recursion().text);
  write("names.csv", "OP CODE,GLOBAL CALL COUNT,DEVICE ID\nconv,1,0\n");
  ASSERT_EQ(run("decode a.csv --expect names.csv -o out").status, 0);
  EXPECT_THAT(text("out/zone_summary.csv"),
              HasSubstr("\nconv,1,0,BRISC,walk,3,800,,0,400,800,7,src/k.cpp\n"));
}

TEST_F(Tables, AUsersSumZoneIsNoWaitWhateverItsName) {
  DeviceLog log;
  log.kernel(100, 1100).marker("DMA-math", "ZONE_TOTAL", 1105, 960);
  write("a.csv", log.marker("CB-COMPUTE-WAIT-FRONT", "ZONE_TOTAL", 1106, 30).text);
  ASSERT_EQ(run("decode a.csv -o out").status, 0);
  EXPECT_THAT(text("out/reports/time.txt"), Not(HasSubstr("DMA-math")));
  EXPECT_THAT(text("out/reports/time.txt"), testing::ContainsRegex("Wait CB-COMPUTE-WAIT-FRONT: +30\n"));
}

TEST_F(Tables, AHungOpHasNoCyclesAndIsLeftOutOfTheTotals) {
  DeviceLog log;
  log.kernel(100, 200).id = 2;
  log.kernel(1000, 1050).x = 1;
  write("a.csv", log.marker("BRISC-FW", "ZONE_START", 990).marker("BRISC-KERNEL", "ZONE_START", 1000).text);
  EXPECT_EQ(run("decode a.csv -o out").status, 1);
  const std::string time = text("out/reports/time.txt");
  const std::string totals = time.substr(0, time.find("Op 1"));
  EXPECT_THAT(totals, testing::ContainsRegex("Kernel cycles over all cores: +100\n"));
  EXPECT_THAT(totals, testing::ContainsRegex("Unfinished, not in these cycles: +1\n"));
  const std::string hung = time.substr(time.find("Op 2"));
  for (const std::string label : {", slowest core", ", mean", ", fastest core", " over all cores"})
    EXPECT_THAT(hung, testing::ContainsRegex("Kernel cycles" + label + ": +-\n"));
}

TEST_F(Tables, DiffBlamesAUsersZoneWhateverItsName) {
  write("a.csv", DeviceLog().kernel(100, 1100).zone("CB-math", 200, 300).zone("other", 600, 700).text);
  write("b.csv", DeviceLog().kernel(100, 1280).zone("CB-math", 200, 400).zone("other", 600, 780).text);
  const Answer answer = run("diff a.csv b.csv --max-regression 1");
  EXPECT_THAT(answer.out + answer.err, HasSubstr("the zone that grew most is \"CB-math\""));
}

TEST_F(Tables, AnOpsCsvKeepsTheErrorsInItsFindingsCells) {
  EXPECT_EQ(run("export $G/rough/ops_perf_results.csv --format tables -o t").status, 1);
  EXPECT_THAT(read_file(folder / "t/findings.csv", 1 << 20), HasSubstr("trap,error,"));
  EXPECT_EQ(run("export $G/rough/ops_perf_results.csv --format html -o p.html").status, 1);
}

TEST_F(Tables, ADumpGivesTheTablesOfItsCapture) {
  run("export $G/dump/memory.bin --elf $G/dump/firmware.elf --format tables -o a");
  run("export $G/dump --format tables -o b");
  EXPECT_EQ(read_file(folder / "a/zones.csv", 1 << 20), read_file(folder / "b/zones.csv", 1 << 20));
}

TEST_F(Tables, AZoneThatLostInnerZonesHasNoSelfTime) {
  run("export $G/rough --format tables -o t");
  EXPECT_THAT(read_file(folder / "t/zones.csv", 1 << 20), HasSubstr(",8653,8653,,,exact\n"));
}

TEST_F(Tables, RolesInOurLogDoNotDependOnTheOrderOfRows) {
  const std::string header = DeviceLog().text.substr(DeviceLog().text.find('\n'));
  write("a.csv", "ARCH: opstamp, CHIP_FREQ[MHz]: 1000" + header +
                     "0,0,0,BRISC,1,30,0,1,,,BRISC-FW,ZONE_START,3,k.cpp,\n"
                     "0,0,0,BRISC,1,40,0,1,,,BRISC-FW,ZONE_END,3,k.cpp,\n"
                     "0,0,0,BRISC,1,10,0,1,,,BRISC-FW,ZONE_START,0,firmware,\n"
                     "0,0,0,BRISC,1,50,0,1,,,BRISC-FW,ZONE_END,0,firmware,\n"
                     "0,0,0,BRISC,1,70,0,2,,,BRISC-KERNEL,ZONE_START,9,brisck.cc,\n"
                     "0,0,0,BRISC,1,95,0,2,,,BRISC-KERNEL,ZONE_END,9,brisck.cc,\n");
  EXPECT_EQ(run("export a.csv --format tables -o t").status, 0);
  EXPECT_THAT(read_file(folder / "t/zones.csv", 1 << 20),
              AllOf(HasSubstr("BRISC-FW,user,k.cpp"), HasSubstr("BRISC-KERNEL,kernel,brisck.cc")));
}

TEST_F(Tables, AnyDevicesOpIdSelectsTheWholeLaunch) {
  write("a.csv",
        "OP CODE,GLOBAL CALL COUNT,DEVICE ID,DEVICE KERNEL DURATION [ns]\n"
        "a,1024,0,3000\na,1025,1,9000\nb,2048,0,1000\nb,2049,1,1000\n");
  const std::string out = run("report a.csv --op 1024 --json").out;
  EXPECT_EQ(out, run("report a.csv --op 1025 --json").out);
  EXPECT_THAT(out, AllOf(HasSubstr("1025"), Not(HasSubstr("2048"))));
}

}  // namespace
}  // namespace opstamp::test
