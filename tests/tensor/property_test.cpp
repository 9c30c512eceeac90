// Random small tensors under every scheme, checked by visiting all of their slots and elements.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <map>
#include <set>

#include "host/base/tensor/placement.hpp"

namespace opstamp::test {
namespace {

uint64_t between(uint64_t least, uint64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

template <typename Enum, size_t kCount>
Enum any_of(const std::array<std::string_view, kCount>&) {
  return static_cast<Enum>(between(0, kCount - 1));
}

Shape any_shape(size_t rank, uint64_t most_side) {
  Shape shape(rank);
  for (size_t i = 0; i < rank; ++i) shape[i] = between(1, i + 2 < rank ? 3 : most_side);
  return shape;
}

CoreRange any_range(uint16_t least_x) {
  const auto from = [](uint16_t least) { return static_cast<uint16_t>(between(least, least + 3)); };
  const CoreCoord first{from(least_x), from(0)};
  return {first, {from(first.x), from(first.y)}};
}

TensorSpec any_spec() {
  TensorSpec spec;
  spec.shape = any_shape(between(0, 4), 70);
  spec.dtype = any_of<DataType>(kDataTypeNames);
  spec.layout = any_of<Layout>(kLayoutNames);
  spec.tile_height = 1U << between(0, 5);
  spec.tile_width = 16U << between(0, 1);
  spec.scheme = any_of<Scheme>(kSchemeNames);
  spec.orientation = any_of<Orientation>(kOrientationNames);
  spec.shard_align = any_of<ShardAlign>(kShardAlignNames);
  spec.distribution = any_of<Distribution>(kDistributionNames);
  spec.grid = {any_range(0)};
  if (between(0, 3) == 0) spec.grid.push_back(any_range(8));
  if (spec.scheme == Scheme::kNd) spec.shard_shape = any_shape(between(1, 4), 24);
  if (spec.scheme == Scheme::kBlock && between(0, 1) == 0) spec.shard_shape = any_shape(2, 64);
  spec.dims.resize(between(0, 2));
  for (int64_t& dim : spec.dims) dim = static_cast<int64_t>(between(0, 4)) - 2;
  return spec;
}

Placement any_placement() {
  try {
    return Placement(any_spec());
  } catch (const InvalidSpec& error) {
    RC_DISCARD(error.name());
  }
}

using PlacementProperty = testing::Test;

TEST_F(PlacementProperty, EachPageIsInExactlyOneSlotAndPagesOnCountsThem) {
  std::set<Scheme> schemes;
  EXPECT_TRUE(rc::check([&] {
    const Placement placement = any_placement();
    schemes.insert(placement.spec().scheme);
    std::vector<int> homes(placement.num_pages());
    std::vector<CoreCoord> holders;
    for (const CoreCoord core : placement.core_order()) {
      uint64_t pages = 0;
      for (uint64_t slot = 0; slot <= placement.slots_per_core(); ++slot) {
        const std::optional<uint64_t> page = placement.page_at(core, slot);
        if (!page) continue;
        ++homes.at(*page);
        ++pages;
      }
      RC_ASSERT(placement.pages_on(core) == pages);
      if (pages > 0) holders.push_back(core);
    }
    RC_ASSERT(homes == std::vector<int>(homes.size(), 1));
    RC_ASSERT(holders == placement.cores());
  }));
  EXPECT_EQ(schemes.size(), kSchemeNames.size());
}

TEST_F(PlacementProperty, PageAtInvertsHomeOfAndEachShardIsOnOneCore) {
  EXPECT_TRUE(rc::check([] {
    const Placement placement = any_placement();
    std::map<std::pair<int, int>, std::set<uint64_t>> shards;
    for (uint64_t page = 0; page < placement.num_pages(); ++page) {
      const PageHome home = placement.home_of(page);
      RC_ASSERT(placement.page_at(home.core, home.slot) == page);
      if (home.shard) shards[{home.core.x, home.core.y}].insert(*home.shard);
    }
    uint64_t total = 0;
    for (const CoreCoord core : placement.core_order()) {
      const uint64_t count = shards[{core.x, core.y}].size();
      RC_ASSERT(placement.shards_on(core) == count);
      total += count;
    }
    RC_ASSERT(total == placement.num_shards().value_or(0));
  }));
}

TEST_F(PlacementProperty, ElementAtInvertsLocateAndAllElseIsPadding) {
  EXPECT_TRUE(rc::check([] {
    const Placement placement = any_placement();
    uint64_t elements = 0;
    uint64_t misplaced = 0;
    for (uint64_t page = 0; page < placement.num_pages(); ++page) {
      for (uint64_t i = 0; i < volume_of(placement.page_shape()); ++i) {
        const std::optional<Shape> index = placement.element_at(page, i);
        if (!index) continue;
        ++elements;
        misplaced += placement.locate(*index) != ElementHome{page, i, placement.home_of(page)};
      }
    }
    RC_ASSERT(misplaced == 0U);
    RC_ASSERT(elements == volume_of(placement.spec().shape));
  }));
}

}  // namespace
}  // namespace opstamp::test
