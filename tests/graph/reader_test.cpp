#include <cstdlib>

#include "host/base/files.hpp"
#include "tests/graph/support.hpp"

namespace opstamp::graph {

class TtnnGraphs : public testing::Test {
 protected:
  void SetUp() override {
    const char* data = std::getenv("OPSTAMP_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "OPSTAMP_TEST_DATA is not set";
    folder_ = std::filesystem::path(data) / "graphs";
  }
  Graph read(const std::string& name) const { return from_json(read_file(folder_ / name, 1 << 20)); }

  std::filesystem::path folder_;
};

TEST_F(TtnnGraphs, TheTechReportsSample) {
  const Graph graph = read("tech-report-sample.json");
  EXPECT_EQ(call_trace(graph).size(), 8);
  EXPECT_THAT(output_tensors(graph), ElementsAre(24));
  EXPECT_EQ(count_tensors(graph).intermediates, 1);
  EXPECT_EQ(peak_l1_bytes(graph), 3 * 24576 + 6144 + 4 * 4096);
  EXPECT_EQ(peak_l1_per_core(graph).unsized_buffers, 2);
  EXPECT_EQ(peak_l1_per_core(graph).cores.at({7, 7}).total_bytes, 3 * 4096);
  EXPECT_THAT(levelize(graph).at(2).in_edges, ElementsAre(0, 1));
}

TEST_F(TtnnGraphs, TheVisualizersCaptureReusesBufferNodes) {
  const Graph graph = read("visualizer-2024-10.json");
  const TensorSummary output = output_info(graph).at(0);
  EXPECT_EQ(output.shape, "ttnn.Shape([1, 128, 128, 512])");
  EXPECT_EQ(output.bytes, 16777216);
  EXPECT_EQ(output.memory, "L1");
  // The output is allocated while the circular buffers of the op before are still held.
  EXPECT_EQ(peak_l1_bytes(graph), 2 * 8388608 + 16777216 + 2 * 16384);
  EXPECT_EQ(to_json(from_json(to_json(graph))), to_json(graph));
}

TEST(GraphReader, AReportWithNewKindsOfNodeIsRead) {
  const Graph graph = from_json(R"({"metadata": {"graph": [1]}, "graph": [
      {"node_type": "function_start", "params": {"name": "op"}},
      {"node_type": "dataflow_buffer_allocate", "params": {"size": 100, "core_range_set": "{[0-0 - 1-0], [5-2 - 5-2]}"}},
      {"node_type": "dataflow_buffer_allocate", "params": {"size": 7000, "borrows_memory": true}},
      {"node_type": "scratchpad_allocate", "params": {"size": 20, "core_range_set": "{[1-0 - 1-0]}"}},
      {"node_type": "not \"yet\" invented", "params": {"size": "large"}},
      {"node_type": "function_end"}], "devices": [{"id": 0}]})");
  EXPECT_EQ(peak_l1_bytes(graph), 120U);
  const L1Usage usage = peak_l1_per_core(graph);
  EXPECT_EQ(usage.cores.size(), 3U);
  EXPECT_EQ(usage.cores.at({1, 0}).total_bytes, 120U);
  EXPECT_EQ(from_json(to_json(graph))[4].type_name(), "not \"yet\" invented");
}

TEST(GraphReader, AnOuterCallWithNoTensorsTakesThoseOfItsInnerCalls) {
  const Graph graph = from_json(R"([
      {"node_type": "function_start", "params": {"name": "first"}},
      {"node_type": "function_start", "params": {"name": "inner"}},
      {"node_type": "function_end", "connections": [3]},
      {"node_type": "tensor", "params": {"tensor_id": 8, "shape": "[4]"}},
      {"node_type": "function_end"},
      {"node_type": "function_start", "params": {"name": "second"}},
      {"node_type": "function_start", "params": {"name": "inner"}, "input_tensors": [3]},
      {"node_type": "function_end"},
      {"node_type": "function_end"}])");
  const std::vector<Vertex> outer = levelize(graph);
  ASSERT_EQ(outer.size(), 2U);
  EXPECT_EQ(outer[0].output_shapes, std::vector<std::string>{"[4]"});
  EXPECT_EQ(outer[1].in_edges, std::vector<size_t>{0});
  EXPECT_EQ(levelize(graph, 2)[3].in_edges, std::vector<size_t>{1});
}

TEST(GraphReader, AMalformedNodeIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"3", "it is not an object"},
      {"{}", "\"node_type\" is missing"},
      {R"({"node_type": "scratchpad_allocate"})", R"(a scratchpad_allocate needs the param "size")"},
      {R"({"node_type": "tensor", "counter": 5})", "its counter is 5"},
      {R"({"node_type": "tensor", "connections": [2]})", "it connects to node 2"},
      {R"({"node_type": "tensor", "connections": [-1]})", "\"connections\" should hold a whole number"},
      {R"({"node_type": "tensor", "input_tensors": [0]})", "its input 0 is not a tensor"},
      {R"({"node_type": "function_start", "params": null})", "a function_start needs the param \"name\""},
      {R"({"node_type": "buffer", "params": {"size": "big"}})", "\"size\" should hold a whole number"},
      {R"({"node_type": "buffer_deallocate"})", "a buffer_deallocate must connect to its buffer"},
      {R"({"node_type": )", "not valid JSON"},
      {R"({"params": )" + std::string(100000, '['), "its JSON is nested too deeply"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { peak_l1_bytes(from_json(R"([{"node_type": "capture_start"},)" + entry.first + "]")); },
                ThrowsMessage<Error>(HasSubstr("node 1: " + entry.second)));
  }
  for (const char* text : {"", "[]", "{}", "7"}) EXPECT_THROW(from_json(text), Error);
}

TEST(GraphReader, DeepOrUnclosedCallsAreNamed) {
  const std::string start = R"({"node_type": "function_start", "params": {"name": "f"}})";
  std::string deep = "[" + start;
  for (int i = 0; i < 1000; ++i) deep += "," + start;
  EXPECT_THAT([&] { from_json(deep + "]"); }, ThrowsMessage<Error>(HasSubstr("node 256: calls are nested")));
  EXPECT_THAT([&] { render_dot(from_json("[" + start + "]")); },
              ThrowsMessage<Error>(HasSubstr("node 0: the call \"f\" is never closed")));
}

TEST(GraphReader, CyclesStrayEndsAndRepeatedTensorNodesAreRead) {
  const Graph graph = from_json(
      "\xef\xbb\xbf"
      R"([
    {"node_type": "function_end", "connections": [0]},
    {"node_type": "function_start", "params": {"name": "f"}, "connections": [1, 0]},
    {"node_type": "function_end", "connections": [3, 1]},
    {"node_type": "tensor", "params": {"tensor_id": 9}, "stacking_level": 2, "connections": [3]},
    {"node_type": "function_start", "params": {"name": "g"}, "input_tensors": [5]},
    {"node_type": "tensor", "params": {"tensor_id": "9"}, "connections": [4]}])");
  const std::vector<Vertex> vertices = levelize(graph);
  ASSERT_EQ(vertices.size(), 2);
  EXPECT_THAT(vertices[1].in_edges, ElementsAre(0));
}

}  // namespace opstamp::graph
