// Hangs, traps, scribbles and interruptions: the profile is kept, and says what happened.
#include "tests/end_to_end/project.hpp"
#include "tests/support/decoded.hpp"

namespace opstamp::test {
namespace {

using Halt = Project;

TEST_F(Halt, AHangInsideNestedZonesShowsEachRiscsOpIdOpenZonesAndPc) {
  const std::string file = kernel(R"(__attribute__((noinline)) void spin(volatile uint32_t& flag) {
  OPSTAMP_ZONE("inner");
  OPSTAMP_DATA("waiting for", 42);
  while (flag == 2) {}
}
void kernel_main() {
  OPSTAMP_ZONE("outer");
  volatile uint32_t flag = opstamp::op_id();
  spin(flag);
})");
  const Result result =
      run(one_launch("") + "trisc1 = 'k.cpp'\nrepeat = 3", {"--max-cycles", "20000", "--audit"});
  ASSERT_STATUS(result, 1);
  const Rows findings = result.findings();
  EXPECT_THAT(findings.column("op_id"), Each("2"));
  EXPECT_THAT(findings.where({{"kind", "hang"}}).column("risc"), ElementsAre("BRISC", "TRISC_1"));
  EXPECT_THAT(
      findings.where({{"kind", "hang"}}).column("message"),
      Each(AllOf(HasSubstr("pc 0x2000"), HasSubstr("in spin(unsigned long volatile&) at " + file + ":5"))));
  EXPECT_THAT(findings.where({{"kind", "open_zone"}, {"risc", "TRISC_1"}}).column("zone"),
              ElementsAre("TRISC-FW", "TRISC-KERNEL", "outer", "inner"));
  EXPECT_THAT(findings, SizeIs(10));
  for (const std::string& text : {result.text, read_text(result.folder / "reports/halt.txt")}) {
    EXPECT_THAT(text,
                ContainsRegex("TRISC_1: op 2 \"one\", pc 0x2000.*k.cpp:5\n.*\n.*\n    in outer .*k.cpp:8., "
                              "open for (19|20),[0-9]+ cycles\n"
                              "    in inner .*\n    last markers: .*begin inner @[0-9]+, waiting for = 42"));
    EXPECT_THAT(text, HasSubstr("NCRISC: idle outside op 2 \"one\", pc 0x1000"));
  }
  EXPECT_THAT(brisc_log(result).where({{"zone name", "inner"}}).column("type"),
              ElementsAre("ZONE_START", "ZONE_END", "ZONE_START"));
  EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("", "hang open_zone"));
  EXPECT_THAT(result.ops().column(kKernelNs), ElementsAre(Not(IsEmpty()), IsEmpty()));
  EXPECT_EQ(cli({"decode", result.folder}, "again").findings(), findings);
}

TEST_F(Halt, ASleepingHangIsFoundAtOnceWithOrWithoutMarkers) {
  kernel("void kernel_main() { for (;;) { opstamp_port_prepare_wait(); asm volatile(\"wfi\"); } }");
  for (const char* flag : {"--audit", "--no-profile"}) {
    const Result result = run(fmt::format("{}[[step]]\nop = 'asleep'\nncrisc = 'k.cpp'", kOneTile), {flag});
    ASSERT_STATUS(result, 1);
    EXPECT_THAT(result.findings().only({{"kind", "hang"}}).at("message"),
                AllOf(HasSubstr("NCRISC"), HasSubstr("after 50,000,"), HasSubstr("k.cpp:2")));
  }
}

TEST_F(Halt, AStackThatLostFramesOrItsCursorSaysSo) {
  kernel(R"(__attribute__((noinline)) void descend(uint32_t left) {
  OPSTAMP_ZONE("level");
  if (left) return descend(left - 1);
  for (int i = 0; i < 500; ++i) OPSTAMP_EVENT("filler");
  if (opstamp::arg(0)) asm volatile("li tp, 0");
  __builtin_trap();
}
void kernel_main() { descend(29); })");
  EXPECT_THAT(run(one_launch("0", "on_full = 'overwrite'\ndrain = 'end'")).text,
              HasSubstr("in 14 zones with no known begin"));
  EXPECT_THAT(run(one_launch("1")).text,
              AllOf(HasSubstr("BRISC: op 1 \"one\", pc"), HasSubstr("cursor (tp) was overwritten")));
}

