// `opstamp explain` on kernels whose limiters are known, and on their cured versions.
#include <nlohmann/json.hpp>

#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

// NCRISC reads arg(0) pages, arg(1) apart, and TRISC_0 spends arg(2) passes on each.
constexpr const char* kReadingKernel = R"(using namespace opstamp;
__attribute__((noinline)) void digest(uint32_t passes) { while (passes-- > 0) asm volatile("nop"); }
void kernel_main() {
  const CircularBuffer buffer(0);
  for (uint32_t i = 0; i < arg(0) && risc_index() == 1; ++i) {
    buffer.reserve_back();
    read_page(Tensor(0), (i * 16 + core_y() * 4 + core_x()) * arg(1) % Tensor(0).pages(), buffer.back());
    read_barrier();
    buffer.push_back();
  }
  for (uint32_t i = 0; i < arg(0) && risc_index() == 2; ++i) {
    OPSTAMP_ZONE("page");
    buffer.wait_front();
    digest(arg(2));
    buffer.pop_front();
  }
})";

// Each of three cores takes a turn and passes it on. Core 1 takes arg(0) cycles, and the others less.
constexpr const char* kRelayKernel = R"(using namespace opstamp;
void kernel_main() {
  for (uint32_t turn = 1; turn <= 10; ++turn) {
    if (core_x() > 0) { OPSTAMP_WAIT("baton", core_x()); semaphore_wait(0, turn); }
    { OPSTAMP_ZONE("leg"); sleep(core_x() == 1 ? arg(0) : arg(0) / 8); }
    if (core_x() < 2) { OPSTAMP_SIGNAL("baton", core_x() + 1); semaphore_add(0, core_x() + 1, 0); }
  }
})";

class Limiters : public Project {
 protected:
  using Json = nlohmann::json;

  static std::string reading(std::string_view args, int pages = 2, std::string_view tensor = "x") {
    return fmt::format(
        "[[step]]\nop = 'read'\nncrisc = 'k.cpp'\ntrisc0 = 'k.cpp'\ntensors = ['{}']\nargs = [{}]\n"
        "circular_buffers = [{{pages = {}}}]\n",
        tensor, args, pages);
  }
  static std::string grid(int columns, int rows) {
    return fmt::format("[device]\ngrid = [{}, {}]\n[tensor.x]\nshape = [512, 512]\n", columns, rows);
  }
  static std::string on_briscs(std::string_view args = "") {
    return fmt::format("[[step]]\nop = 'own'\nbrisc = 'k.cpp'\nsemaphores = 2\nargs = [{}]\n", args);
  }

  std::string explain(Arguments flags = {}, const std::string& input = "out") const {
    flags.insert(flags.begin(), {"explain", folder_ / input});
    return cli(flags, "").text;
  }

  // Also checks what holds of every op that ended.
  Json explained(Arguments flags = {}, const std::string& input = "out") const {
    const bool is_unchanged = flags.empty();
    flags.emplace_back("--json");
    const std::string text = explain(flags, input);
    Json ops = Json::parse(text.substr(0, text.rfind("]}\n") + 2)).at("ops");
    for (const Json& op : ops) {
      if (op["cycles"].is_null()) continue;
      const Json& path = op["path"];
      for (size_t i = 1; i < path.size(); ++i) EXPECT_EQ(path[i]["begin_cycle"], path[i - 1]["end_cycle"]);
      EXPECT_EQ(path.back()["end_cycle"].get<uint64_t>() - path.front()["begin_cycle"].get<uint64_t>(),
                op["cycles"]);
      EXPECT_TRUE(!is_unchanged || op["predicted_cycles"] == op["cycles"]) << op["doubts"];
    }
    return ops;
  }

  Rows table(const std::string& name) const {
    cli({"export", folder_ / "out", "--format", "tables"}, "tables");
    return read_csv(folder_ / "tables" / (name + ".csv"));
  }
};

TEST_F(Limiters, TheDemosPathsAddUpToItsKernelTimesAndItsReplaysAreExact) {
  for (const Arguments& flags : {Arguments{}, Arguments{"--no-profile"}}) {
    Arguments command{"run", "--explain"};
    command.insert(command.end(), flags.begin(), flags.end());
    const Result out = cli(command);
    ASSERT_STATUS(out, 0);
    const Json ops = explained();
    ASSERT_EQ(ops.size(), 10);
    for (const Json& op : ops) {
      EXPECT_EQ(op["cycles"].dump(), out.ops()
                                         .where({{"GLOBAL CALL COUNT", op["op_id"].dump()}})
                                         .only()
                                         .at("DEVICE KERNEL DURATION [ns]"));
      EXPECT_THAT(op["notes"], IsEmpty());
    }
  }
}

