#include "host/base/tensor/shard_shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/tensor/shape.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kRecommendedRowBytes = 64;

[[noreturn]] void refuse_shard(const Shape& shard, const std::string& reason) {
  throw InvalidSpec("bad_shard", fmt::format("the shard shape {} {}", shape_text(shard), reason));
}

Shape round_shard(const TensorSpec& spec, Shape shard, ShardAlign mode) {
  if (mode == ShardAlign::kNone || shard.empty()) return shard;
  if (spec.layout == Layout::kTile) {
    return shard.size() < 2 ? shard : aligned_shape(shard, Shape{spec.tile_height, spec.tile_width});
  }
  if (mode == ShardAlign::kRequired) return shard;
  return aligned_shape(shard, Shape{kRecommendedRowBytes / element_bytes(spec.dtype)});
}

Shape derive_matrix_shard(const TensorSpec& spec, const Paging& whole, const CoreGrid& grid) {
  const auto [height, width] = whole.physical_shape();
  if (spec.scheme == Scheme::kBlock) {
    return round_shard(spec, {divide_up(height, grid.rows()), divide_up(width, grid.columns())},
                       ShardAlign::kRecommended);
  }
  Shape shard{height, width};
  uint64_t& cut = shard[spec.scheme == Scheme::kHeight ? 0 : 1];
  cut = divide_up(cut, grid.order().size());
  return round_shard(spec, shard, ShardAlign::kRequired);
}

// Height, width and block.
Shape matrix_shard(const TensorSpec& spec, const Paging& whole, const CoreGrid& grid) {
  Shape shard = spec.shard_shape ? *spec.shard_shape : derive_matrix_shard(spec, whole, grid);
  if (shard.size() != 2) refuse_shard(shard, "must be a height and a width; the nd scheme takes other ranks");
  if (whole.padded_shape().size() > 1) return shard;
  if (shard[0] != 1) refuse_shard(shard, "must be 1 high, because the tensor is a single row");
  return {shard[1]};
}

Shape across_shard(const TensorSpec& spec, Shape shard) {
  const int64_t rank = std::ssize(shard);
  std::vector<bool> is_listed(shard.size());
  for (const int64_t dim : spec.dims) {
    if (dim < -rank || dim >= rank) {
      throw InvalidSpec("bad_shard", fmt::format("there is no dim {}; the padded shape {} has dims {} to {}",
                                                 dim, shape_text(shard), -rank, rank - 1));
    }
    is_listed[dim < 0 ? dim + rank : dim] = true;
  }
  for (size_t i = 0; i < shard.size(); ++i) {
    if (is_listed[i] == (spec.scheme == Scheme::kAcross)) shard[i] = 1;
  }
  return round_shard(spec, shard, ShardAlign::kRecommended);
}

Shape nd_shard(const TensorSpec& spec) {
  if (!spec.shard_shape) throw InvalidSpec("bad_shard", "the nd scheme needs a shard shape");
  return round_shard(spec, *spec.shard_shape, spec.shard_align);
}

void check_shard_form(const TensorSpec& spec, const Shape& shard, const Shape& padded) {
  if (shard.empty()) refuse_shard(shard, "has no entries");
  if (std::ranges::count(shard, 0) > 0) {
    refuse_shard(shard, volume_of(padded) == 0
                            ? "has an entry of 0; interleave an empty tensor, or give it a shard shape"
                            : "has an entry of 0");
  }
  if (shard.size() > padded.size()) {
    refuse_shard(shard, "has more dimensions than the padded shape " + shape_text(padded));
  }
  if (shard.size() > 2 && distribution_of(spec) == Distribution::kGrid2d) {
    refuse_shard(shard, "has more than the 2 dimensions that grid_2d can place");
  }
  if (spec.layout == Layout::kTile && (shard.size() < 2 || shard[shard.size() - 2] % spec.tile_height != 0 ||
                                       shard.back() % spec.tile_width != 0)) {
    refuse_shard(shard, fmt::format("must end in a height and a width of whole {}x{} tiles", spec.tile_height,
                                    spec.tile_width));
  }
}

}  // namespace

std::optional<Shape> choose_shard_shape(const TensorSpec& spec, const CoreGrid& grid) {
  if (spec.scheme == Scheme::kInterleaved) return std::nullopt;
  const Paging whole(spec, std::nullopt);
  Shape shard;
  if (spec.scheme == Scheme::kAcross || spec.scheme == Scheme::kAcrossExcept) {
    shard = across_shard(spec, whole.padded_shape());
  } else {
    // Before rounding, which could wrap.
    if (spec.shard_shape) check_shape_size(*spec.shard_shape, "shard shape");
    shard = spec.scheme == Scheme::kNd ? nd_shard(spec) : matrix_shard(spec, whole, grid);
  }
  check_shard_form(spec, shard, whole.padded_shape());
  check_shape_size(shard, "shard shape");
  return shard;
}

void check_shards_fit(const TensorSpec& spec, const Shape& shard, const Paging& paging,
                      const CoreGrid& grid) {
  const std::array<uint64_t, 2> tensor = paging.physical_shape();
  const Shape block = folded_shape(shard, 2);
  const uint64_t rows = divide_up(tensor[0], block[0]);
  const uint64_t columns = divide_up(tensor[1], block[1]);
  if (distribution_of(spec) == Distribution::kGrid2d && (rows > grid.rows() || columns > grid.columns())) {
    throw InvalidSpec(
        "too_many_shards",
        fmt::format("shards of {} cut {} into {} and {}, but the grid takes {} and {}", shape_text(shard),
                    shape_text(tensor), counted(rows, "row"), counted(columns, "column"),
                    counted(grid.rows(), "row"), counted(grid.columns(), "column")));
  }
  if (!spec.shard_shape || (spec.scheme != Scheme::kHeight && spec.scheme != Scheme::kWidth)) return;
  const size_t uncut = spec.scheme == Scheme::kHeight ? 1 : 0;
  if (block[uncut] != tensor[uncut]) {
    throw InvalidSpec("shard_mismatch",
                      fmt::format("a {} shard spans the tensor's padded {} of {}, but {} spans {}",
                                  uncut == 1 ? "height" : "width", uncut == 1 ? "width" : "height",
                                  tensor[uncut], shape_text(shard), block[uncut]));
  }
  if (rows * columns > grid.order().size()) {
    throw InvalidSpec(
        "too_many_shards",
        fmt::format("shards of {} cut {} into {}, but the grid has {}", shape_text(shard), shape_text(tensor),
                    counted(rows * columns, "shard"), counted(grid.order().size(), "core")));
  }
}

}  // namespace opstamp
