// `run --explain`, on our own core.
#include "host/query/hotspots/hotspots.hpp"
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

// Every kind of instruction, between two reads of the core's own counters.
constexpr const char* kMixedKernel = R"(volatile uint32_t in_l1[8];
__attribute__((noinline)) uint32_t mixed(uint32_t passes) {
  volatile uint32_t local = 3;
  uint32_t sum = 7;
  for (uint32_t i = 0; i < passes; ++i) {
    sum = sum * local + 1000 / (i + 1) + in_l1[0];
    for (int k = 1; k < 8; ++k) in_l1[k] = sum;
    if (sum & 4) asm volatile("fence" ::: "memory");
  }
  return sum;
}
void kernel_main() {
  const uint32_t passes = opstamp::arg(0);
  uint32_t cycles, instructions, after;
  OPSTAMP_ZONE("outer");
  asm volatile("rdinstret %0\nrdcycle %1" : "=r"(instructions), "=r"(cycles)::"memory");
  mixed(passes);
  asm volatile("rdcycle %0" : "=r"(after)::"memory");
  cycles = after - cycles;
  asm volatile("rdinstret %0" : "=r"(after)::"memory");
  OPSTAMP_DATA("cycles", cycles);
  OPSTAMP_DATA("instructions", after - instructions);
})";

constexpr const char* kDividingKernel = R"(volatile uint32_t sink;
static uint32_t scale(uint32_t v, uint32_t s) { return ((uint64_t)v << 24) / s; }
void kernel_main() {
  for (uint32_t i = 0, s = opstamp::arg(0); i < 64; ++i) sink = scale(i * 977, s);
})";

class Explain : public Project {
 protected:
  hotspots::Hotspots found(const hotspots::Flags& flags = {}, const std::string& out = "out") const {
    const Loaded input = load(folder_ / out, {}, {});
    return hotspots::select(input.profile, input.ops, flags);
  }

  static hotspots::Row row_of(const hotspots::Hotspots& found, std::string_view function) {
    std::vector<hotspots::Row> rows = rows_of(found.tree, hotspots::By::kFunction);
    keep_functions(rows, {std::string(function)}, *found.code);
    return rows.at(0);
  }

  std::string show(Arguments arguments) const {
    arguments.insert(arguments.begin() + 1, folder_ / "out");
    return cli(arguments, "").text;
  }

  static std::string on_every_risc(std::string_view args) {
    return fmt::format(
        "[[step]]\nop = 'all'\nargs = [{}]\nbrisc = 'k.cpp'\nncrisc = 'k.cpp'\ntrisc0 = 'k.cpp'\n"
        "trisc1 = 'k.cpp'\ntrisc2 = 'k.cpp'\n",
        args);
  }
};

TEST_F(Explain, AFunctionCostsWhatTheCoresCountersSay) {
  kernel(kMixedKernel);
  const Result out =
      run(one_launch("3") + "[[step]]\nop = 'long'\nbrisc = 'k.cpp'\nargs = [203]\n", {"--explain"});
  ASSERT_STATUS(out, 0);
  const auto growth = [&](const char* counter) {
    const std::vector<std::string> values = brisc_log(out).where({{"zone name", counter}}).column("data");
    return std::stoull(values.at(1)) - std::stoull(values.at(0));
  };
  const CodeCost few = row_of(found({{.ops = {"one"}}}), "mixed").total;
  const CodeCost many = row_of(found({{.ops = {"long"}}}), "mixed").total;
  EXPECT_EQ(many.cycles() - few.cycles(), growth("cycles"));
  EXPECT_EQ(many.instructions - few.instructions, growth("instructions"));
  // One cycle more for a multiply and for a local load, and seven for an L1 load.
  EXPECT_EQ(many[Cause::kExecute], many.instructions);
  EXPECT_EQ(many[Cause::kMultiply], 203);
  EXPECT_EQ(many[Cause::kLocalLoad], 203);
  EXPECT_EQ(many[Cause::kL1Load], 7 * 203);
  EXPECT_EQ(many[Cause::kDivide], 10 * 203);
  for (const Cause cause : {Cause::kBranch, Cause::kStoreQueue, Cause::kFence}) EXPECT_GT(many[cause], 0);
}

