// Transfers, circular buffers and semaphores, as a user's kernel sees them.
#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

class Dataflow : public Project {
 protected:
  // The cycles that each core's transfer takes, in row-major order. arg(0) is the peer, and arg(1) the bytes.
  std::vector<int64_t> transfer_cycles(const char* call, CoreCoord peer, uint32_t bytes,
                                       const char* cores = "[[0, 0, 0, 0]]") {
    kernel(fmt::format(R"(void kernel_main() {{
  const opstamp::Remote peer{{opstamp::arg(0), (opstamp::arg(0) & 0xFF) == 0xFF ? 0U : 0x10100000U}};
  void* mine = opstamp::at<void>(0x10120000);
  const uint32_t bytes = opstamp::arg(1);
  opstamp::sleep(4096 - opstamp::clock() % 4096);
  OPSTAMP_ZONE("transfer");
  {};
}})",
                       call));
    const Result result = run(fmt::format(
        "[device]\ngrid = [4, 2]\n[[step]]\nop = 'move'\ncores = {}\nncrisc = 'k.cpp'\nargs = [{}, {}]",
        cores, node_of(peer), bytes));
    EXPECT_EQ(result.status, 0) << result.text;
    return durations(result.log(), "transfer");
  }

  static constexpr const char* kRead = "opstamp::async_read(peer, mine, bytes); opstamp::read_barrier()";
  static constexpr const char* kWrite = "opstamp::async_write(mine, peer, bytes); opstamp::write_barrier()";
};

TEST_F(Dataflow, TheNetworkCarries32BytesACycleAndTakes9CyclesAHopEachWay) {
  for (const char* call : {kRead, kWrite}) {
    const int64_t near = transfer_cycles(call, {1, 0}, 3200).at(0);
    EXPECT_EQ(transfer_cycles(call, {1, 0}, 6400).at(0) - near, 100);
    EXPECT_EQ(transfer_cycles(call, {3, 1}, 3200).at(0) - near, 2 * 3 * 9);
    // DRAM bank 0 is four hops away. It adds 100 cycles, and takes 24 bytes a cycle.
    EXPECT_EQ(transfer_cycles(call, dram_bank(0), 3200).at(0) - near, 2 * 3 * 9 + 100 + 134);
  }
}

TEST_F(Dataflow, CoresContendForALinkAndForADramBank) {
  for (const auto& [peer, bytes_per_cycle] : {std::pair(CoreCoord{3, 1}, 32), {dram_bank(1), 24}}) {
    const int64_t alone = transfer_cycles(kRead, peer, 48000).at(0);
    const int64_t last_of_three = std::ranges::max(transfer_cycles(kRead, peer, 48000, "[[0, 0, 2, 0]]"));
    EXPECT_NEAR(last_of_three - alone, 2 * 48000.0 / bytes_per_cycle, 60);
  }
}

TEST_F(Dataflow, DataArrivesOnlyByTheBarrier) {
  kernel(R"(volatile uint32_t page[1024];
void kernel_main() {
  opstamp::read_page(opstamp::Tensor(0), 0, page);
  OPSTAMP_DATA("last", page[1023]);
  opstamp::read_barrier();
  OPSTAMP_DATA("last", page[1023]);
})");
  const Result result = run(one_launch("") + "tensors = ['t']\n[tensor.t]\nshape = [32, 32]\nfill = 7");
  EXPECT_THAT(result.log().where({{"zone name", "last"}}).column("data"), ElementsAre("0", "7"));
}

TEST_F(Dataflow, AKernelThatWaitsAKnownNumberOfCyclesHasThatWaitTotal) {
  kernel(R"(void kernel_main() {
  const opstamp::CircularBuffer input(0), output(1);
  for (int i = 0; i < 4; ++i) {
    switch (opstamp::risc_index()) {
      case 1: opstamp::sleep(50000); input.reserve_back(); input.push_back(); break;
      case 2: input.wait_front(); input.pop_front(); break;
      case 4: output.reserve_back(); output.push_back(); break;
      case 0: opstamp::sleep(30000); output.wait_front(); output.pop_front(); break;
    }
  }
})");
  const Result result = run(R"([device]
grid = [2, 1]
clock_mhz = 500
[[step]]
op = "waits"
brisc = "k.cpp"
ncrisc = "k.cpp"
trisc0 = "k.cpp"
trisc2 = "k.cpp"
circular_buffers = [{pages = 1}, {pages = 1}])",
                            {"--audit"});
  ASSERT_STATUS(result, 0);
  // Two cores, at 2 ns a cycle. The first reservation finds room at once.
  EXPECT_NEAR(result.ops().only().number("DEVICE COMPUTE CB WAIT FRONT [ns]"), 2 * 2 * 4 * 50000, 3000);
  EXPECT_NEAR(result.ops().only().number("DEVICE COMPUTE CB RESERVE BACK [ns]"), 2 * 2 * 3 * 30000, 3000);
}

