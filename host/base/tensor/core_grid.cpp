#include "host/base/tensor/core_grid.hpp"

#include <fmt/format.h>

#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/tensor/shape.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

uint32_t packed_core(CoreCoord core) { return uint32_t{core.x} << 16 | core.y; }

uint64_t range_width(const CoreRange& range) { return range.last.x - range.first.x + 1; }
uint64_t range_height(const CoreRange& range) { return range.last.y - range.first.y + 1; }

void check_rectangles(const TensorSpec& spec) {
  if (spec.grid.empty()) throw InvalidSpec("bad_grid", "the grid has no cores");
  uint64_t cores = 0;
  for (const CoreRange& range : spec.grid) {
    if (range.last.x < range.first.x || range.last.y < range.first.y) {
      throw InvalidSpec(
          "bad_grid", fmt::format("the rectangle from ({},{}) to ({},{}) is reversed; give its lowest x and "
                                  "y first",
                                  range.first.x, range.first.y, range.last.x, range.last.y));
    }
    cores += range_width(range) * range_height(range);
  }
  if (spec.grid.size() > 1 && distribution_of(spec) == Distribution::kGrid2d) {
    throw InvalidSpec("bad_grid",
                      fmt::format("block and grid_2d sharding need one rectangle of cores, not {}",
                                  grouped(spec.grid.size())));
  }
  if (cores > kMaxTensorCores) {
    throw InvalidSpec("too_large", fmt::format("the grid has {} cores, and the limit is {}", grouped(cores),
                                               grouped(kMaxTensorCores)));
  }
}

}  // namespace

Distribution distribution_of(const TensorSpec& spec) {
  if (spec.scheme == Scheme::kNd) return spec.distribution;
  return spec.scheme == Scheme::kBlock ? Distribution::kGrid2d : Distribution::kRoundRobin;
}

CoreGrid::CoreGrid(const TensorSpec& spec) {
  check_rectangles(spec);
  for (const CoreRange& range : spec.grid) add(range, spec.orientation);
  rows_ = range_height(spec.grid.front());
  columns_ = range_width(spec.grid.front());
  if (spec.orientation == Orientation::kColMajor) std::swap(rows_, columns_);
}

void CoreGrid::add(const CoreRange& range, Orientation orientation) {
  const uint64_t width = range_width(range);
  const uint64_t height = range_height(range);
  const bool is_x_first = orientation == Orientation::kRowMajor;
  for (uint64_t i = 0; i < width * height; ++i) {
    const CoreCoord core{static_cast<uint16_t>(range.first.x + (is_x_first ? i % width : i / height)),
                         static_cast<uint16_t>(range.first.y + (is_x_first ? i / width : i % height))};
    if (!numbers_.emplace(packed_core(core), order_.size()).second) {
      throw InvalidSpec("bad_grid",
                        fmt::format("two rectangles of the grid overlap at core ({},{})", core.x, core.y));
    }
    order_.push_back(core);
  }
}

std::optional<size_t> CoreGrid::number_of(CoreCoord core) const {
  const auto found = numbers_.find(packed_core(core));
  if (found == numbers_.end()) return std::nullopt;
  return found->second;
}

}  // namespace opstamp
