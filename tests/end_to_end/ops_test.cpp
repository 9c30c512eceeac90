// The op library, on the model.
#include "host/base/text.hpp"
#include "tests/end_to_end/project.hpp"

#include <numeric>
#include "tests/support/decoded.hpp"

namespace opstamp::test {
namespace {

// Shapes leave padding in the last tiles, and shards that are uneven or empty.
class EveryOp : public Project, public testing::WithParamInterface<std::string> {};

TEST_P(EveryOp, IsRightUnderTheScheme) {
  std::string workload = R"(step = [
  {op = "matmul", inputs = ["a", "weights"], output = "product"},
  {op = "subtract", inputs = ["a", "b"], output = "difference"},
  {op = "multiply", inputs = ["a", "row"], output = "scaled"},
  {op = "abs", inputs = ["difference"], output = "size"},
  {op = "reduce_sum", inputs = ["a"], output = "sums"},
  {op = "reduce_max", inputs = ["scaled"], dim = 1, output = "peaks"},
  {op = "transpose", inputs = ["a"], output = "turned"},
  {op = "reshard", inputs = ["a"], output = "elsewhere"},
  {op = "reshard", inputs = ["elsewhere"], output = "b"}]
[device]
grid = [3, 2]
[tensor]
elsewhere = {scheme = "nd", shard_shape = [32, 32], grid = [[1, 0, 2, 1]]}
)";
  for (const char* tensor :
       {"a = {shape = [2, 35, 66], ", "b = {shape = [2, 35, 66], ", "row = {shape = [1, 1, 66], ",
        "weights = {shape = [1, 66, 5], ", "product = {", "sums = {", "peaks = {", "turned = {"}) {
    workload += tensor + GetParam() + "}\n";
  }
  const Result result = run(workload, {"--audit"});
  ASSERT_STATUS(result, 0);
  EXPECT_THAT(result.text, HasSubstr("9 of 9 results match the host's computation"));
}

INSTANTIATE_TEST_SUITE_P(
    Schemes, EveryOp,
    testing::Values("memory = 'dram'", "memory = 'l1'", "scheme = 'height'",
                    "scheme = 'height', orientation = 'col_major', grid = [[1, 0, 1, 1], [0, 1, 0, 1]]",
                    "scheme = 'width'", "scheme = 'block'",
                    "scheme = 'block', orientation = 'col_major', grid = [[1, 0, 2, 1]]",
                    "scheme = 'block', shard_shape = [96, 64]", "scheme = 'across', dims = [0]",
                    "scheme = 'across_except', dims = [-1]", "scheme = 'nd', shard_shape = [1, 32, 64]",
                    "scheme = 'nd', shard_shape = [96, 32], distribution = 'grid_2d'"),
    [](const auto& scheme) { return std::to_string(scheme.index); });

class Ops : public Project {
 protected:
  Tensor tensor_of(Shape shape, const Values& values) {
    Tensor tensor = queue_.create("input", {{.shape = std::move(shape)}});
    queue_.write(tensor, values);
    return tensor;
  }

  Decoded finish() {
    live_->finish();
    return Decoded(read_text(folder_ / "out" / kCaptureName));
  }

  std::unique_ptr<Session> live_ = session();
  KernelBuilder builder_{sdk_};
  Queue queue_{*live_, builder_};
};

