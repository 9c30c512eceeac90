// The marker path's budget. All of these figures are deterministic.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

constexpr const char* kEmptyZoneKernel = R"(
__attribute__((noinline)) void with_zone() { OPSTAMP_ZONE("empty"); }
__attribute__((noinline)) void without() { asm volatile(""); }

__attribute__((noipa)) uint64_t measure(void (*function)()) {
  uint32_t instructions[2], cycles[2];
  asm volatile("rdinstret %0; rdcycle %1" : "=r"(instructions[0]), "=r"(cycles[0]));
  for (int i = 0; i < 1000; ++i) function();
  asm volatile("rdinstret %0; rdcycle %1" : "=r"(instructions[1]), "=r"(cycles[1]));
  return uint64_t{cycles[1] - cycles[0]} << 32 | (instructions[1] - instructions[0]);
}

void kernel_main() {
  const uint64_t extra = measure(with_zone) - measure(without);
  opstamp_set_cursor(opstamp_cursor(), opstamp_cursor());  // turn to the last page, which is kept
  OPSTAMP_DATA("instructions", static_cast<uint32_t>(extra));
  OPSTAMP_DATA("cycles", extra >> 32);
})";

class Cost : public Project {
 protected:
  double instructions_per_zone(const std::string& profiler) {
    kernel(kEmptyZoneKernel);
    const Result result = run(one_launch("", profiler), {"--audit"});
    EXPECT_EQ(result.status, 0) << result.text;
    const Rows log = result.log();
    const auto per_zone = [&](const char* name) {
      return static_cast<double>(log.only({{"zone name", name}}).number("data")) / 1000;
    };
    fmt::print("figure: {:.2f} instructions, {:.1f} cycles a zone, {} markers lost: {:?}\n",
               per_zone("instructions"), per_zone("cycles"), result.verdict().at("markers_lost"), profiler);
    return per_zone("instructions");
  }
};

TEST_F(Cost, AZoneIsAtMost16InstructionsUnderEveryPolicyWhileNothingIsLost) {
  for (const char* policy : {"stall", "drop", "overwrite"}) {
    const double instructions =
        instructions_per_zone(fmt::format("buffer_bytes = 65536\non_full = '{}'", policy));
    EXPECT_LE(instructions, 16);
    EXPECT_GE(instructions, 11);
  }
}

TEST_F(Cost, TheDefaultBufferHasFourPagesAndKeepsTheBudget) {
  EXPECT_EQ(L1Layout({}).pages(), 4);
  EXPECT_LE(instructions_per_zone(""), 13);
}

TEST_F(Cost, LosingMarkersCostsABoundedScan) {
  for (const char* policy : {"drop", "overwrite"}) {
    EXPECT_LE(instructions_per_zone(fmt::format("drain = 'end'\non_full = '{}'", policy)), 50);
  }
}

// Counts each RISC's instructions from one launch to the next. A wait counts as if its first test passed,
// since how often it fails depends on the others.
class LaunchCost : public Project, public RetireObserver {
 protected:
  using Counts = std::array<int64_t, OPSTAMP_RISC_COUNT>;

  Counts instructions(bool has_profiler, Risc with_kernel) {
    firmware_ = Firmware::read(sdk_.firmware(has_profiler));
    start_pc_ = firmware_.elf->symbol(kBeginLaunch).value();
    riscs_ = {};
    std::vector<std::unique_ptr<Device>> devices;
    devices.push_back(sim::make_device({.chip = {.grid_x = 1, .grid_y = 1}}));
    Session live(std::move(devices), firmware_, {}, [] { return [](std::string_view) {}; });
    live.device(0).observe(this);
    Program program{"empty", OpId::kUntagged};
    program.kernels[index_of(with_kernel)] = build("void kernel_main() {}", has_profiler);
    for (int i = 0; i < 3; ++i) live.launch(program);
    live.finish();
    Counts counts{};
    std::ranges::transform(riscs_, counts.begin(), &Counter::last_launch);
    return counts;
  }

