// Full buffers, under each policy.
#include <malloc.h>

#include <numeric>
#include <regex>

#include "tests/end_to_end/project.hpp"
#include "tests/support/decoded.hpp"

namespace opstamp::test {
namespace {

struct Policy {
  std::string name;
  ProfilerOptions options;

  bool loses() const { return options.on_full != OnFull::kStall; }
  std::string toml() const {
    return fmt::format("on_full = '{}'\ndrain = '{}'\ndrain_interval_cycles = {}\n",
                       kOnFullNames.at(static_cast<size_t>(options.on_full)),
                       kDrainNames.at(static_cast<size_t>(options.drain)), options.drain_interval_cycles);
  }
};

void PrintTo(const Policy& policy, std::ostream* out) { *out << policy.name; }

class Overflow : public Project, public testing::WithParamInterface<Policy> {
 protected:
  Decoded finish(Session& live) const {
    live.finish();
    return Decoded(read_text(folder_ / "out" / kCaptureName));
  }
};

TEST_P(Overflow, TenTimesTheBufferIsKeptOrCountedAndTheWarningNamesASizeThatFits) {
  constexpr int kSteps = 750;
  kernel(kStepsKernel);
  const auto workload = [&](const std::string& more) {
    return one_launch("750", GetParam().toml() + more) + "trisc2 = 'k.cpp'\nrepeat = 2";
  };
  const Result result = run(workload(""), {"--audit"});
  ASSERT_STATUS(result, 0);
  for (const auto& [id, risc] :
       {std::pair("1", "BRISC"), {"2", "BRISC"}, {"1", "TRISC_2"}, {"2", "TRISC_2"}}) {
    const Rows log = result.log().where({{"run host ID", id}, {kRisc, risc}});
    const Rows indices = log.where({{"zone name", "index"}});
    const int64_t lost =
        result.findings()
            .where({{"op_id", id}, {"risc", risc}, {"kind", "markers_dropped"}, {"severity", "warning"}})
            .sum("count");
    EXPECT_EQ(2 * durations(log, "step").size() + indices.size() + lost, 3 * kSteps);
    EXPECT_EQ(lost > 0, GetParam().loses());
    EXPECT_THAT(durations(log, risc == std::string("BRISC") ? "BRISC-KERNEL" : "TRISC-KERNEL"), SizeIs(1));
    EXPECT_EQ(indices.at(0).number("data") == 0, GetParam().options.on_full != OnFull::kOverwrite);
    if (GetParam().options.on_full != OnFull::kDrop) {
      EXPECT_EQ(indices.back().number("data"), kSteps - 1);
    }
  }
  if (!GetParam().loses()) return;
  EXPECT_THAT(result.ops().column("FINDINGS"), Each("markers_dropped"));
  EXPECT_EQ(cli({"decode", result.folder, "--strict"}, "strict").status, 1);
  std::smatch size;
  ASSERT_TRUE(std::regex_search(result.text, size, std::regex("buffer_bytes = ([0-9]+)")));
  EXPECT_LT(std::stoi(size[1]), 28 * kSteps * 5 / 4);
  EXPECT_THAT(run(workload(size[0])).findings(), IsEmpty());
}

TEST_P(Overflow, FirmwareAndKernelZonesSurviveALaunchThatEndsAtEveryFillLevel) {
  const auto filler = build(R"(void kernel_main() {
  for (uint32_t i = 0; i < opstamp::arg(0) / 2; ++i) OPSTAMP_EVENT("eight bytes");
  if (opstamp::arg(0) % 2) { OPSTAMP_ZONE("twelve bytes"); }
})");
  ProfilerOptions options = GetParam().options;
  options.buffer_bytes = 1024;
  const auto live = session({.dispatch = {options}, .audit = true});
  constexpr uint32_t kLevels = 3 * 512 / 4;
  for (uint32_t words = 0; words < kLevels; ++words)
    live->launch({"fill", OpId{words + 1}, {}, {filler}, {words}});
  const Decoded decoded = finish(*live);
  EXPECT_THAT(decoded.findings_but({FindingKind::kMarkersDropped}), IsEmpty());
  for (const char* name : {"BRISC-FW", "BRISC-KERNEL"})
    EXPECT_EQ(std::ranges::count(decoded.seen_zones, name, &SeenZone::name), kLevels);
}

TEST_P(Overflow, DeepRecursionLeavesTheGuardWordsAndKeepsTheOutermostZones) {
  const auto recursive = build(
      R"(__attribute__((noinline)) void descend(uint32_t left) { OPSTAMP_ZONE("level"); if (left) descend(left - 1); }
void kernel_main() { descend(opstamp::arg(0)); })");
  const auto live = session({.dispatch = {GetParam().options}, .audit = true});
  const L1Layout layout(GetParam().options);
  const auto guards = [&] {
    std::vector<std::array<std::byte, L1Layout::kGuardBytes>> bytes(kRiscs.size() + 1);
    for (size_t i = 0; i < bytes.size(); ++i) {
      const uint32_t end = layout.buffer(Risc::kBrisc) + i * layout.buffer_stride_bytes();
      live->device(0).read({{{{0, 0}, end - L1Layout::kGuardBytes, bytes[i]}}});
    }
    return bytes;
  };
  const auto before = guards();
  for (const uint32_t depth : {230, 231, 232, 233, 1000}) {
    live->launch(
        {"deep", OpId{depth}, {}, {recursive, recursive, recursive, recursive, recursive}, {depth - 1}});
  }
  live->synchronise();
  EXPECT_EQ(guards(), before);
  const Decoded decoded = finish(*live);
  EXPECT_THAT(decoded.findings_but({FindingKind::kMarkersDropped}), IsEmpty());
  const auto kept = std::ranges::count_if(
      decoded.seen, [](const Seen& seen) { return seen.op_id == 1000 && seen.name == "level"; });
  EXPECT_EQ(kept + decoded.rows.back().lost_markers, 5 * 2000);
  EXPECT_GE(kept, 5 * 2 * OPSTAMP_GAP_DEPTH);
}

size_t heap_bytes() {
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST_P(Overflow, AnEndlessProducerIsReportedAndHostMemoryStaysFlat) {
  const auto endless =
      build("void kernel_main() { for (uint32_t i = 0;; ++i) OPSTAMP_DATA(\"endless\", i); }");
  const auto peak_heap_bytes = [&](uint64_t cycles) {
    size_t peak = 0;
    uint32_t calls = 0;
    const auto sample = [&](auto /*progress*/) {
      peak = std::max(peak, calls++ % 4 == 0 ? heap_bytes() : 0);
    };
    session({.dispatch = {GetParam().options, cycles, nullptr, sample}})
        ->launch({"endless", OpId{1}, {}, {endless, endless, endless}});
    const DecodedFolder result = decode_to_folder(folder_ / "out", folder_ / "out", {.on_progress = sample});
    EXPECT_EQ(result.rows.at(0).lost_markers > 0, GetParam().loses());
    EXPECT_EQ(result.rows.at(0).stall > 0, !GetParam().loses());
    EXPECT_GT(result.rows.at(0).markers + result.rows.at(0).lost_markers, cycles / 40);
    return peak;
  };
  const size_t brief = peak_heap_bytes(300'000);
  EXPECT_LT(peak_heap_bytes(3'000'000), brief + (512 << 10));
}

constexpr uint32_t kSlowCycles = 12000;
INSTANTIATE_TEST_SUITE_P(
    Policies, Overflow,
    testing::Values(Policy{"StallSlowly", {2048, OnFull::kStall, Drain::kLive, kSlowCycles}},
                    Policy{"DropSlowly", {2048, OnFull::kDrop, Drain::kLive, kSlowCycles}},
                    Policy{"DropAtEnd", {2048, OnFull::kDrop, Drain::kEnd}},
                    Policy{"OverwriteSlowly", {2048, OnFull::kOverwrite, Drain::kLive, kSlowCycles}},
                    Policy{"OverwriteAtEnd", {2048, OnFull::kOverwrite, Drain::kEnd}}));

using LongOverflow = Overflow;

TEST_P(LongOverflow, TheZoneAroundAMillionTinyOnesIsRight) {
  const auto million = build(R"(void kernel_main() {
  uint32_t start, end;
  {
    OPSTAMP_ZONE("long");
    start = opstamp::clock();
    for (uint32_t i = 0; i < 1000000; ++i) { OPSTAMP_ZONE("tiny"); }
    end = opstamp::clock();
  }
  opstamp_set_cursor(opstamp_cursor(), opstamp_cursor());
  OPSTAMP_DATA("own", end - start);
})");
  session({.dispatch = {GetParam().options, 200'000'000}})->launch({"million", OpId{1}, {}, {million}});
  struct Tally : ProfileSink {
    void markers(const Origin& /*origin*/, std::span<const Marker> markers) override {
      for (const Marker& marker : markers) own_cycles += marker.value;
    }
    void zones(const Origin& /*origin*/, std::span<const Zone> zones) override {
      for (const Zone& zone : zones) {
        if (zone.site == SiteTable::stall()) continue;
        if (zone.depth == 2) long_cycles += zone.cycles();
        if (zone.depth == 3) ++tiny;
      }
    }
    uint64_t own_cycles = 0;
    uint64_t long_cycles = 0;
    uint64_t tiny = 0;
  } tally;
  Profile profile;
  CaptureReader reader(file_source(folder_ / "out" / kCaptureName), "capture");
  decode(reader, "capture", {&tally}, profile);
  EXPECT_TRUE(profile.findings.ok());
  EXPECT_EQ(2 * tally.tiny + profile.lost_markers, 2'000'000);
  EXPECT_GT(tally.own_cycles, 20'000'000);
  EXPECT_NEAR(tally.long_cycles, tally.own_cycles, 30);
}

INSTANTIATE_TEST_SUITE_P(Policies, LongOverflow,
                         testing::Values(Policy{"Stall"}, Policy{"Drop", {32768, OnFull::kDrop, Drain::kEnd}},
                                         Policy{"Overwrite", {32768, OnFull::kOverwrite, Drain::kEnd}}));

using Stalls = Project;

TEST_F(Stalls, AreShownApartFromTheZoneAroundThem) {
  kernel(
      R"(void kernel_main() { OPSTAMP_ZONE("around"); for (int i = 0; i < 1000; ++i) OPSTAMP_EVENT("e"); })");
  const Row quick = run(one_launch("")).zones().only({{"ZONE", "around"}});
  const Result slow = run(one_launch("", "drain_interval_cycles = 50000"), {"--audit"});
  ASSERT_STATUS(slow, 0);
  const std::vector<int64_t> stalls = durations(brisc_log(slow), "PROFILER-STALL");
  ASSERT_THAT(stalls, SizeIs(4));
  const int64_t stalled = std::accumulate(stalls.begin(), stalls.end(), int64_t{0});
  const Row around = slow.zones().only({{"ZONE", "around"}});
  EXPECT_GT(stalled, 150'000);
  EXPECT_EQ(around.number("PROFILER STALL [cycles]"), stalled);
  EXPECT_EQ(slow.ops().only().number("PROFILER STALL [ns]"), stalled);
  EXPECT_NEAR(around.number("TOTAL CORRECTED [cycles]"), quick.number("TOTAL CORRECTED [cycles]"), 100);
}

TEST_F(Stalls, LeaveASumZonesCorrectionEmptyRatherThanWrong) {
  kernel(
      R"(void kernel_main() { OPSTAMP_SUM_ZONE("sum"); for (uint32_t i = 0; i < opstamp::arg(0); ++i) OPSTAMP_EVENT("e"); })");
  const auto sum_of = [&](const char* events) {
    return run(one_launch(events, "drain_interval_cycles = 50000")).zones().only({{"ZONE", "sum"}});
  };
  EXPECT_LT(sum_of("0").number("TOTAL CORRECTED [cycles]"), 50);
  const Row stalled = sum_of("500");
  EXPECT_EQ(stalled.at("TOTAL CORRECTED [cycles]") + stalled.at("PROFILER STALL [cycles]"), "");
}

TEST_F(Stalls, NeverHappenUnderTheOtherPoliciesAndAPromptHostLosesNothing) {
  kernel(kStepsKernel);
  for (const char* policy : {"on_full = 'drop'", "on_full = 'overwrite'"}) {
    const Result result = run(one_launch("2000", policy), {"--audit"});
    EXPECT_THAT(result.findings(), IsEmpty());
    EXPECT_EQ(result.verdict().number("markers"), 6012);
  }
}

}  // namespace
}  // namespace opstamp::test
