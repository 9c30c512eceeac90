#include "host/base/tensor/spec_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/tensor/paging.hpp"
#include "host/base/text.hpp"

namespace opstamp {

void refuse_field(std::string_view place, std::string_view reason, const std::string& error_name) {
  throw InvalidSpec(error_name, fmt::format("{}: {}", place, reason));
}

std::string quoted_excerpt(std::string_view text) {
  const std::string_view start = first_bytes(text, 60);
  return fmt::format("\"{}{}\"", printable(start), start.size() < text.size() ? "..." : "");
}

size_t find_choice(std::string_view place, std::string_view word, std::span<const std::string_view> names,
                   const std::string& error_name) {
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) {
    refuse_field(place, fmt::format("{} is unknown{}", quoted_excerpt(word), suggestion(word, names)),
                 error_name);
  }
  return found - names.begin();
}

void set_choice(TensorSpec& spec, std::string_view key, std::string_view place, std::string_view word) {
  const auto choose = [&]<typename Enum>(Enum& field, std::span<const std::string_view> names) {
    field = static_cast<Enum>(find_choice(place, word, names, key == "dtype" ? "bad_dtype" : "bad_spec"));
  };
  if (key == "dtype") choose(spec.dtype, kDataTypeNames);
  if (key == "layout") choose(spec.layout, kLayoutNames);
  if (key == "scheme") choose(spec.scheme, kSchemeNames);
  if (key == "orientation") choose(spec.orientation, kOrientationNames);
  if (key == "shard_align") choose(spec.shard_align, kShardAlignNames);
  if (key == "distribution") choose(spec.distribution, kDistributionNames);
}

void set_tile(TensorSpec& spec, std::string_view place, const Shape& sides) {
  if (sides.size() != 2) refuse_field(place, "a tile is two numbers: its height and its width", "bad_tile");
  check_tile(sides[0], sides[1]);
  spec.tile_height = static_cast<uint32_t>(sides[0]);
  spec.tile_width = static_cast<uint32_t>(sides[1]);
}

void set_memory_alignment(TensorSpec& spec, std::string_view place, uint64_t bytes) {
  if (bytes > UINT32_MAX) {
    refuse_field(place, fmt::format("{} passes the limit of {}", grouped(bytes), grouped(UINT32_MAX)),
                 "too_large");
  }
  spec.memory_alignment_bytes = static_cast<uint32_t>(bytes);
}

CoreRange to_core_range(std::string_view place, const Shape& corners) {
  if (corners.size() != 4) refuse_field(place, "a rectangle is four numbers: x0, y0, x1 and y1", "bad_grid");
  if (const uint64_t most = std::ranges::max(corners); most > UINT16_MAX) {
    refuse_field(place, fmt::format("the coordinate {} passes the limit of {}", most, UINT16_MAX),
                 "too_large");
  }
  const auto at = [&](size_t i) { return static_cast<uint16_t>(corners[i]); };
  return {{at(0), at(1)}, {at(2), at(3)}};
}

}  // namespace opstamp
