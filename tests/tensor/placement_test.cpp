// Literal values for what the vectors leave out.
#include "host/base/tensor/placement.hpp"

#include <gmock/gmock.h>

#include "host/base/tensor/request.hpp"

namespace opstamp::test {
namespace {

Placement place(const std::string& keys) { return Placement(parse_placement_json("{" + keys + "}").spec); }

std::string verdict_on(const TensorSpec& spec) {
  try {
    const Placement placement(spec);
    return "valid";
  } catch (const InvalidSpec& error) {
    return error.name();
  }
}

std::string verdict_on(const std::string& keys, const std::string& shape = "[64, 64]") {
  return verdict_on(parse_placement_json("{\"shape\": " + shape + ", " + keys + "}").spec);
}

TEST(Pages, BlockFloatsAddPaddedExponents) {
  EXPECT_EQ(place(R"("shape": [1], "dtype": "bfloat4_b")").page_bytes(), 576);
  EXPECT_EQ(place(R"("shape": [1], "dtype": "bfloat8_b")").page_bytes(), 1088);
  EXPECT_EQ(place(R"("shape": [1], "dtype": "bfloat4_b", "tile": [1, 16])").page_bytes(), 24);
  EXPECT_EQ(place(R"("shape": [1], "dtype": "bfloat8_b", "tile": [4, 32])").page_bytes(), 144);
}

TEST(Pages, StrideRoundsUpToTheMemoryAlignment) {
  const std::string rows = R"("shape": [3, 17], "dtype": "uint16", "layout": "row_major")";
  EXPECT_EQ(place(rows).page_bytes(), 34);
  EXPECT_EQ(place(rows).page_stride_bytes(), 48);
  EXPECT_EQ(place(rows + R"(, "memory_alignment": 64)").bytes_per_core(), 192);
}

TEST(Pages, TilesAreStoredAsFaces) {
  const Placement square = place(R"("shape": [64, 64])");
  EXPECT_EQ(square.locate(Shape{1, 0}).index_in_page, 16);
  EXPECT_EQ(square.locate(Shape{0, 16}).index_in_page, 256);
  EXPECT_EQ(square.locate(Shape{16, 0}).index_in_page, 512);
  EXPECT_EQ(square.locate(Shape{49, 50}), (ElementHome{3, 786, {{0, 0}, 3, std::nullopt}}));
  EXPECT_EQ(place(R"("shape": [8, 32], "tile": [4, 32])").locate(Shape{5, 17}).index_in_page, 81);
  EXPECT_EQ(place(R"("shape": [32, 16], "tile": [32, 16])").locate(Shape{17, 1}).index_in_page, 273);
  EXPECT_EQ(place(R"("shape": [2, 40], "layout": "row_major")").locate(Shape{1, 33}).index_in_page, 33);
}

TEST(Pages, AnEmptyTensorHasNoneAndItsRowIsFourBytes) {
  const Placement empty = place(R"("shape": [5, 0], "dtype": "bfloat16", "layout": "row_major")");
  EXPECT_THAT(empty.page_shape(), testing::ElementsAre(1, 2));
  EXPECT_EQ(empty.page_bytes(), 4);
  EXPECT_EQ(empty.num_pages(), 0);
  EXPECT_EQ(empty.bytes_per_core(), 0);
  EXPECT_TRUE(empty.cores().empty());
  EXPECT_EQ(empty.element_at(0, 0), std::nullopt);
}

TEST(Cores, A2dGridStartsAtItsRectangleAndSkipsSpareCores) {
  const std::string block =
      R"("shape": [96, 96], "scheme": "block", "shard_shape": [64, 64], "grid": [[2, 5, 4, 7]])";
  const Placement by_rows = place(block);
  EXPECT_EQ(by_rows.cores(), (std::vector<CoreCoord>{{2, 5}, {3, 5}, {2, 6}, {3, 6}}));
  EXPECT_EQ(by_rows.home_of(5), (PageHome{{3, 5}, 2, 1}));
  EXPECT_EQ(by_rows.page_at({3, 5}, 1), std::nullopt);
  EXPECT_EQ(by_rows.pages_on({4, 5}), 0);
  EXPECT_EQ(by_rows.page_at({0, 0}, 0), std::nullopt);
  const Placement by_columns = place(block + R"(, "orientation": "col_major")");
  EXPECT_EQ(by_columns.cores(), (std::vector<CoreCoord>{{2, 5}, {2, 6}, {3, 5}, {3, 6}}));
  EXPECT_EQ(by_columns.home_of(5), (PageHome{{2, 6}, 2, 1}));
}

TEST(Refusal, NothingOutsideTheTensorHasAHome) {
  const Placement placement = place(R"("shape": [40, 40])");
  EXPECT_THROW(placement.home_of(4), Error);
  EXPECT_THROW(placement.locate(Shape{40, 0}), InvalidSpec);
  EXPECT_THROW(placement.locate(Shape{0}), InvalidSpec);
  EXPECT_EQ(placement.element_at(0, 1024), std::nullopt);
  EXPECT_EQ(placement.element_at(4, 0), std::nullopt);
}

TEST(Refusal, TheFirstFaultInOrderOfPrecedenceIsNamed) {
  TensorSpec spec;
  spec.shape = {64, 64};
  spec.scheme = Scheme::kHeight;
  spec.layout = Layout::kRowMajor;
  spec.tile_height = 3;
  spec.dtype = DataType::kBfloat4B;
  spec.grid.clear();
  spec.shard_shape = {0, 32};
  EXPECT_EQ(verdict_on(spec), "bad_tile");
  spec.tile_height = 32;
  EXPECT_EQ(verdict_on(spec), "bad_dtype");
  spec.layout = Layout::kTile;
  EXPECT_EQ(verdict_on(spec), "bad_grid");
  spec.grid.emplace_back();
  EXPECT_EQ(verdict_on(spec), "bad_shard");
  spec.shard_shape = {32, 32};
  EXPECT_EQ(verdict_on(spec), "shard_mismatch");
  spec.shard_shape = {32, 64};
  EXPECT_EQ(verdict_on(spec), "too_many_shards");
  spec.shard_shape = {64, 64};
  EXPECT_EQ(verdict_on(spec), "valid");
}

TEST(Refusal, BadGrids) {
  for (const char* keys : {R"("grid": [])", R"("grid": [[1, 0, 0, 0]])", R"("grid": [[0, 1, 0, 0]])",
                           R"("grid": [[0, 0, 1, 1], [1, 1, 2, 2]])",
                           R"("grid": [[0, 0, 0, 0], [1, 1, 1, 1]], "scheme": "block")"}) {
    EXPECT_EQ(verdict_on(keys), "bad_grid") << keys;
  }
}

TEST(Refusal, BadShards) {
  for (const char* keys :
       {R"("scheme": "nd")", R"("scheme": "nd", "shard_shape": [])",
        R"("scheme": "nd", "shard_shape": [0, 32], "shard_align": "required")",
        R"("scheme": "nd", "shard_shape": [1, 32, 32])", R"("scheme": "nd", "shard_shape": [32, 48])",
        R"("scheme": "nd", "shard_shape": [32], "shard_align": "required")",
        R"("scheme": "height", "shard_shape": [33, 64])", R"("scheme": "across", "dims": [2])",
        R"("scheme": "across_except", "dims": [-3])",
        R"("scheme": "width", "shard_shape": [64], "layout": "row_major")"}) {
    EXPECT_EQ(verdict_on(keys), "bad_shard") << keys;
  }
  EXPECT_EQ(verdict_on(R"("scheme": "width", "shard_shape": [2, 64], "layout": "row_major")", "[64]"),
            "bad_shard");
  EXPECT_EQ(
      verdict_on(R"("scheme": "nd", "shard_shape": [1, 32, 32], "distribution": "grid_2d")", "[1, 8, 8]"),
      "bad_shard");
}

TEST(Limits, EachIsReachedAndNoneIsPassed) {
  TensorSpec spec;
  const auto with_shape = [&](const Shape& shape) {
    spec.shape = shape;
    return verdict_on(spec);
  };
  EXPECT_EQ(with_shape(Shape(32, 1)), "valid");
  EXPECT_EQ(with_shape(Shape(33, 1)), "too_large");
  EXPECT_EQ(with_shape({1 << 28, 1 << 28}), "valid");
  EXPECT_EQ(with_shape({1 << 28, (1 << 28) + 1}), "too_large");
  EXPECT_EQ(with_shape({1ULL << 32, 1ULL << 32}), "too_large");
  EXPECT_EQ(with_shape({UINT64_MAX}), "too_large");
  EXPECT_EQ(with_shape({1ULL << 50, 1, 1}), "too_large");  // only once padded
  EXPECT_EQ(with_shape({1ULL << 40, 1ULL << 40, 0}), "too_large");
  EXPECT_EQ(verdict_on(R"("grid": [[0, 0, 127, 127]])"), "valid");
  EXPECT_EQ(verdict_on(R"("grid": [[0, 0, 65535, 65535]])"), "too_large");
  EXPECT_EQ(verdict_on(R"("scheme": "nd", "shard_shape": [4294967296, 4294967296])"), "too_large");
  EXPECT_EQ(verdict_on(R"("layout": "row_major", "memory_alignment": 2147483648)", "[1099511627776, 1]"),
            "too_large");
}

TEST(Limits, AHugeTensorNeedsNoTable) {
  const Placement huge = place(R"("shape": [1048576, 65536, 65536], "scheme": "nd",
                                  "shard_shape": [1, 32, 32], "grid": [[0, 0, 6, 0]])");
  const uint64_t pages = uint64_t{1} << 42;  // 1 more than a multiple of 7
  EXPECT_EQ(huge.num_pages(), pages);
  EXPECT_EQ(huge.pages_on({0, 0}), pages / 7 + 1);
  EXPECT_EQ(huge.pages_on({1, 0}), pages / 7);
  const Shape last{1048575, 65535, 65535};
  EXPECT_EQ(huge.locate(last), (ElementHome{pages - 1, 1023, {{0, 0}, pages / 7, pages - 1}}));
  EXPECT_EQ(huge.element_at(pages - 1, 1023), last);
}

}  // namespace
}  // namespace opstamp::test