  void retired(CoreCoord core, Risc risc, const Retired& instruction) override {
    if (core == kDispatchCore) return;
    Counter& counter = riscs_[index_of(risc)];
    uint32_t word = 0;
    const uint32_t offset = instruction.pc - OPSTAMP_L1_BASE;
    if (offset < firmware_.bytes.size()) std::memcpy(&word, &firmware_.bytes[offset], sizeof word);
    if (instruction.pc == start_pc_) counter.last_launch = std::exchange(counter.count, 0);
    if (word == kClearEvent) counter.before_wait = counter.count;
    counter.count = word == kWfi ? counter.before_wait : counter.count + 1;
  }

 private:
  static constexpr const char* kBeginLaunch = "_ZN7opstamp12begin_launchEmRKNS_5OrderE";
  static constexpr uint32_t kClearEvent = 0x80002A23;  // sw zero, EVENT_CLEAR
  static constexpr uint32_t kWfi = 0x10500073;

  struct Counter {
    int64_t count = 0;
    int64_t before_wait = 0;
    int64_t last_launch = 0;
  };

  Firmware firmware_;
  uint64_t start_pc_ = 0;
  std::array<Counter, OPSTAMP_RISC_COUNT> riscs_;
};

TEST_F(LaunchCost, IsAtMost150InstructionsOnEachRiscWithOrWithoutAKernel) {
  for (const Risc with_kernel : {Risc::kBrisc, Risc::kNcrisc}) {
    const Counts bare = instructions(false, with_kernel);
    const Counts profiled = instructions(true, with_kernel);
    for (size_t risc = 0; risc < bare.size(); ++risc) {
      EXPECT_LE(profiled[risc] - bare[risc], 150) << risc;
      EXPECT_GE(profiled[risc] - bare[risc], 50) << risc;
    }
  }
}

TEST_F(Cost, ASiteIsAtMost80BytesOfCode) {
  // Past 255 sites, an id takes a second instruction.
  for (const int earlier_sites : {0, 300}) {
    const auto built =
        build(fmt::format(R"(asm(".pushsection .opstamp.sites, \"R\"; .fill {}, 8; .popsection");{})",
                          earlier_sites, kEmptyZoneKernel));
    const auto size_of = [&](const char* name) {
      return std::ranges::find(built->elf.symbols, name, &ElfSymbol::name)->bytes;
    };
    // The out-of-line calls follow the function, outside its symbol.
    uint64_t next = UINT64_MAX;
    const uint64_t start = built->elf.symbol("_Z9with_zonev").value();
    for (const ElfSymbol& symbol : built->elf.symbols) {
      if (symbol.is_function && symbol.address > start) next = std::min(next, symbol.address);
    }
    EXPECT_EQ(next - start - size_of("_Z7withoutv"), earlier_sites == 0 ? 68 : 72);
  }
}

TEST_F(Cost, AZoneIs12BytesOfBuffer) {
  kernel(R"(uint32_t cursor() { uint32_t tp; asm volatile("mv %0, tp" : "=r"(tp)); return tp; }
void kernel_main() {
  const uint32_t before = cursor();
  for (int i = 0; i < 10; ++i) { OPSTAMP_ZONE("empty"); }
  OPSTAMP_DATA("bytes", cursor() - before);
})");
  EXPECT_EQ(run(one_launch("")).log().only({{"zone name", "bytes"}}).number("data"), 120);
}

TEST_F(Cost, CompiledOutMarkersEvaluateNothingAndLeaveTheSameBytes) {
  constexpr const char* kSource = R"(volatile uint32_t sink; uint32_t calls = 1;
__attribute__((noinline)) uint32_t effect() {{ return ++calls; }}
template <int N> void part() {{ {0} sink = N; {1} }}
void kernel_main() {{
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {{ {2} part<1>(); if (sink) {{ {3} }} sink = calls; }}
}})";
  const std::string marked = fmt::format(kSource, R"(OPSTAMP_ZONE("a");)", R"(OPSTAMP_DATA("b", effect());)",
                                         R"(OPSTAMP_SUM_ZONE("c");)", R"(OPSTAMP_EVENT("d");)");
  const auto compiled_out = build(marked, false);
  const auto plain = build(fmt::format(kSource, "", "", "", ""), false);
  EXPECT_EQ(compiled_out->bytes, plain->bytes);
  EXPECT_EQ(compiled_out->l1_bytes, plain->l1_bytes);
  EXPECT_THAT(compiled_out->sites, IsEmpty());
  EXPECT_FALSE(compiled_out->elf.symbol("_Z6effectv"));
  EXPECT_NE(build(marked)->bytes, plain->bytes);
}