TEST_F(Halt, ATrapNamesItsCauseAndLine) {
  const std::map<std::string, std::string> causes{
      {"asm volatile(\".word 0\");", "k.cpp:4: illegal instruction 0x00000000"},
      {"*reinterpret_cast<volatile uint32_t*>(0x4000) = 1;", "k.cpp:4: store to the bad address 0x00004000"},
      {"(void)*reinterpret_cast<volatile uint32_t*>(0x4000);",
       "k.cpp:4: load from the bad address 0x00004000"},
      {"reinterpret_cast<void (*)()>(0x4000)();", "k.cpp:4: jump to the bad address 0x00004000"},
      {"OPSTAMP_DATA(\"absent\", opstamp::arg(3));", "k.cpp:4: ecall (the launch has no such argument"},
      {"volatile char large[30000]; large[0] = 1;", "(the stack overflowed)"}};
  for (const auto& [statement, cause] : causes) {
    kernel(fmt::format("void kernel_main() {{\n  OPSTAMP_ZONE(\"risky\");\n  {}\n}}", statement));
    const Result result = run(one_launch("") + "repeat = 2", {"--audit"});
    ASSERT_STATUS(result, 1);
    EXPECT_THAT(result.findings().only({{"kind", "trap"}, {"risc", "BRISC"}, {"op_id", "1"}}).at("message"),
                HasSubstr(cause));
    EXPECT_THAT(result.findings().where({{"kind", "open_zone"}, {"zone", "risky"}}), SizeIs(1));
    EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("trap open_zone"));
  }
}

class HaltAnywhere : public Project, public testing::WithParamInterface<int>, public RetireObserver {
 protected:
  static constexpr uint32_t kDrainCycles = 5000;

  void retired(CoreCoord core, Risc risc, const Retired& instruction) override {
    if (risc != Risc::kBrisc || core == kDispatchCore) return;
    if (last_cycle_ != 0) delays_.try_emplace(instruction.pc, last_cycle_ - pause_cycle_);
    last_cycle_ = instruction.cycle;
  }

  // Runs until just after the second drain, lets `delay` more cycles pass, and halts.
  Decoded halt_after(const std::shared_ptr<const Kernel>& endless, uint64_t delay, bool audit) {
    std::unique_ptr<Session> live;
    std::atomic<bool> stop = false;
    uint64_t start = 0;
    const auto on_poll = [&](uint64_t cycle) {
      if (start == 0) start = cycle;
      if (cycle - start < 2 * kDrainCycles + 500) return;
      pause_cycle_ = cycle;
      if (!audit) live->device(0).observe(this);
      live->device(0).wait(delay);
      stop = true;
    };
    live = session({.dispatch = {{1536, static_cast<OnFull>(GetParam()), Drain::kLive, kDrainCycles},
                                 UINT32_MAX,
                                 &stop,
                                 on_poll},
                    .audit = audit});
    live->launch({"endless", OpId{1}, {}, {endless}});
    live->finish();
    return Decoded(read_text(folder_ / "out" / kCaptureName));
  }

  uint64_t pause_cycle_ = 0;
  uint64_t last_cycle_ = 0;
  std::map<uint32_t, uint64_t> delays_;  // to the first time that each instruction is next
};

