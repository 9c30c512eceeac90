// What a clean run gives its user.
#include <set>

#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

using Profiling = Project;

TEST_F(Profiling, DemoRunsSeveralOpsOnEveryRiscOfA2x2GridAndPassesTheAudit) {
  const Result result = cli({"run", "--audit"});
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.text,
              AllOf(HasSubstr("Every op id matches"), HasSubstr("Audit passed"), HasSubstr("findings.json")));
  const auto names = result.ops().where({{"OP TYPE", "tt_dnn_device"}}).column("OP CODE");
  EXPECT_GE(std::set(names.begin(), names.end()).size(), 4);
  std::set<std::string> with_kernels;
  const Rows log = result.log();
  for (const Row& row : log) {
    if (row.at("zone name").ends_with("-KERNEL"))
      with_kernels.insert(row.at("core_x") + row.at("core_y") + row.at(kRisc));
  }
  EXPECT_THAT(with_kernels, SizeIs(20));
  EXPECT_EQ(result.verdict().number("markers"), log.size());
  EXPECT_EQ(result.verdict().number("markers_audited"), log.size());
}

TEST_F(Profiling, EveryKindOfMarkerReachesTheLogInOrder) {
  const std::string file = kernel(R"(void kernel_main() {
  OPSTAMP_ZONE("outer");
  OPSTAMP_EVENT("tick");
  {
    OPSTAMP_ZONE("inner");
    OPSTAMP_DATA("wide", 0xFEDCBA9876543210ULL);
    OPSTAMP_DATA("pointer", reinterpret_cast<void*>(0xFFB00000));
  }
  for (uint32_t i = 1; i <= 3; ++i) {
    OPSTAMP_SUM_ZONE("nap");
    opstamp::sleep(i * 1000);
  }
})");
  const Result result = run(one_launch("") + "id = 4000000000\n", {"--audit"});
  ASSERT_STATUS(result, 0);
  const Rows log = brisc_log(result);
  EXPECT_THAT(log.column("zone name"),
              ElementsAre("BRISC-FW", "BRISC-KERNEL", "outer", "tick", "inner", "wide", "pointer", "inner",
                          "outer", "BRISC-KERNEL", "nap", "BRISC-FW"));
  EXPECT_THAT(log.column("type"),
              ElementsAre("ZONE_START", "ZONE_START", "ZONE_START", "TS_EVENT", "ZONE_START", "TS_DATA",
                          "TS_DATA", "ZONE_END", "ZONE_END", "ZONE_END", "ZONE_TOTAL", "ZONE_END"));
  EXPECT_THAT(log.column("run host ID"), Each("4000000000"));
  EXPECT_TRUE(std::ranges::is_sorted(log, {}, [](const Row& row) { return row.number(kTime); }));
  EXPECT_EQ(log[5].at("data"), "18364758544493064720");
  EXPECT_EQ(log[6].at("data"), "4289724416");
  EXPECT_EQ(log[4].at("source line"), "6");
  EXPECT_EQ(log[4].at("source file"), file);
  EXPECT_THAT(log[10].at("meta data"),
              testing::MatchesRegex(R"(\{"count":3;"min":10[0-9]{2};"max":30[0-9]{2}\})"));
  EXPECT_NEAR(log[10].number("data"), 6100, 100);
  EXPECT_THAT(
      read_text(result.folder / "profile_log_device.csv"),
      testing::StartsWith("ARCH: opstamp, CHIP_FREQ[MHz]: 1000, Max Compute Cores: 1\nPCIe slot, core_x,"));
  EXPECT_THAT(result.log().where({{kRisc, "TRISC_2"}}).column("zone name"),
              ElementsAre("TRISC-FW", "TRISC-FW"));
}