TEST_F(Cost, CorrectedKernelTimeIsWithin2PercentOfARunWithoutMarkers) {
  kernel(R"(void kernel_main() {
  uint32_t x = opstamp::arg(0);
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_ZONE("work");
    for (int j = 0; j < 39; ++j) { x = x * x + i; asm volatile("" : "+r"(x)); }
  }
})");
  const auto bare =
      static_cast<double>(run(one_launch("1000"), {"--no-profile"}).ops().only().number(kKernelNs));
  ASSERT_NEAR(bare, 200'000, 2000);
  for (const char* profiler : {"", "buffer_bytes = 65536", "drain_interval_cycles = 60000"}) {
    const Result result = run(one_launch("1000", profiler));
    const Row op = result.ops().only();
    const auto raw = static_cast<double>(op.number(kKernelNs));
    const auto corrected = static_cast<double>(op.number("DEVICE KERNEL DURATION CORRECTED [ns]"));
    fmt::print("figure: raw {:+.2f}%, corrected {:+.2f}%: {:?}\n", 100 * (raw / bare - 1),
               100 * (corrected / bare - 1), profiler);
    EXPECT_GT(raw, bare * 1.1);
    EXPECT_NEAR(corrected, bare, bare * 0.02);
    EXPECT_NEAR(result.zones().only({{"ZONE", "work"}}).number("TOTAL CORRECTED [cycles]"), bare,
                bare * 0.02);
  }
}

// The link's 32 bytes a cycle allow no less than 33.8.
TEST_F(Cost, With80RiscsAZoneCostsLittleMoreThanTheLinkNeeds) {
  kernel(R"(void kernel_main() { for (int i = 0; i < 1500; ++i) { OPSTAMP_ZONE("empty"); } })");
  const Result result = run(R"(device.grid = [4, 4]
step = [{op = "a", brisc = "k.cpp", ncrisc = "k.cpp", trisc0 = "k.cpp", trisc1 = "k.cpp", trisc2 = "k.cpp"}])",
                            {"--audit"});
  EXPECT_EQ(result.status, 0);
  EXPECT_LT(result.ops().only().number(kKernelNs), 1500 * 39);
}

TEST_F(Cost, TheDemosAreAtMost1PercentLongerThanWithoutMarkers) {
  const auto device_cycles = [&](const Arguments& arguments) {
    const Rows ops = cli(arguments).ops().where({{"OP TYPE", "tt_dnn_device"}});
    return ops.at(9).number("DEVICE FW END CYCLE") - ops.at(0).number("DEVICE FW START CYCLE");
  };
  for (const char* name : {"demo.toml", "fixed.toml"}) {
    const std::string workload = sdk_.root / "demo" / name;
    EXPECT_LE(100 * device_cycles({"run", workload}), 101 * device_cycles({"run", workload, "--no-profile"}));
  }
}

TEST_F(Cost, TheCaptureHoldsEachKindsCostAsAKernelMeasuresIt) {
  kernel(R"(
#define TIMED(name, marker) { const uint32_t start = opstamp::clock(); { marker; } \
  const uint32_t end = opstamp::clock(); OPSTAMP_DATA(name, end - start - 7); opstamp::sleep(100); }
void kernel_main() {
  opstamp::sleep(100);
  TIMED("zone", OPSTAMP_ZONE("z")) TIMED("event", OPSTAMP_EVENT("e")) TIMED("data", OPSTAMP_DATA("d", 0))
})");
  const Result result = run(one_launch(""));
  const MarkerCosts costs = decode_to_folder(result.folder, result.folder).profile.run.costs;
  const auto measured = [&](const char* name) {
    return result.log().only({{"zone name", name}}).number("data");
  };
  EXPECT_EQ(costs.zone_cycles, measured("zone"));
  EXPECT_EQ(costs.event_cycles, measured("event"));
  EXPECT_EQ(costs.data_cycles, measured("data"));
  EXPECT_THAT(durations(brisc_log(result), "z"), ElementsAre(costs.empty_zone_cycles));
  EXPECT_GT(costs.sum_cycles, costs.empty_sum_cycles);
}

}  // namespace
}  // namespace opstamp::test