TEST_F(Ops, GiveTheseValues) {
  using ops::Function;
  const Tensor a = tensor_of({2, 3}, {1, -2, 3, INT32_MAX, 5, -6});
  const Tensor b = tensor_of({2, 3}, {4, 4, -4, 1, 1, 2});
  const auto values = [&](const Tensor& tensor) { return queue_.read(tensor); };
  EXPECT_THAT(values(ops::binary(queue_, Function::kAdd, a, b)), ElementsAre(5, 2, -1, INT32_MIN, 6, -4));
  EXPECT_THAT(values(ops::binary(queue_, Function::kMinimum, a, b)), ElementsAre(1, -2, -4, 1, 1, -6));
  EXPECT_THAT(values(ops::binary(queue_, Function::kMaximum, b, tensor_of({3}, {0, 2, 9}))),
              ElementsAre(4, 4, 9, 1, 2, 9));
  EXPECT_THAT(values(ops::unary(queue_, Function::kRelu, a)), ElementsAre(1, 0, 3, INT32_MAX, 5, 0));
  EXPECT_THAT(values(ops::unary(queue_, Function::kNegate, b)), ElementsAre(-4, -4, 4, -1, -1, -2));
  EXPECT_THAT(values(ops::unary(queue_, Function::kShiftRight, b, 1)), ElementsAre(2, 2, -2, 0, 0, 1));
  EXPECT_THAT(values(ops::reduce(queue_, Function::kAdd, b, -1)), ElementsAre(4, 4));
  EXPECT_THAT(values(ops::reduce(queue_, Function::kMinimum, b, 0)), ElementsAre(1, 1, -4));
  const Tensor turned = ops::transpose(queue_, b);
  EXPECT_THAT(values(turned), ElementsAre(4, 1, 4, 1, -4, 2));
  EXPECT_THAT(values(ops::matmul(queue_, b, turned)), ElementsAre(48, 0, 0, 6));
  EXPECT_THAT(
      values(ops::matmul(queue_, tensor_of({2, 1, 2}, {1, 2, 3, 4}), tensor_of({2, 2, 1}, {5, 6, 7, 8}))),
      ElementsAre(17, 53));
  EXPECT_THAT(values(ops::argmax(queue_, b)), ElementsAre(0, 2));
  ops::unary(queue_, Function::kMultiply, b, 3, {.into = b});
  EXPECT_THAT(values(b), ElementsAre(12, 12, -12, 3, 3, 6));
  EXPECT_THAT(finish().findings_but(), IsEmpty());
}

TEST_F(Ops, TensorsOfOtherTypesAndLayoutsKeepTheirValues) {
  Values values(3 * 40);
  std::iota(values.begin(), values.end(), 0);
  for (const DataType dtype :
       {DataType::kUint8, DataType::kUint16, DataType::kBfloat16, DataType::kFloat32}) {
    for (const Layout layout : {Layout::kTile, Layout::kRowMajor}) {
      const Shape shard = layout == Layout::kTile ? Shape{32, 32} : Shape{2, 24};
      const Tensor tensor = queue_.create(
          "t",
          {{.shape = {3, 40}, .dtype = dtype, .layout = layout, .scheme = Scheme::kNd, .shard_shape = shard},
           Memory::kL1});
      queue_.write(tensor, values);
      EXPECT_EQ(queue_.read(tensor), values);
    }
  }
}

using Tensors = Project;

TEST_F(Tensors, AWrongResultIsAFindingOnItsOwnRowOnly) {
  const Result result = run(
      R"(step = [{op = "negate", inputs = ["a"], output = "b"}, {op = "abs", inputs = ["b"], output = "c"}]
tensor.a = {shape = [2, 2], fill = 5})",
      {"--inject", "skip-launch@1"});
  ASSERT_STATUS(result, 1);
  EXPECT_THAT(result.ops().column("FINDINGS"), ElementsAre("missing_launch wrong_result", ""));
  EXPECT_THAT(result.findings().only({{"kind", "wrong_result"}}).at("message"),
              HasSubstr("4 of the 4 elements of b [2, 2] differ from the host's computation; the first is "
                        "[0, 0], which is 0 and should be -5"));
}