TEST_P(HaltAnywhere, EachInstructionOfAMarkerAndAPageTurnAfterTheRingHasWrapped) {
  const auto endless = build(R"(void kernel_main() {
  OPSTAMP_ZONE("outer");
  for (uint32_t i = 0;; ++i) { OPSTAMP_ZONE("inner"); OPSTAMP_DATA("data", i); OPSTAMP_EVENT("event"); }
})");
  halt_after(endless, 9000, false);
  ASSERT_GT(delays_.size(), 150);
  for (const auto& [pc, delay] : delays_) {
    const Decoded decoded = halt_after(endless, delay, true);
    ASSERT_THAT(
        decoded.findings_but({FindingKind::kOpenZone, FindingKind::kTruncated, FindingKind::kMarkersDropped}),
        IsEmpty())
        << delay;
    const HaltReport& brisc = decoded.profile.halts.at(0);
    ASSERT_GT(brisc.run->record_bytes, 1536);
    ASSERT_EQ(decoded.profile.sites[brisc.run->open_zones.at(2).site.value()].name, "outer");
    ASSERT_EQ(brisc.stop.pc, pc);
  }
}

INSTANTIATE_TEST_SUITE_P(Policies, HaltAnywhere, testing::Range(0, 3));

TEST_F(Halt, AKernelThatScribblesOverItsBufferGivesFindingsAndSparesTheOtherOps) {
  // From arg(0) words before the cursor, arg(1) words of arg(2), or of noise.
  kernel(R"(void kernel_main() {
  OPSTAMP_ZONE("around");
  for (int i = 0; i < 90; ++i) { OPSTAMP_ZONE("before"); }
  uint32_t word = opstamp::arg(2);
  for (uint32_t i = 0; opstamp::op_id() == 2 && i < opstamp::arg(1); ++i) {
    (opstamp_cursor() - opstamp::arg(0))[i] = word = opstamp::arg(2) == 1 ? word * 1664525 + 1013904223 : word;
  }
  for (int i = 0; i < 200; ++i) { OPSTAMP_ZONE("after"); }
})");
  for (const char* profiler :
       {"", "on_full = 'drop'\ndrain = 'end'", "on_full = 'overwrite'\ndrain = 'end'"}) {
    for (const char* extent : {"8, 8", "128, 256"}) {
      for (const char* word : {"0", "1", "0xFFFFFFFF", "0xAAAAAAAA", "0xDEADBEEF"}) {
        SCOPED_TRACE(fmt::format("{} {} {}", profiler, extent, word));
        const Result result = run(one_launch(fmt::format("{}, {}", extent, word), profiler) + "repeat = 3");
        ASSERT_STATUS(result, 1);
        EXPECT_THAT(
            result.ops().column("FINDINGS"),
            ElementsAre(Not(HasSubstr("corrupt")), HasSubstr("corrupt_data"), Not(HasSubstr("corrupt"))));
        const Rows errors = result.findings().where({{"severity", "error"}});
        EXPECT_THAT(errors.where({{"op_id", "3"}}), IsEmpty());
        EXPECT_THAT(durations(brisc_log(result).where({{"run host ID", "3"}}), "around"), SizeIs(1));
      }
    }
  }
}

TEST_F(Halt, AKernelThatScribblesOverItsRingsStateDoesNotMisleadTheHost) {
  kernel(R"(void kernel_main() {
  volatile uint32_t* state = &opstamp_port_stream()->config.ring->head;
  for (int i = 0; i < 300; ++i) {
    OPSTAMP_ZONE("zone");
    if (i == 100 && opstamp::op_id() == 1) { state[opstamp::arg(0)] = opstamp::arg(1); opstamp::sleep(2000); }
  }
})");
  for (const char* profiler : {"", "on_full = 'drop'", "on_full = 'overwrite'"}) {
    for (const char* args : {"0, 0xDEADBEEF", "0, 4", "1, 2", "2, 1", "2, 77", "4, 0xDEADBEEF"}) {
      const Result result = run(one_launch(args, profiler) + "repeat = 2", {"--max-cycles", "100000"});
      ASSERT_LE(result.status, 1) << result.text;
      const bool is_whole = result.log().where({{"zone name", "zone"}}).size() == 1200;
      EXPECT_TRUE(is_whole || !result.findings().empty()) << profiler << args;
    }
  }
}

class Interruption : public Project {
 protected:
  void SetUp() override {
    kernel(kStepsKernel);
    write("w.toml", one_launch("200") + "repeat = 2\n[[step]]\nop = 'endless'\nbrisc = 'k.cpp'\nargs = [-1]");
  }