TEST_F(Profiling, IdsFollowTheWorkloadOnEveryDeviceAndOnlyOnTheChosenCores) {
  kernel(R"(void kernel_main() { OPSTAMP_DATA("id", opstamp::op_id()); })");
  const Result result = run(R"([device]
count = 2
grid = [3, 2]
[[step]]
op = "first"
trisc1 = "k.cpp"
[[step]]
signpost = "then"
[[step]]
op = "untagged"
id = 0
repeat = 2
[[step]]
op = "corner"
id = 70000
repeat = 2
cores = [[1, 1, 2, 1]]
ncrisc = "k.cpp"
)",
                            {"--audit"});
  ASSERT_STATUS(result, 0);
  const Rows ops = result.ops();
  EXPECT_THAT(ops.column("GLOBAL CALL COUNT"),
              ElementsAre("1", "1", "", "0", "0", "0", "0", "70000", "70000", "70001", "70001"));
  EXPECT_THAT(ops.where({{"DEVICE ID", "1"}}).column("CORE COUNT"), ElementsAre("6", "6", "6", "2", "2"));
  for (size_t i = 1; i < ops.size(); ++i)
    EXPECT_GT(ops[i].number("HOST START TS"), ops[i - 1].number("HOST START TS"));
  const Rows ids = result.log().where({{"zone name", "id"}});
  EXPECT_THAT(ids, SizeIs(2 * (6 + 2 + 2)));
  EXPECT_EQ(ids.column("data"), ids.column("run host ID"));
  EXPECT_THAT(ids.where({{"run host ID", "70001"}}).column("core_y"), Each("1"));
}

TEST_F(Profiling, LargestGridRuns) {
  kernel(kStepsKernel);
  const Result result =
      run("[device]\ngrid = [8, 8]\n[[step]]\nop = 'wide'\ntrisc2 = 'k.cpp'\nargs = [2]", {"--audit"});
  ASSERT_STATUS(result, 0);
  EXPECT_EQ(result.verdict().number("markers"), 64 * (10 + 2 + 6));
}

TEST_F(Profiling, KernelVariablesStartAfreshAtEachLaunchAndOnEachRisc) {
  kernel(R"(uint32_t counter = 5; uint32_t zero[3];
struct Setup { Setup() { counter += 10; } virtual ~Setup() { counter = 0; } } setup;
void kernel_main() { OPSTAMP_DATA("sum", ++counter + ++zero[opstamp::arg(0)] + (1ULL << 40) / (opstamp::arg(0) + (1ULL << 41))); })");
  const Result result = run(one_launch("2") + "ncrisc = 'k.cpp'\nrepeat = 2\n");
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.log().where({{"zone name", "sum"}}).column("data"), ElementsAre("17", "17", "17", "17"));
}

TEST_F(Profiling, SameSeedGivesTheSameLogAndADecodeRepeatsIt) {
  kernel(kStepsKernel);
  const Result first = run(one_launch("300"), {"--seed", "7"}, "first");
  const Result second = run(one_launch("300"), {"--seed", "7"}, "second");
  std::filesystem::remove(folder_ / "k.cpp");
  const Result decoded = cli({"decode", first.folder / "capture.opstamp"}, "decoded");
  ASSERT_STATUS(decoded, 0);
  EXPECT_EQ(first.log(), second.log());
  for (const char* name :
       {"profile_log_device.csv", "ops_perf_results.csv", "zone_summary.csv", "findings.json"}) {
    EXPECT_EQ(read_text(first.folder / name), read_text(decoded.folder / name)) << name;
  }
  cli({"decode", second.folder}, "brief");
  const Result brief = cli({"decode", first.folder, "--only", "ops"}, "brief");
  EXPECT_EQ(brief.ops(), first.ops());
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(brief.folder), {}), 2);
}

TEST_F(Profiling, ElfBinAndHexImagesGiveTheSameMarkers) {
  kernel(kStepsKernel);
  const Rows expected = run(one_launch("50")).log();
  ASSERT_THAT(expected, SizeIs(162));
  for (const std::string name : {"tile.elf", "tile.bin", "tile.hex"}) {
    std::filesystem::create_directory(folder_ / name);
    const std::string alone = write(fmt::format("{0}/{0}", name), read_text(sdk_.root / "firmware" / name));
    const Result result = run(one_launch("50"), {"--firmware", alone});
    ASSERT_STATUS(result, 0);
    EXPECT_EQ(result.log(), expected) << name;
  }
}