TEST_F(Explain, ThePartsAddUpToEachKernelAndEachZoneWhileFiveRiscsContend) {
  kernel(kMixedKernel);
  const Result out = run(kOneTile + on_every_risc("50"), {"--explain", "--audit"});
  ASSERT_STATUS(out, 0);
  for (const Risc risc : kRiscs) {
    const std::string name(name_of(risc));
    const auto cycles_of = [&](const std::string& zone) {
      const auto times = out.log().where({{kRisc, name}, {"zone name", zone}}).column(kTime);
      return std::stoull(times.at(1)) - std::stoull(times.at(0));
    };
    const CodeCost whole = found({{.riscs = {name}}}).tree.whole();
    EXPECT_EQ(whole.cycles(), cycles_of(name.substr(0, name.find('_')) + "-KERNEL")) << name;
    EXPECT_EQ(found({.places = {.riscs = {name}}, .zones = {"out*"}}).tree.whole().cycles(),
              cycles_of("outer"));
    EXPECT_GT(whole[Cause::kL1Contention], 0);
    EXPECT_GT(whole[Cause::kProfiler], 0);
  }
}

TEST_F(Explain, ContentionIsNamedInTheLoopThatSuffersIt) {
  kernel(R"(uint32_t bins[512];
void kernel_main() {
  volatile uint32_t* done = opstamp::CircularBuffer(0).back();
  const uint32_t risc = opstamp::risc_index();
  for (uint32_t i = 0; risc != 3 && *done != 1; ++i) done[risc + 1] = i;
  for (uint32_t i = 0; risc == 3 && i < 512; ++i) bins[i] += i;
  *done = 1;
})");
  ASSERT_STATUS(run(kOneTile + on_every_risc("") + "circular_buffers = [{}]\n", {"--explain"}), 0);
  EXPECT_THAT(show({"hotspots"}), ContainsRegex("kernel_main at k.cpp:7, on TRISC_1 .*L1 contention"));
  EXPECT_THAT(show({"explain"}), ContainsRegex("L1's port limits it: TRISC_1 .* in kernel_main at k.cpp:7"));
}

TEST_F(Explain, DeviceTimeIsUnchangedAndMarkersAreNotNeeded) {
  kernel(kMixedKernel);
  const std::string workload = kOneTile + on_every_risc("20");
  EXPECT_EQ(run(workload, {"--explain"}).log(), run(workload, {}, "plain").log());
  const Result bare = run(one_launch("20"), {"--explain", "--no-profile"}, "bare");
  ASSERT_STATUS(bare, 0);
  const CodeCost whole = found({{.riscs = {"brisc"}}}, "bare").tree.whole();
  EXPECT_EQ(std::to_string(whole.cycles()), bare.ops().only().at("DEVICE BRISC KERNEL DURATION [ns]"));
  EXPECT_EQ(whole[Cause::kProfiler], 0);
}

TEST_F(Explain, ALibrarysTimeIsBlamedOnTheInlinedLineThatCallsIt) {
  kernel(kDividingKernel);
  const Result out = run(one_launch("12345"), {"--explain"});
  EXPECT_THAT(out.text, ContainsRegex("Hottest lines\n +[0-9.]+%  scale at k.cpp:3.*% in __udivdi3; divide"));
  EXPECT_EQ(row_of(found(), "scale").calls.count, 64);
  EXPECT_EQ(row_of(found(), "__udivdi3").calls.count, 64);
  EXPECT_THAT(show({"report"}), HasSubstr("scale at k.cpp:3"));
  EXPECT_THAT(show({"hotspots", "--folded"}), HasSubstr("kernel_main;scale_[i];__udivdi3 "));
}

TEST_F(Explain, TheCaptureNeedsNeitherSourceNorCompilerAndDoesNotGrowWithTime) {
  kernel(kMixedKernel);
  run(one_launch("100"), {"--explain"});
  run(one_launch("20000"), {"--explain"}, "long");
  const auto bytes = [&](const char* out) {
    return std::filesystem::file_size(folder_ / out / kCaptureName);
  };
  EXPECT_LT(bytes("long"), bytes("out") + 200);
  std::filesystem::remove(folder_ / "k.cpp");
  EXPECT_THAT(
      cli({"hotspots", folder_ / "out", "--function", "mixed", "--disassembly"}, "", {"env", "PATH="}).text,
      AllOf(ContainsRegex("called by .* kernel_main"), ContainsRegex("7 +sum = sum . local"),
            HasSubstr("divu")));
}