TEST_F(Limiters, OneBankIsNamedAndReadingAheadIsNotAdvised) {
  kernel(kReadingKernel);
  ASSERT_STATUS(run(grid(4, 4) + reading("8, 4, 1") + reading("8, 1, 1"), {"--explain"}), 0);
  const Json ops = explained();
  EXPECT_EQ(ops[0]["limiter"]["kind"], "dram_bank");
  EXPECT_EQ(ops[0]["limiter"]["index"], 0);
  EXPECT_EQ(ops[1]["limiter"]["kind"], "latency");
  EXPECT_THAT(ops[0]["text"].get<std::string>(), HasSubstr("carries 524,288 bytes"));
  EXPECT_THAT(cli({"report", folder_ / "out", "--op", "1"}, "").text,
              AllOf(HasSubstr("Spread the pages of DRAM bank 0"), Not(HasSubstr("ahead"))));
  const Rows transfers = table("transfers").where({{"op", "0"}});
  EXPECT_THAT(transfers.column("source"), AllOf(SizeIs(128), Each("DRAM bank 0")));
  EXPECT_THAT(transfers.column("bank_queue_cycles"), testing::Contains(Not("0")));
}

TEST_F(Limiters, OneCoresPortIsNamed) {
  kernel(kReadingKernel);
  const std::string tensors =
      "[tensor.one]\nshape = [32, 4096]\nscheme = 'height'\ngrid = [[2, 1, 2, 1]]\n"
      "[tensor.all]\nshape = [32, 4096]\nscheme = 'width'\n";
  ASSERT_STATUS(
      run(grid(4, 4) + tensors + reading("8, 1, 1", 2, "one") + reading("8, 1, 1", 2, "all"), {"--explain"}),
      0);
  const Json ops = explained();
  EXPECT_EQ(ops[0]["limiter"]["kind"], "l1_port");
  EXPECT_EQ(ops[0]["limiter"]["core"], Json({2, 1}));
  EXPECT_NE(ops[1]["limiter"]["kind"], "l1_port");
}

TEST_F(Limiters, ALinkThatTwoStreamsShareIsNamed) {
  kernel(R"(using namespace opstamp;
uint32_t block[2048];
void kernel_main() {
  for (int i = 0; i < 40 && core_x() < 2; ++i) async_write(block, on_core(core_x() + 2, 0, block), sizeof block);
  write_barrier();
})");
  ASSERT_STATUS(run(grid(4, 1) + on_briscs(), {"--explain"}), 0);
  const Json op = explained().at(0);
  EXPECT_EQ(op["limiter"]["kind"], "link");
  EXPECT_THAT(op["text"].get<std::string>(),
              HasSubstr("The link east of core (1,0) limits it: it carries 655,360 bytes"));
}

TEST_F(Limiters, AShallowBufferIsNamedAndItsCureIsPredicted) {
  kernel(kReadingKernel);
  ASSERT_STATUS(run(grid(1, 1) + reading("300, 1, 200", 1) + reading("300, 1, 200", 2), {"--explain"}), 0);
  const Json ops = explained();
  EXPECT_EQ(ops[0]["limiter"]["kind"], "buffer");
  EXPECT_EQ(ops[0]["limiter"]["index"], 0);
  EXPECT_EQ(ops[1]["limiter"]["function"], "digest");
  const auto predicted = [&](const char* op, const char* change) {
    return explained({"--op", op, "--what-if", change}).at(0)["predicted_cycles"].get<double>();
  };
  EXPECT_NEAR(predicted("1", "buffer:0=2") / ops[1]["cycles"].get<double>(), 1, 0.03);
  EXPECT_NEAR(predicted("2", "buffer:0=1") / ops[0]["cycles"].get<double>(), 1, 0.03);
  const Rows waits = table("waits").where({{"op", "0"}, {"kind", "buffer_data"}});
  EXPECT_THAT(waits.column("line"), AllOf(SizeIs(300), Each("14")));
  EXPECT_THAT(waits.column("state"), Each("woken"));
  const std::vector<std::string> pages = table("buffers").where({{"op", "0"}}).column("pages");
  ASSERT_EQ(pages.size(), 600);
  for (size_t i = 0; i < pages.size(); ++i) EXPECT_EQ(pages[i], i % 2 == 0 ? "1" : "0");
}

