#include "host/base/tensor/paging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/tensor/shape.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kFaceSide = 16;
constexpr uint64_t kValuesPerExponent = 16;
constexpr uint64_t kExponentAlignmentBytes = 16;
constexpr uint64_t kEmptyRowBytes = 4;

uint64_t bytes_of_page(DataType dtype, uint64_t elements) {
  const uint64_t exponents = multiple_above(elements / kValuesPerExponent, kExponentAlignmentBytes);
  if (dtype == DataType::kBfloat8B) return elements + exponents;
  if (dtype == DataType::kBfloat4B) return elements / 2 + exponents;
  return elements * element_bytes(dtype);
}

bool is_inside_shape(std::span<const uint64_t> index, std::span<const uint64_t> shape) {
  return std::ranges::equal(index, shape, std::less<>());
}

}  // namespace

void check_tile(uint64_t height, uint64_t width) {
  if (std::has_single_bit(height) && height <= 32 && (width == 16 || width == 32)) return;
  throw InvalidSpec("bad_tile",
                    fmt::format("there is no {}x{} tile; a tile is 1, 2, 4, 8, 16 or 32 high, and "
                                "16 or 32 wide",
                                height, width));
}

void check_page_format(const TensorSpec& spec) {
  check_tile(spec.tile_height, spec.tile_width);
  if (spec.layout == Layout::kRowMajor && element_bytes(spec.dtype) == 0) {
    throw InvalidSpec("bad_dtype", fmt::format("{} needs the tile layout, not row_major",
                                               kDataTypeNames.at(static_cast<size_t>(spec.dtype))));
  }
  if (spec.memory_alignment_bytes == 0) {
    throw InvalidSpec("bad_spec", "the memory alignment is 0; use 16 for L1, and 32 or 64 for DRAM");
  }
}

uint64_t element_bytes(DataType dtype) {
  switch (dtype) {
    case DataType::kInt32:
    case DataType::kUint32:
    case DataType::kFloat32: return 4;
    case DataType::kBfloat16:
    case DataType::kUint16: return 2;
    case DataType::kUint8: return 1;
    case DataType::kBfloat8B:
    case DataType::kBfloat4B: break;
  }
  return 0;
}

Paging::Paging(const TensorSpec& spec, const std::optional<Shape>& shard_shape) : logical_(spec.shape) {
  check_shape_size(logical_, "shape");
  if (spec.layout == Layout::kTile) {
    page_ = {spec.tile_height, spec.tile_width};
    face_ = {std::min(page_[0], kFaceSide), kFaceSide};
    padded_ = aligned_shape(logical_, page_);
  } else {
    padded_ = aligned_shape(logical_, std::array{shard_shape ? shard_shape->back() : uint64_t{1}});
    page_ = {1, shard_shape ? shard_shape->back() : padded_.back()};
    if (volume_of(logical_) == 0)
      page_[1] = kEmptyRowBytes / std::max<uint64_t>(element_bytes(spec.dtype), 1);
    face_ = page_;
  }
  check_shape_size(padded_, "padded shape");
  const Shape matrix = folded_shape(padded_, 2);
  physical_ = {matrix[0], matrix[1]};
  page_bytes_ = bytes_of_page(spec.dtype, volume_of(page_));
}

Shape Paging::in_pages(Shape shape) const {
  shape.back() = divide_up(shape.back(), page_[1]);
  if (shape.size() > 1) shape[shape.size() - 2] /= page_[0];
  return shape;
}

PagePosition Paging::position_of(std::span<const uint64_t> index) const {
  if (!is_inside_shape(index, logical_)) {
    throw InvalidSpec("bad_element",
                      fmt::format("the element {} is not in the shape {}; give one index for each dimension, "
                                  "counting from 0",
                                  shape_text(index), shape_text(logical_)));
  }
  // Dimensions that padding prepended have the index 0, which adds nothing.
  const uint64_t flat = flatten_index(index, std::span(padded_).last(index.size()));
  const uint64_t row = flat / physical_[1];
  const uint64_t column = flat % physical_[1];
  const uint64_t face = row % page_[0] / face_[0] * (page_[1] / face_[1]) + column % page_[1] / face_[1];
  return {row / page_[0] * pages_across() + column / page_[1],
          (face * face_[0] + row % face_[0]) * face_[1] + column % face_[1]};
}

std::optional<Shape> Paging::element_at(PagePosition position) const {
  if (position.page >= num_pages() || position.index_in_page >= volume_of(page_)) return std::nullopt;
  const std::array stored{page_[0] / face_[0], page_[1] / face_[1], face_[0], face_[1]};
  const Shape within = unflatten_index(position.index_in_page, stored);
  const uint64_t row = position.page / pages_across() * page_[0] + within[0] * face_[0] + within[2];
  const uint64_t column = position.page % pages_across() * page_[1] + within[1] * face_[1] + within[3];
  Shape index = unflatten_index(row * physical_[1] + column, padded_);
  if (!is_inside_shape(index, folded_shape(logical_, padded_.size()))) return std::nullopt;
  index.erase(index.begin(), index.end() - std::ssize(logical_));
  return index;
}

}  // namespace opstamp