TEST_F(Tensors, TheOpsCsvCarriesShapesTypesMemoryAttributesAndDeclaredWork) {
  const Result result = run(
      R"(step = [{op = "matmul", inputs = ["a", "b"], output = "c"}, {op = "argmax", inputs = ["c"], output = "d"},
  {op = "add", inputs = ["c"], scalar = -3, output = "c"}]
device.count = 2
[tensor]
a = {shape = [2, 19, 40]}
b = {shape = [40, 3], memory = "l1"}
c = {scheme = "height"})");
  ASSERT_STATUS(result, 0);
  const Rows ops = result.ops();
  EXPECT_THAT(ops.column("OP TYPE"),
              ElementsAre("tt_dnn_device", "tt_dnn_device", "tt_dnn_cpu", "tt_dnn_device", "tt_dnn_device"));
  const Row expected{{"OP CODE", "Matmul"},
                     {"MATH FIDELITY", "HiFi4"},
                     {"CORE COUNT", "2"},
                     {"INPUT_0_W_PAD[LOGICAL]", "1[1]"},
                     {"INPUT_0_Z_PAD[LOGICAL]", "2[2]"},
                     {"INPUT_0_Y_PAD[LOGICAL]", "32[19]"},
                     {"INPUT_0_X_PAD[LOGICAL]", "64[40]"},
                     {"INPUT_0_LAYOUT", "TILE"},
                     {"INPUT_0_DATATYPE", "INT32"},
                     {"INPUT_0_MEMORY", "DEV_1_DRAM_INTERLEAVED"},
                     {"INPUT_1_MEMORY", "DEV_1_L1_INTERLEAVED"},
                     {"OUTPUT_0_MEMORY", "DEV_1_L1_HEIGHT_SHARDED"},
                     {"OUTPUT_0_X_PAD[LOGICAL]", "32[3]"},
                     {"OPERATIONS", "9120"},
                     {"BYTES MOVED", "40960"},
                     {"DRAM BYTES", "16384"}};
  for (const auto& [column, text] : expected) EXPECT_EQ(ops[1].at(column), text) << column;
  EXPECT_EQ(ops[2].at("GLOBAL CALL COUNT"), "2");
  EXPECT_EQ(ops[2].at(kKernelNs), "");
  EXPECT_GT(ops[2].number("HOST DURATION [ns]"), 0);
  EXPECT_EQ(ops[3].at("ATTRIBUTES"), "{'function': 'add'; 'scalar': '-3'}");
  EXPECT_EQ(result.verdict().number("results_checked"), 4);

  const auto first_entry = [&](const char* name) {
    const std::string text = read_text(result.folder / "reports" / name);
    EXPECT_THAT(text, testing::StartsWith("Totals\n"));
    const size_t start = text.find("Op 1: Matmul (device 0)");
    return text.substr(start, text.find("\n\n", start) - start);
  };
  EXPECT_THAT(
      first_entry("memory.txt"),
      ContainsRegex("Per core.*Circular buffers: +24.00 KB.*L1 tensors: +8.00 KB.*Profiler buffers: +14.14 KB"
                    ".*Total.*Circular buffers: +48.00 KB.*L1 tensors: +16.00 KB.*DRAM tensors: +16.00 KB"));
  EXPECT_THAT(
      first_entry("time.txt"),
      ContainsRegex(fmt::format(
          "Per core.*slowest core: +{}\n.*Wait DMA-READ-BARRIER.*Total\n +Cores: +2\n +Kernel cycles: +{}\n",
          grouped(ops[0].number("DEVICE KERNEL DURATION PER CORE MAX [ns]")),
          grouped(ops[0].number(kKernelNs)))));
}

TEST_F(Tensors, TheDemosBadShardingShowsAsASpreadOverCoresAndTheFixRemovesIt) {
  const auto first_matmul = [&](const char* workload) {
    const Result result = cli({"run", sdk_.root / "demo" / workload, "--audit"});
    EXPECT_EQ(result.status, 0) << result.text;
    EXPECT_THAT(result.ops().where({{"OP TYPE", "signpost"}}).column("OP CODE"),
                ElementsAre("warm-up", "measured"));
    EXPECT_THAT(result.ops().where({{"OP TYPE", "tt_dnn_cpu"}}), SizeIs(2));
    return result.ops().where({{"OP CODE", "Matmul"}}).at(2);
  };
  const Row slow = first_matmul("demo.toml");
  const Row fixed = first_matmul("fixed.toml");
  const auto spread = [](const Row& op) {
    return static_cast<double>(op.number("DEVICE KERNEL DURATION PER CORE MAX [ns]")) /
           static_cast<double>(op.number("DEVICE KERNEL DURATION PER CORE MIN [ns]"));
  };
  EXPECT_NEAR(spread(slow), 9, 0.2);
  EXPECT_NEAR(spread(fixed), 1, 0.02);
  EXPECT_GT(slow.number(kKernelNs), 2 * fixed.number(kKernelNs));
  EXPECT_GT(slow.number("DEVICE COMPUTE CB WAIT FRONT [ns]"), 0);
  EXPECT_GT(slow.number("DEVICE COMPUTE CB RESERVE BACK [ns]"), 0);
}

