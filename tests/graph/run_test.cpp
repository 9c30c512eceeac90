#include "tests/end_to_end/project.hpp"

namespace opstamp::test {

using GraphRun = Project;

constexpr const char* kTwoOps =
    R"(step = [{op = "relu", inputs = ["x"], output = "y"}, {op = "argmax", inputs = ["y"], output = "z"}]
[device]
grid = [1, 1]
[tensor]
)";

TEST_F(GraphRun, EveryInputGivesTheOpsCsvsDeviceTime) {
  const Result result = run(std::string(kTwoOps) + "x = {shape = [32, 32]}");
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.text, HasSubstr("graph.json"));
  const std::string ns = grouped(result.ops().only({{"OP CODE", "Relu"}}).number(kKernelNs));
  for (const char* input : {"out", "out/graph.json", "out/capture.opstamp"}) {
    EXPECT_EQ(cli({"graph", folder_ / input, "calltrace"}, "").text,
              fmt::format("create_device_tensor\nops::relu (op 1, {0} ns)\n    create_device_tensor\n    "
                          "Relu (op 1, {0} ns)\n"
                          "ops::argmax (op 2)\n    create_device_tensor\n    Argmax (op 2)\n",
                          ns));
  }
  EXPECT_THAT(cli({"graph", folder_ / "out", "ops"}, "").text, HasSubstr("  function = Function::RELU\n"));
  EXPECT_EQ(cli({"graph", folder_ / "out", "opz"}, "").status, 2);
  ASSERT_STATUS(cli({"decode", folder_ / "out", "--only", "ops"}, "few"), 0);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "few/graph.json"));
}

TEST_F(GraphRun, ADamagedOrCutCaptureKeepsTheRestOfItsGraph) {
  ASSERT_STATUS(run(std::string(kTwoOps) + "x = {shape = [32, 32]}"), 0);
  std::string bytes = read_text(folder_ / "out/capture.opstamp");
  const size_t place = bytes.find("ops::argmax");
  const Result cut = cli({"graph", write("cut.opstamp", bytes.substr(0, place))}, "");
  ASSERT_STATUS(cut, 1);
  EXPECT_THAT(cut.text, AllOf(HasSubstr("ops::relu"), HasSubstr("cut short")));
  bytes[place] ^= 1;
  const Result damaged = cli({"decode", write("bad.opstamp", bytes)}, "bad");
  EXPECT_THAT(damaged.findings().column("kind"), ElementsAre("corrupt_data"));
  EXPECT_THAT(damaged.ops(), SizeIs(2));
  EXPECT_THAT(graph::call_trace(load_graph(folder_ / "bad")), SizeIs(6));
}

TEST_F(GraphRun, NoDispatchTracesTensorsLargerThanTheDevice) {
  const std::string workload = std::string(kTwoOps) + "x = {shape = [65536, 65536], memory = 'l1'}";
  ASSERT_STATUS(run(workload), 2);
  ASSERT_STATUS(run(workload, {"--no-dispatch"}), 0);
  const graph::Graph nodes = load_graph(folder_ / "out");
  EXPECT_EQ(graph::peak_l1_bytes(nodes), (uint64_t{2} << 34) + 2048 * 4096 + 2 * 8192);
  for (const graph::Node& node : nodes) EXPECT_EQ(node.number("address").value_or(0), 0);
}

TEST_F(GraphRun, ANoDispatchCaptureLeavesTheRunAlone) {
  const auto device = session();
  KernelBuilder builder(sdk_);
  Queue queue(*device, builder);
  queue.graph().begin_capture(graph::RunMode::kNoDispatch);
  const Tensor result = ops::transpose(queue, queue.create("x", {{.shape = {32, 64}}}));
  EXPECT_THROW(ops::matmul(queue, result, result), Error);
  const auto calls = graph::operations(queue.graph().end_capture());
  EXPECT_THAT(calls.back().abort_reason.value_or(""), HasSubstr("Matmul takes"));
  EXPECT_EQ(device->launches(), 0);
  EXPECT_THROW(queue.read(result), Error);
  queue.create("real", {{.shape = {32, 32}}});
  device->finish();
  EXPECT_THAT(graph::call_trace(load_graph(folder_ / "out")), ElementsAre("create_device_tensor"));
}

}  // namespace opstamp::test