TEST_F(Limiters, TheStageThatStarvesTheOthersIsNamedFromTheTraceOrFromMarkers) {
  kernel(kRelayKernel);
  for (const Arguments& flags : {Arguments{"--explain"}, Arguments{}}) {
    ASSERT_STATUS(run(grid(3, 1) + on_briscs("4000") + on_briscs("2000"), flags), 0);
    const Json ops = explained();
    EXPECT_EQ(ops[0]["limiter"]["core"], Json({1, 0}));
    EXPECT_EQ(ops[0]["limiter"]["zone"], "leg");
    const Json halved = explained({"--op", "1", "--what-if", "zone:leg=0.5"}).at(0);
    EXPECT_NEAR(halved["predicted_cycles"].get<double>() / ops[1]["cycles"].get<double>(), 1, 0.03);
  }
  EXPECT_EQ(explained({}, "out/profile_log_device.csv")[0]["path"], explained()[0]["path"]);
  EXPECT_THAT(explain({"--what-if", "function:f=2"}), HasSubstr("markers record no functions"));
}

TEST_F(Limiters, ALoopThatPollsIsAWaitAndNoWork) {
  kernel(R"(using namespace opstamp;
volatile uint32_t flag;
void kernel_main() {
  static const uint32_t kDone = 7;
  if (core_x() == 0) { sleep(5000); async_write(&kDone, on_core(1, 0, &flag), 4); write_barrier(); return; }
  while (flag != kDone) continue;
  sleep(1000);
})");
  ASSERT_STATUS(run(grid(2, 1) + on_briscs(), {"--explain"}), 0);
  const Json op = explained().at(0);
  EXPECT_EQ(op["limiter"]["core"], Json({0, 0}));
  EXPECT_EQ(op["path"].back()["core"], Json({1, 0}));
  EXPECT_THAT(op["doubts"].dump(), HasSubstr("words of its own"));
}

TEST_F(Limiters, ASemaphoreMayBeWrittenToAndPolledWithPauses) {
  kernel(R"(using namespace opstamp;
uint32_t turn;
void kernel_main() {
  for (uint32_t i = 1; i <= 8; ++i) {
    while (core_x() == 1 && semaphore(0) < i) sleep(300);
    if (core_x() == 1) continue;
    sleep(3000);
    turn = i;
    async_write(&turn, on_core(1, 0, &semaphore(0)), 4);
    write_barrier();
  }
})");
  ASSERT_STATUS(run(grid(2, 1) + on_briscs(), {"--explain"}), 0);
  const Json op = explained().at(0);
  EXPECT_EQ(op["limiter"]["core"], Json({0, 0}));
  EXPECT_THAT(op["doubts"].dump(), HasSubstr("It polls"));
}

TEST_F(Limiters, AnotherOpsTrafficAndAFullMarkerBufferAreNamed) {
  kernel(kReadingKernel);
  run(grid(4, 2) + "[tensor.y]\nshape = [512, 512]\n" + reading("60, 4, 1") + "cores = [[1, 0, 3, 1]]\n" +
          reading("20, 4, 1", 2, "y") + "cores = [[0, 0, 0, 0]]\n",
      {"--explain"});
  EXPECT_THAT(explain({"--op", "2", "--what-if", "zone:page=2"}),
              AllOf(HasSubstr("queue behind those of op 1 \"read\""),
                    HasSubstr("Predictions are rough. Other traffic")));
  kernel(
      "void kernel_main() { for (int i = 0; i < 2000; ++i) { OPSTAMP_ZONE(\"step\"); asm volatile(\"nop\"); "
      "} }");
  run(one_launch("2000", "buffer_bytes = 1024\ndrain_interval_cycles = 10000"), {"--explain"});
  EXPECT_THAT(explain({"--what-if", "zone:step=0.5"}),
              AllOf(HasSubstr("Raise buffer_bytes"), HasSubstr("Predictions are rough. Its markers")));
}

TEST_F(Limiters, NoDeadlockIsClaimedWhereASignallerHasLeftOrAllAreHealthy) {
  kernel(R"(using namespace opstamp;
void kernel_main() {
  for (uint32_t i = 1; arg(0) == 1 && core_x() < 2; ++i) {
    if (core_x() == 1) semaphore_wait(0, i);
    semaphore_add(0, 1 - core_x(), 0);
    if (core_x() == 0) semaphore_wait(0, i);
  }
  if (core_x() == 0) semaphore(1) = 0, semaphore_wait(0, 3);
  if (core_x() > 0) semaphore_add(0, 0, 0);
  if (core_x() == 1) semaphore_wait(1, 1);
})");
  run(grid(3, 1) + on_briscs("0"), {"--explain", "--max-cycles", "20000"});
  EXPECT_THAT(explain(),
              AllOf(Not(HasSubstr("Deadlock")),
                    HasSubstr("from BRISC of core (2,0), which has finished, or from BRISC of core (1,0)")));
  run(grid(2, 1) + on_briscs("1"), {"--explain", "--max-cycles", "20000"});
  EXPECT_THAT(explain(), HasSubstr("was still running"));
}