TEST_F(Dataflow, ACircularBufferKeepsItsOrderAcrossWraps) {
  kernel(R"(void kernel_main() {
  const opstamp::CircularBuffer queue(0);
  for (uint32_t next = 0; opstamp::risc_index() == 0 && next < 30; next += 2) {
    queue.reserve_back(2);
    for (uint32_t i = 0; i < 2; ++i) *queue.back(i) = next + i;
    queue.push_back(2);
  }
  for (uint32_t next = 0; opstamp::risc_index() == 1 && next < 30; next += 3) {
    queue.wait_front(3);
    for (uint32_t i = 0; i < 3; ++i) OPSTAMP_DATA("surplus", *queue.front(i) - next - i);
    queue.pop_front(3);
  }
})");
  const Result result =
      run(one_launch("") + "ncrisc = 'k.cpp'\nrepeat = 2\ncircular_buffers = [{pages = 5, page_bytes = 4}]");
  EXPECT_THAT(result.log().where({{"zone name", "surplus"}}).column("data"), AllOf(SizeIs(60), Each("0")));
}

TEST_F(Dataflow, TheExampleSumsATensorOverFourCoresAndRecordsEachTransfer) {
  const Result result = cli({"run", OPSTAMP_SOURCE_DIR "/examples/kernels/total.toml", "--audit"});
  ASSERT_STATUS(result, 0);
  const Rows log = result.log();
  EXPECT_EQ(log.only({{"zone name", "total"}}).number("data"), 16384 * 16383 / 2);
  EXPECT_THAT(log.where({{"zone name", "DMA-READ"}, {"meta data", R"({"dram_bank":1;"num_bytes":1024})"}}),
              SizeIs(32));
  EXPECT_THAT(
      log.where({{"zone name", "DMA-WRITE"}, {"meta data", R"({"peer_x":0;"peer_y":0;"num_bytes":4})"}}),
      SizeIs(8));
  for (const char* wait : {"DMA-READ-BARRIER", "SEMAPHORE-WAIT", "CB-RESERVE-BACK"}) {
    EXPECT_THAT(log.where({{"zone name", wait}, {"type", "ZONE_TOTAL"}}), Not(IsEmpty())) << wait;
  }
  EXPECT_EQ(result.ops().only().at("INPUT_0_LAYOUT"), "ROW_MAJOR");
}

TEST_F(Dataflow, ABadTransferOrAMissingResourceTrapsAtItsLine) {
  const std::map<std::string, std::string> causes{
      {"opstamp::async_read(opstamp::on_core(5, 0, &word), &word, 4);",
       "transfer with core (5,0), which is not there"},
      {"opstamp::async_write(&word, {0, 0x1016DFFE}, 4);", "transfer at 0x1016dffe leaves the peer's memory"},
      {"uint32_t local; opstamp::async_read(opstamp::on_core(0, 0, &word), &local, 4);",
       "transfer at 0xffb0"},
      {"opstamp::CircularBuffer(0).wait_front();", "ecall (the launch has no such"}};
  for (const auto& [statement, cause] : causes) {
    kernel(fmt::format("uint32_t word;\nvoid kernel_main() {{\n  {}\n}}", statement));
    const Result result = run(one_launch(""));
    ASSERT_STATUS(result, 1);
    EXPECT_THAT(result.findings().only({{"kind", "trap"}}).at("message"), HasSubstr("k.cpp:4: " + cause));
  }
}

TEST_F(Dataflow, ADeadlockNamesTheLineThatWaits) {
  kernel("void kernel_main() {\n  opstamp::CircularBuffer(0).wait_front();\n}");
  EXPECT_THAT(
      run(one_launch("") + "circular_buffers = [{}]").findings().only({{"kind", "hang"}}).at("message"),
      testing::EndsWith("k.cpp:3"));
}

}  // namespace
}  // namespace opstamp::test