TEST_F(Profiling, NoProfileTimesOpsFromTheRetireTraceAndSaysThatIdsWereNotChecked) {
  kernel("void kernel_main() { OPSTAMP_ZONE(\"nap\"); opstamp::sleep(5000); }");
  const Result result = run(one_launch(""), {"--no-profile"});
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.text, HasSubstr("op ids were not checked"));
  EXPECT_THAT(result.log(), IsEmpty());
  EXPECT_NEAR(result.ops().only().number(kKernelNs), 5025, 25);
  EXPECT_GT(result.ops().only().number("DEVICE FW DURATION [ns]"), result.ops().only().number(kKernelNs));
}

TEST_F(Profiling, WavesAreWrittenForRunAndExec) {
  kernel(kStepsKernel);
  ASSERT_STATUS(run(one_launch("1"), {"--waves", folder_ / "run.vcd"}), 0);
  EXPECT_THAT(read_text(folder_ / "run.vcd"), HasSubstr("retire_pc"));

  const std::string source = write(
      "bare.S", ".globl _start\n_start: li t0, RESULT; sw t0, tohost, t1\n1: j 1b\n.data\ntohost: .word 0\n");
  const auto exec = [&](const std::string& value) {
    run_process({sdk_.compiler, "-march=rv32im", "-mabi=ilp32", "-nostdlib", "-mno-relax",
                 "-DRESULT=" + value, source, "-o", folder_ / "bare.elf"});
    return cli({"exec", folder_ / "bare.elf", "--waves", folder_ / "exec.vcd", "--max-cycles", "1000"}, "");
  };
  EXPECT_EQ(exec("1").status, 0);
  EXPECT_THAT(read_text(folder_ / "exec.vcd"), HasSubstr("$enddefinitions"));
  const Result failed = exec("7");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.text, HasSubstr("FAIL: tohost = 7 (test 3)"));
  EXPECT_THAT(exec("0").text, HasSubstr("no write to tohost"));
  EXPECT_EQ(cli({"exec", source}, "").status, 2);
}

TEST_F(Profiling, ThreeOpsAndNoExplicitReadAreAllInTheLog) {
  const auto steps = build(kStepsKernel);
  {
    const auto live = session();
    for (const uint32_t id : {1, 2, 3}) live->launch({"steps", OpId{id}, {}, {steps}, {id}});
  }
  EXPECT_TRUE(decode_to_folder(folder_ / "out", folder_ / "out").profile.findings.ok());
  EXPECT_THAT(Outputs{folder_ / "out"}.log().where({{"zone name", "index"}}).column("run host ID"),
              ElementsAre("1", "2", "2", "3", "3", "3"));
}

TEST_F(Profiling, MoreThan65536LaunchesAreNeverConfused) {
  constexpr uint32_t kLaunches = 66000;
  const auto stamp = build(R"(void kernel_main() { OPSTAMP_DATA("arg", opstamp::arg(0)); })");
  {
    const auto live = session();
    for (uint32_t id = 1; id <= kLaunches; ++id) live->launch({"stamp", OpId{id}, {}, {stamp}, {id}});
  }
  struct Check : ProfileSink {
    void markers(const Origin& origin, std::span<const Marker> markers) override {
      for (const Marker& marker : markers)
        right += marker.type == MarkerType::kData && marker.value == value_of(origin.op_id);
    }
    void op(const OpRecord& op) override {
      in_order += value_of(op.launch.op_id) == in_order + 1 && op.runs.size() == 5;
    }
    uint32_t right = 0;
    uint32_t in_order = 0;
  } check;
  Profile profile;
  CaptureReader reader(file_source(folder_ / "out" / kCaptureName), "capture");
  decode(reader, "capture", {&check}, profile);
  EXPECT_THAT(profile.findings.all(), IsEmpty());
  EXPECT_EQ(check.right, kLaunches);
  EXPECT_EQ(check.in_order, kLaunches);
}

