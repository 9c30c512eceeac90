#include "host/base/tensor/request.hpp"

#include <fmt/format.h>

#include "host/base/tensor/core_grid.hpp"

namespace opstamp {

std::vector<std::string> unused_settings(const TensorSpec& spec) {
  const TensorSpec defaults;
  const bool is_across = spec.scheme == Scheme::kAcross || spec.scheme == Scheme::kAcrossExcept;
  std::vector<std::string> notes;
  const auto note = [&](std::string_view setting) {
    notes.push_back(fmt::format("the {} scheme ignores the {}",
                                kSchemeNames.at(static_cast<size_t>(spec.scheme)), setting));
  };
  if (spec.shard_shape && (is_across || spec.scheme == Scheme::kInterleaved)) note("shard shape");
  if (spec.shard_align != defaults.shard_align && spec.scheme != Scheme::kNd) note("shard alignment");
  if (spec.distribution != defaults.distribution && spec.distribution != distribution_of(spec)) {
    note("distribution");
  }
  if (!spec.dims.empty() && !is_across) note("dims");
  if (spec.layout == Layout::kRowMajor &&
      (spec.tile_height != defaults.tile_height || spec.tile_width != defaults.tile_width)) {
    notes.emplace_back("the row_major layout ignores the tile");
  }
  return notes;
}

}  // namespace opstamp
