// What `opstamp shard` is asked, and the readers of its two forms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

struct PlacementRequest {
  TensorSpec spec;
  std::vector<Shape> elements;  // indices to locate
  bool operator==(const PlacementRequest&) const = default;
};

// Each flag as it was typed.
struct PlacementFlags {
  std::optional<std::string> shape, dtype, layout, tile, scheme, grid, orientation;
  std::optional<std::string> shard_shape, shard_align, distribution, dims, memory_alignment;
  std::vector<std::string> rectangles, elements;
};

// Both throw InvalidSpec, and leave it to Placement to judge a spec that is well formed.
PlacementRequest parse_placement_json(std::string_view bytes);
PlacementRequest parse_placement_flags(const PlacementFlags& flags);

// A sentence for each setting that was changed from its default, but that the layout or scheme never reads.
std::vector<std::string> unused_settings(const TensorSpec& spec);

}  // namespace opstamp
