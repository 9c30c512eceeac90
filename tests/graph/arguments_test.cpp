#include <filesystem>

#include "tests/graph/support.hpp"

namespace user {

struct Unknown {};
enum class Mode : uint8_t { kSlow, kFast };
struct Foreign {};
struct Broken {};
struct Window {
  int size = 3;
  std::optional<int> stride;
};
struct Pool {
  Window window;
};

void graph_fields(const Window& window, opstamp::graph::Fields& field) {
  field("size", window.size);
  field("stride", window.stride);
}
void graph_fields(const Pool& pool, opstamp::graph::Fields& field) { field("window", pool.window); }
std::string graph_text(const Broken& /*unused*/) { throw std::runtime_error("no text"); }

}  // namespace user

template <>
struct opstamp::graph::ArgumentText<user::Foreign> {
  static std::string text(const user::Foreign& /*unused*/) { return "foreign"; }
};

namespace opstamp::graph {

TEST(GraphArguments, ScalarsStringsEnumsAndShapes) {
  EXPECT_EQ(render(3), "3");
  EXPECT_EQ(render(2.5), "2.5");
  EXPECT_EQ(render(uint8_t{65}), "65");
  EXPECT_EQ(render(true), "1");
  EXPECT_EQ(render("a b"), "a b");
  EXPECT_EQ(render(static_cast<const char*>(nullptr)), "nullopt");
  EXPECT_EQ(render(std::filesystem::path("a/b")), "\"a/b\"");
  EXPECT_EQ(render(DataType::kBfloat16), "DataType::BFLOAT16");
  EXPECT_EQ(render(Layout::kRowMajor), "Layout::ROW_MAJOR");
  EXPECT_EQ(render(Shape{1, 2, 32}), "Shape([1, 2, 32])");
}

TEST(GraphArguments, OptionalsListsVariantsAndTuples) {
  EXPECT_EQ(render(std::optional<int>()), "nullopt");
  EXPECT_EQ(render(std::vector<std::optional<int>>{1, std::nullopt}), "[1, nullopt]");
  EXPECT_EQ(render(std::vector<bool>{true, false}), "[1, 0]");
  EXPECT_EQ(render(std::variant<int, std::string>("x")), "x");
  EXPECT_EQ(render(std::map<int, std::string>{{1, "a"}}), "[(1, a)]");
}

TEST(GraphArguments, ATensorShowsItsShardSpec) {
  GraphTensor tensor = tile(1);
  tensor.info.spec.scheme = Scheme::kHeight;
  tensor.shard_shape = {32, 32};
  EXPECT_EQ(
      render(tensor),
      "Tensor(storage=DeviceStorage(name=t,address=0),tensor_spec=TensorSpec(logical_shape=Shape([32, 32]),"
      "dtype=DataType::BFLOAT16,layout=Layout::TILE,tile=32x32,memory_config=MemoryConfig(memory_layout="
      "TensorMemoryLayout::HEIGHT_SHARDED,buffer_type=BufferType::L1,shard_spec=ShardSpec(grid={[(x=0,y=0) - "
      "(x=0,y=0)]},shape=Shape([32, 32]),orientation=ShardOrientation::ROW_MAJOR))))");
}

TEST(GraphArguments, UsersAddTypesAndUnknownOnesGiveTheirNames) {
  EXPECT_EQ(render(user::Pool{}), "Pool(window=Window(size=3,stride=std::nullopt))");
  EXPECT_EQ(render(user::Foreign{}), "foreign");
  EXPECT_EQ(render(user::Mode::kFast), "Mode(1)");
  EXPECT_EQ(render(std::vector<user::Unknown>(1)), "[<user::Unknown>]");
  EXPECT_EQ(render(user::Broken{}), "<user::Broken>");
}

TEST(GraphArguments, InputTensorsKeepRepeatsAndSkipAbsentOnesAndLongTextIsCut) {
  const Graph graph = captured([](Recorder& recorder) {
    recorder.call("f",
                  {{"list", std::vector{tile(1), tile(2), tile(1)}},
                   {"bias", std::optional<GraphTensor>()},
                   {"long", std::string(100000, 'x')}},
                  [] {});
  });
  EXPECT_THAT(graph[1].input_tensors, ElementsAre(2, 4, 2));
  EXPECT_EQ(graph[1].arguments[2].value, std::string(16384, 'x') + "...");
}

}  // namespace opstamp::graph
