// Elements to pages, and back.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

// Each throws InvalidSpec.
void check_tile(uint64_t height, uint64_t width);
void check_page_format(const TensorSpec& spec);  // the tile, the data type and the memory alignment

// 0 for bfloat8_b and bfloat4_b, whose values share exponents.
uint64_t element_bytes(DataType dtype);

struct PagePosition {
  uint64_t page = 0;
  uint64_t index_in_page = 0;
};

class Paging {
 public:
  // The spec must have passed check_page_format. Throws InvalidSpec if the shape is too large.
  Paging(const TensorSpec& spec, const std::optional<Shape>& shard_shape);

  const Shape& padded_shape() const { return padded_; }
  std::array<uint64_t, 2> physical_shape() const { return physical_; }
  std::array<uint64_t, 2> page_shape() const { return page_; }
  uint64_t page_bytes() const { return page_bytes_; }
  uint64_t num_pages() const { return physical_[0] / page_[0] * pages_across(); }

  // A shape in elements, counted in pages instead.
  Shape in_pages(Shape shape) const;

  // Throws InvalidSpec if the index is outside the logical shape.
  PagePosition position_of(std::span<const uint64_t> index) const;
  std::optional<Shape> element_at(PagePosition position) const;

 private:
  uint64_t pages_across() const { return physical_[1] / page_[1]; }

  Shape logical_;
  Shape padded_;
  std::array<uint64_t, 2> physical_{};
  std::array<uint64_t, 2> page_{};
  std::array<uint64_t, 2> face_{};  // a row-major page is a single face
  uint64_t page_bytes_ = 0;
};

}  // namespace opstamp