TEST_F(Explain, EachLambdaIsAFunctionWithALine) {
  kernel(R"(volatile uint32_t sink;
void kernel_main() {
  const auto one = [] { sink = sink + 1; };
  const auto other = [] { sink = sink / 3; };
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) one(), other();
  opstamp::read_barrier();
})");
  run(one_launch("10"), {"--explain"});
  const std::string text = show({"hotspots", "--zone", "BRISC-KERNEL"});
  EXPECT_THAT(text, AllOf(ContainsRegex("operator.. +k.cpp:4"), ContainsRegex("operator.. +k.cpp:5")));
  EXPECT_THAT(text, Not(HasSubstr("read_barrier::")));
}

TEST_F(Explain, AZoneCountsOnlyTheOpsAndRiscsThatHaveIt) {
  kernel(kMixedKernel);
  kernel(kDividingKernel, "other.cpp");
  run(one_launch("3") + "ncrisc = 'other.cpp'\n[[step]]\nop = 'two'\nbrisc = 'other.cpp'\nargs = [3]\n",
      {"--explain"});
  EXPECT_THAT(show({"hotspots"}), HasSubstr("in 2 ops on 2 RISCs."));
  EXPECT_THAT(show({"hotspots", "--zone", "outer"}), HasSubstr("in 1 op on 1 RISC."));
}

TEST_F(Explain, DiffKeepsKernelsOfOneNameApart) {
  const std::string workload = one_launch("10") + "ncrisc = 'other.cpp'\n";
  const auto loop = [](int passes) {
    return fmt::format("volatile int sink; void kernel_main() {{ for (int i = 0; i < {}; ++i) sink = i; }}",
                       passes);
  };
  kernel(loop(1000));
  kernel(loop(100), "other.cpp");
  run(workload, {"--explain"});
  kernel(loop(2000), "other.cpp");
  run(workload, {"--explain"}, "next");
  EXPECT_THAT(cli({"diff", folder_ / "out", folder_ / "next"}, "").text,
              ContainsRegex("kernel_main +other.cpp:2 +[0-9]{3} +[0-9,]{5,6} "));
}

TEST_F(Explain, DiffNamesTheLineThatGrewThoughOthersMoved) {
  kernel(std::string(kDividingKernel).replace(std::string_view(kDividingKernel).find("(uint64_t)"), 10, ""));
  run(one_launch("12345"), {"--explain"});
  kernel(std::string("\n\n") + kDividingKernel);
  run(one_launch("12345"), {"--explain"}, "new");
  const Result diff = cli({"diff", folder_ / "out", folder_ / "new", "--max-regression", "5"}, "");
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.text, AllOf(HasSubstr("the line that grew most is in scale at k.cpp:5"),
                               ContainsRegex("__udivdi3 .* - +[0-9,]+ +\\+")));
  EXPECT_THAT(cli({"diff", folder_ / "new", folder_ / "new"}, "").text, HasSubstr("No time changed"));
}

TEST_F(Explain, AHungKernelsCyclesAreKept) {
  kernel("void kernel_main() { for (volatile int i = 0;; i = i + 1) {} }");
  ASSERT_STATUS(run(one_launch(""), {"--explain", "--max-cycles", "50000"}), 1);
  EXPECT_GT(row_of(found(), "kernel_main").own.cycles(), 45000);
}

TEST_F(Explain, WhatSelectsNothingIsNamed) {
  kernel(kMixedKernel);
  run(one_launch("3"));
  EXPECT_THAT(show({"hotspots"}), HasSubstr("rerun with --explain"));
  EXPECT_THAT(show({"report"}), ContainsRegex("rerun[ \n]with[ \n]--explain"));
  run(one_launch("3"), {"--explain"});
  EXPECT_THAT(show({"hotspots", "--op", "9"}), HasSubstr("no op matches \"9\""));
  EXPECT_THAT(show({"hotspots", "--core", "3,3"}), HasSubstr("no code is on core (3,3)"));
  EXPECT_THAT(show({"hotspots", "--zone", "inner"}),
              HasSubstr("no zone matches \"inner\"; what is selected has \"outer\""));
  EXPECT_THAT(show({"hotspots", "--function", "mix"}),
              HasSubstr("no function matches mix; these ran: mixed"));
  EXPECT_THAT(show({"hotspots", "--hart", "0"}), HasSubstr("--hart is for standalone firmware"));
}

}  // namespace
}  // namespace opstamp::test
