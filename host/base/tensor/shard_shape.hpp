// What each scheme makes of a spec: the shape of one shard.
#pragma once

#include <optional>

#include "host/base/tensor/core_grid.hpp"
#include "host/base/tensor/paging.hpp"

namespace opstamp {

// In elements; nothing when interleaved. The spec must have passed check_page_format. Throws InvalidSpec.
std::optional<Shape> choose_shard_shape(const TensorSpec& spec, const CoreGrid& grid);

// Throws InvalidSpec unless the shards cover the tensor as the scheme demands, and the grid can take them.
void check_shards_fit(const TensorSpec& spec, const Shape& shard, const Paging& paging, const CoreGrid& grid);

}  // namespace opstamp
