#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

// The block scheme always deals shards over a 2D grid, and nd does so on request.
Distribution distribution_of(const TensorSpec& spec);

// A spec's cores, numbered in core order.
class CoreGrid {
 public:
  // Throws InvalidSpec.
  explicit CoreGrid(const TensorSpec& spec);

  const std::vector<CoreCoord>& order() const { return order_; }
  std::optional<size_t> number_of(CoreCoord core) const;

  // The rows and columns of shards that the first rectangle can take. Core order walks along these rows.
  uint64_t rows() const { return rows_; }
  uint64_t columns() const { return columns_; }

 private:
  void add(const CoreRange& range, Orientation orientation);

  std::vector<CoreCoord> order_;
  std::unordered_map<uint32_t, size_t> numbers_;  // by x and y, packed
  uint64_t rows_ = 0;
  uint64_t columns_ = 0;
};

}  // namespace opstamp