  // Sends the signal once the capture holds part of the endless op.
  Result run_until(const std::string& signal, std::string_view capture = kCaptureName) const {
    const std::string script = fmt::format(
        R"sh("$@" & until (($(stat -c %s '{}' 2>/dev/null || echo 0) > 100000)); do kill -0 $! || break; sleep 0.02; done; kill -{} $!; wait $!)sh",
        (folder_ / "out" / capture).string(), signal);
    return cli({"run", folder_ / "w.toml", "--max-cycles", "1000000000"}, "out",
               {"bash", "-c", script, "bash"});
  }

  void expect_only_a_cut_capture() const {
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_ / "out"), {}), 1);
    expect_a_cut_capture(folder_ / "out");
  }

  void expect_a_cut_capture(const std::filesystem::path& input) const {
    const Result result = cli({"decode", input}, "decoded");
    ASSERT_STATUS(result, 1);
    EXPECT_THAT(result.findings().column("kind"), Each("truncated"));
    EXPECT_THAT(result.text, HasSubstr("the capture is cut short"));
    EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("", "", "truncated"));
    EXPECT_GT(durations(brisc_log(result), "step").size(), 1000);
  }
};

TEST_F(Interruption, CtrlCEndsWithAFullDecode) {
  const Result result = run_until("INT");
  ASSERT_STATUS(result, 1);
  EXPECT_THAT(result.text, HasSubstr("the run was interrupted"));
  EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("", "", "open_zone truncated"));
  const Rows indices = result.log().where({{"zone name", "index"}, {"run host ID", "3"}});
  EXPECT_EQ(indices.back().number("data") + 1, indices.size());
}

TEST_F(Interruption, AfterKill9TheCaptureDecodesToItsLastWholeChunk) {
  ASSERT_STATUS(run_until("KILL"), 128 + 9);
  expect_only_a_cut_capture();
}

TEST_F(Interruption, AKilledRunLeavesTheEarlierProfileAndItsOwnCaptureUntilTheNextRun) {
  ASSERT_STATUS(cli({"run", write("earlier.toml", one_launch("1"))}), 0);
  const std::string earlier = cli({"zones", folder_ / "out"}, "").text;
  ASSERT_STATUS(run_until("KILL", "unfinished.opstamp"), 128 + 9);
  EXPECT_EQ(cli({"zones", folder_ / "out"}, "").text, earlier);
  expect_a_cut_capture(folder_ / "out/unfinished.opstamp");
  ASSERT_STATUS(cli({"run", folder_ / "earlier.toml"}), 0);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out/unfinished.opstamp"));
}

using Waveforms = Project;

TEST_F(Waveforms, ReplaceNothingButWaveforms) {
  const std::string source = kernel("void kernel_main() {}");
  for (const std::string& path :
       {source, (folder_ / "w.toml").string(), (folder_ / "out/report.html").string()})
    EXPECT_EQ(run(one_launch(""), {"--waves", path}).status, 2) << path;
  EXPECT_THAT(read_text(source), HasSubstr("kernel_main"));
  for (int pass = 0; pass < 2; ++pass) ASSERT_STATUS(run(one_launch(""), {"--waves", folder_ / "a.vcd"}), 0);
}

TEST_F(Interruption, AfterAFullDiskTheCaptureDecodesToItsLastWholeChunk) {
  const Result result = cli({"run", folder_ / "w.toml"}, "out", {"prlimit", "--fsize=200000"});
  ASSERT_STATUS(result, 2);
  EXPECT_THAT(result.text, AllOf(HasSubstr("capture.opstamp: cannot write"), HasSubstr("opstamp decode")));
  expect_only_a_cut_capture();
  // Nor does a decode that runs out of room leave a part of a file.
  EXPECT_EQ(cli({"decode", folder_ / "out"}, "small", {"prlimit", "--fsize=200000"}).status, 2);
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "small"));
}

}  // namespace
}  // namespace opstamp::test