TEST_F(Profiling, FiveThousandSitesOverFilesTemplatesAndInlineFunctionsAreAllNamedRightly) {
  constexpr int kFiles = 10;
  constexpr int kFunctions = 500;
  write("common.hpp",
        R"(template <int N> __attribute__((noinline)) void shared_template() { OPSTAMP_ZONE("template"); }
inline __attribute__((noinline)) void shared_inline() { OPSTAMP_ZONE("50% \"done\", a%0b \\ é"); })");
  std::vector<std::string> files{"'k.cpp'"};
  std::vector<std::string> expected;
  std::string main = "void kernel_main() {";
  for (int file = 0; file < kFiles; ++file) {
    std::string source = "#include \"common.hpp\"\n";
    std::string calls = fmt::format("shared_template<{}>(); shared_inline();", file % 2);
    expected.insert(expected.end(), {"template", "50% \"done\", a%0b \\ é"});
    for (int i = 0; i < kFunctions; ++i) {
      const std::array kinds{"inline", "static", "template <int = 0>"};
      source += fmt::format("{0} void f{1}_{2}() {{ OPSTAMP_ZONE(\"zone {1}.{2}\"); }}\n", kinds.at(i % 3),
                            file, i);
      calls += fmt::format("f{}_{}();", file, i);
      expected.push_back(fmt::format("zone {}.{}", file, i));
    }
    kernel(fmt::format("{}void part{}() {{ {} }}", source, file, calls), fmt::format("part{}.cpp", file));
    files.push_back(fmt::format("'part{}.cpp'", file));
    main += fmt::format("void part{0}(); part{0}();", file);
  }
  kernel(main + "}");
  const Result result =
      run(fmt::format("{}[[step]]\nop = 'many'\nbrisc = [{}]", kOneTile, fmt::join(files, ",")), {"--audit"});
  ASSERT_STATUS(result, 0);
  std::vector<std::string> names = brisc_log(result).where({{"type", "ZONE_START"}}).column("zone name");
  std::erase_if(
      names, [](const std::string& name) { return name.starts_with("BRISC-") || name == "PROFILER-STALL"; });
  EXPECT_EQ(names, expected);
  EXPECT_EQ(result.zones().only({{"ZONE", "template"}}).number("COUNT"), kFiles);
}

TEST_F(Profiling, EveryNanosecondColumnFollowsAClockOf1350Mhz) {
  kernel(R"(void kernel_main() {
  opstamp::sleep(1000 * (1 + opstamp::core_x() + opstamp::risc_index()));
  { OPSTAMP_SUM_ZONE("CB-COMPUTE-WAIT-FRONT"); opstamp::sleep(300); }
  { OPSTAMP_SUM_ZONE("CB-COMPUTE-RESERVE-BACK"); opstamp::sleep(700); }
  for (int i = 0; i < 400; ++i) OPSTAMP_EVENT("filler");
})");
  const auto second_op_at = [&](int mhz) {
    return run(fmt::format(
                   "[device]\ngrid = [2, 1]\nclock_mhz = {}\n[profiler]\ndrain_interval_cycles = "
                   "9000\n[[step]]\nop = 'all'\nrepeat = 2\n"
                   "brisc = 'k.cpp'\nncrisc = 'k.cpp'\ntrisc0 = 'k.cpp'\ntrisc1 = 'k.cpp'\ntrisc2 = 'k.cpp'",
                   mhz),
               {"--dispatch", "slow"})
        .ops()
        .at(1);
  };
  const Row cycles = second_op_at(1000);
  const Row fast = second_op_at(1350);
  int checked = 0;
  for (const auto& [column, text] : cycles) {
    if (column.ends_with("CYCLE")) {
      EXPECT_EQ(fast.at(column), text);
    }
    // Those on the host's clocks are no counts of cycles. The test of clock sync has the TIMELINE ones at
    // 1350 MHz.
    if (!column.ends_with("[ns]") || column.starts_with("HOST") || column.starts_with("TIMELINE") ||
        text.empty())
      continue;
    EXPECT_GT(cycles.number(column), 10) << column;
    EXPECT_NEAR(fast.number(column), cycles.number(column) / 1.35, column.ends_with("AVG [ns]") ? 1 : 0.5)
        << column;
    ++checked;
  }
  EXPECT_EQ(checked, 21);
  EXPECT_EQ(cycles.number("DEVICE FW DURATION [ns]"),
            cycles.number("DEVICE FW END CYCLE") - cycles.number("DEVICE FW START CYCLE"));
}

}  // namespace
}  // namespace opstamp::test