TEST_F(Limiters, OneSlowPassOnOneCoreIsNamed) {
  kernel(R"(using namespace opstamp;
void kernel_main() {
  for (int row = 1; row <= 20; ++row) { OPSTAMP_ZONE("row"); sleep(row == 17 && core_y() == 1 ? 3000 : 100); }
})");
  ASSERT_STATUS(run(grid(1, 3) + on_briscs(), {"--explain"}), 0);
  EXPECT_THAT(explain(), AllOf(HasSubstr("Compute limits it: BRISC of core (0,1)"),
                               HasSubstr("Pass 17 of 20 through zone \"row\"")));
}

TEST_F(Limiters, AWaitWithNoRecordedCauseIsNotGuessedAt) {
  kernel(R"(using namespace opstamp;
void kernel_main() {
  OPSTAMP_REGISTER(TIMER) = 9000;
  const uint32_t start = clock();
  sleep_until([&] { return clock() - start > 8000; });
})");
  ASSERT_STATUS(run(grid(1, 1) + on_briscs(), {"--explain"}), 0);
  EXPECT_TRUE(explained().at(0)["limiter"].is_null());
  EXPECT_THAT(explain(), HasSubstr("waits whose cause was not recorded, most in kernel_main at k.cpp:6"));
}

TEST_F(Limiters, ADeadlocksCycleIsNamed) {
  kernel(R"(using namespace opstamp;
void kernel_main() {
  const uint32_t x = core_x();
  if (x < 3) semaphore_add(0, (x + 1) % 3, 0);
  if (x == 0) semaphore_add(1, 3, 0);
  semaphore_wait(x / 3, 2);
})");
  const Result out = run(grid(4, 1) + on_briscs(), {"--explain", "--max-cycles", "20000"});
  ASSERT_STATUS(out, 1);
  EXPECT_THAT(
      out.text,
      HasSubstr(
          "Deadlock: BRISC of core (0,0) waits for BRISC of core (2,0), which waits for BRISC of core (1,0), "
          "which waits for BRISC of core (0,0)."));
  EXPECT_THAT(
      explain(),
      HasSubstr(
          "BRISC of core (3,0) waits in kernel_main at k.cpp:7 for semaphore 1, from BRISC of core (0,0)."));
  EXPECT_EQ(explained().at(0)["hang"]["deadlock"].size(), 3);
}

TEST_F(Limiters, AProducerThatHasFinishedIsNamedInAHang) {
  kernel(R"(void kernel_main() {
  const opstamp::CircularBuffer buffer(0);
  opstamp::risc_index() == 0 ? buffer.push_back() : buffer.wait_front(2);
})");
  run(grid(1, 1) + on_briscs() + "trisc2 = 'k.cpp'\ncircular_buffers = [{}]\n",
      {"--explain", "--max-cycles", "20000"});
  EXPECT_THAT(explain(), HasSubstr("for data in buffer 0, from BRISC of core (0,0), which has finished."));
}

TEST_F(Limiters, DiffAndZonesTellWaitingFromWork) {
  kernel(kReadingKernel);
  run(grid(1, 1) + reading("20, 1, 400"), {}, "base");
  run(grid(1, 1) + reading("20, 1, 800"), {"--explain"});
  EXPECT_THAT(cli({"diff", folder_ / "base", folder_ / "out", "--max-regression", "5"}, "").text,
              HasSubstr("the zone that grew most is \"page\" on TRISC_0"));
  const auto folded = [&](const char* input) {
    return cli({"zones", folder_ / input, "--format", "folded"}, "").text;
  };
  EXPECT_THAT(folded("out"), AllOf(HasSubstr("TRISC-KERNEL;page;CB-WAIT-FRONT "),
                                   HasSubstr("NCRISC-KERNEL;CB-RESERVE-BACK ")));
  EXPECT_THAT(folded("base"), AllOf(HasSubstr("NCRISC-KERNEL;CB-RESERVE-BACK "), Not(HasSubstr("page;CB")),
                                    HasSubstr("only sums record")));
}