TEST_F(Tensors, WhatDoesNotSuitOrFitIsRefusedWithItsLineBeforeAnythingRuns) {
  const std::string relu = "step = [{op = 'relu', inputs = ['a'], output = 'b'}]\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {relu + "tensor.a = {shape = [32, 32], dtype = 'bfloat16'}",
       ":1: Relu takes only int32 tensors, and a [32, 32] is bfloat16"},
      {relu + "tensor.a = {shape = [32, 32], layout = 'row_major'}", ":1: Relu takes only tiled tensors"},
      {relu + "tensor.a = {shape = [0, 32]}", ":1: Relu takes only tensors with elements"},
      {relu + "tensor.A = {shape = [1]}", ":1: there is no tensor \"a\" at this step; did you mean \"A\"?"},
      {relu + "tensor.a = {scheme = 'height'}", ":2: tensor \"a\" needs a shape"},
      {relu + "tensor.a = {shape = [4, 4]}\ntensor.b = {shape = [4, 5]}",
       ":1: Relu gives the shape [4, 4], but its output b has [4, 5]"},
      {relu + "tensor.a = {shape = [64, 64], scheme = 'height', memory = 'dram'}",
       ":2: tensor \"a\": only interleaved tensors can be in DRAM"},
      {relu + "tensor.a = {shape = [64, 64], scheme = 'height', shard_shape = [32, 32]}",
       ":2: tensor \"a\": "},
      {relu + "tensor.a = {shape = [2048, 1024], scheme = 'height'}",
       ":2: tensor \"a\" does not fit: it needs 2097152 bytes of L1 on each core, which is 637376 bytes "
       "over"},
      {relu + "tensor.a = {shape = [1024, 1024], scheme = 'height'}", ":1: tensor \"b\" does not fit"},
      {relu + "tensor.a = {shape = [16384, 16384]}",
       "needs 536870912 bytes in each DRAM bank, which is 268435456 bytes over"},
      {"step = [{op = 'x', circular_buffers = [{pages = 400}]}]", ":1: x is too large for L1"},
      {"step = [{op = 'matmul', inputs = ['a', 'a'], output = 'b'}]\ntensor.a.shape = [4, 5]",
       "not a [4, 5] and a [4, 5]"},
      {"step = [{op = 'transpose', inputs = ['a'], output = 'a'}]\ntensor.a.shape = [4, 4]",
       "cannot write over its input"},
      {"step = [{op = 'matmull', inputs = ['a'], output = 'b'}]", "did you mean \"matmul\"?"},
      {"step = [{free = ['a']}, {op = 'abs', inputs = ['a'], output = 'b'}]\ntensor.a.shape = [1]",
       "there is no tensor \"a\" at this step"}};
  for (const auto& [workload, complaint] : cases) {
    const Result result = run(workload);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.text, HasSubstr(complaint));
    EXPECT_FALSE(std::filesystem::exists(result.folder));
  }
}

TEST_F(Tensors, FreeingMakesRoom) {
  const Result result = run(R"(step = [{free = ["large"]}, {op = "reshard", inputs = ["a"], output = "b"}]
[tensor]
large = {shape = [1024, 1024], scheme = "height", fill = "none"}
a = {shape = [32, 32]}
b = {scheme = "nd", shard_shape = [512, 512]})");
  ASSERT_STATUS(result, 0);
}

}  // namespace
}  // namespace opstamp::test