TEST_F(Limiters, WhatCannotBeExplainedIsRefusedWithItsCause) {
  kernel(kReadingKernel);
  run(grid(1, 1) + reading("2, 1, 1"), {"--explain"});
  run(grid(1, 1) + reading("2, 1, 1"), {}, "plain");
  EXPECT_THAT(explain({}, "plain"), HasSubstr("rerun with --explain"));
  EXPECT_THAT(explain({"--what-if", "function:digets=0.5"}),
              AllOf(HasSubstr("no selected op has that"), HasSubstr("digest")));
  EXPECT_THAT(explain({"--what-if", "buffer:1=4"}), HasSubstr("they have 0"));
  EXPECT_THAT(explain({"--what-if", "buffer:0=0"}), HasSubstr("a whole number from 1"));
  EXPECT_THAT(explain({"--what-if", "zone:page=-1"}), HasSubstr("a number from 0"));
  EXPECT_THAT(explain({"--what-if", "page=2"}), HasSubstr("a change is zone:NAME=FACTOR"));
}

TEST_F(Limiters, AStoredCaptureGivesItsFunctionsAndWaits) {
  std::filesystem::copy(OPSTAMP_SOURCE_DIR "/tests/golden/v3/explained", folder_ / "out");
  EXPECT_EQ(explained().at(0)["cycles"], 17980);
  EXPECT_THAT(explain(), HasSubstr("The depth of buffer 1 limits it"));
  EXPECT_THAT(table("waits").where({{"kind", "reads"}}).column("line"), AllOf(SizeIs(6), Each("10")));
  EXPECT_THAT(cli({"hotspots", folder_ / "out"}, "").text, HasSubstr("46,496 cycles and 9,001 instructions"));
}

// In the layout of tt-metal's streaming profiler: signals have timer ids in place of names, and no op id.
TEST_F(Limiters, TtMetalsSyncEventsGiveAPath) {
  std::string log =
      "ARCH: blackhole, CHIP_FREQ[MHz]: 1350, Max Compute Cores: 0\nPCIe slot, core_x, core_y, RISC "
      "processor type, timer_id, "
      "time[cycles since reset], data, run host ID, trace id, trace id counter, zone name, type, source "
      "line, source file, meta data\n";
  const auto zone = [&](std::string_view where, std::string_view name, int begin, int end) {
    for (const auto& [cycle, type] : {std::pair(begin, "START"), std::pair(end, "END")})
      log += fmt::format("0, {}, 134217800, {}, 0, 4242, 7, 0, {}, ZONE_{}, 0, streaming, \n", where, cycle,
                         name, type);
  };
  const auto datum = [&](std::string_view where, int timer, int cycle, uint64_t value) {
    log +=
        fmt::format("0, {}, {}, {}, {}, 4242, 0, 0, , TS_DATA, 0, streaming, \n", where, timer, cycle, value);
  };
  zone("1, 2, BRISC", "BRISC-KERNEL", 1000, 9100);
  zone("1, 2, NCRISC", "SYNC-CB-WAIT", 1050, 9040);
  zone("1, 2, NCRISC", "NCRISC-KERNEL", 1010, 9600);
  zone("3, 2, BRISC", "SYNC-SEM-WAIT", 1100, 9700);
  zone("3, 2, BRISC", "BRISC-KERNEL", 1020, 10000);
  datum("1, 2, BRISC", 1000, 9000, 16);
  datum("1, 2, NCRISC", 1008, 1060, 16);
  datum("1, 2, NCRISC", 1004, 9500, uint64_t{1} << 63 | uint64_t{2} << 42 | uint64_t{3} << 36 | 0x8000);
  datum("3, 2, BRISC", 1007, 1110, 0x8000);
  write("log.csv", log);
  const Json op = explained({}, "log.csv").at(0);
  EXPECT_EQ(op["op_id"], 7);
  std::vector<std::string> path;
  for (const Json& part : op["path"])
    path.push_back(fmt::format("{} {} {} {}", part["core"].dump(), part["risc"].get<std::string>(),
                               part["kind"].get<std::string>(), part["end_cycle"].dump()));
  EXPECT_THAT(
      path, ElementsAre("[1,2] BRISC compute 9000", "[1,2] NCRISC latency 9040", "[1,2] NCRISC compute 9500",
                        "[3,2] BRISC latency 9700", "[3,2] BRISC compute 10000"));
}

}  // namespace
}  // namespace opstamp::test
