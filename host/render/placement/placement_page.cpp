#include "host/render/placement/placement_page.hpp"

#include <fmt/format.h>

#include "host/render/html/html_page.hpp"

namespace opstamp {
namespace page {
std::string_view explorer_html();
}  // namespace page

namespace {

std::string numbers_as_flag(const Shape& numbers, std::string_view separator) {
  return numbers.empty() ? "[]" : fmt::format("{}", fmt::join(numbers, separator));
}

std::string repeats_as_flag(const std::vector<Shape>& lists) {
  std::string text;
  for (const Shape& list : lists) text.append(text.empty() ? "" : "; ").append(numbers_as_flag(list, ","));
  return text;
}

}  // namespace

// The data is the text of each flag, because JavaScript would round a JSON number above 2^53. It holds only
// numbers and names from fixed lists, so nothing needs escaping.
void write_placement_page(const std::filesystem::path& path, const PlacementRequest& request) {
  const TensorSpec& spec = request.spec;
  std::string grid;
  std::vector<Shape> rectangles;
  for (const CoreRange& range : spec.grid) {
    if (&range == &spec.grid.front() && range.first == CoreCoord{}) {
      grid = fmt::format("{}x{}", range.last.x + 1, range.last.y + 1);
    } else {
      rectangles.push_back({range.first.x, range.first.y, range.last.x, range.last.y});
    }
  }
  std::string json;
  const auto add = [&](std::string_view flag, const auto& text) {
    json += fmt::format(R"({}"{}":"{}")", json.empty() ? '{' : ',', flag, text);
  };
  add("shape", numbers_as_flag(spec.shape, "x"));
  add("dtype", kDataTypeNames.at(static_cast<size_t>(spec.dtype)));
  add("layout", kLayoutNames.at(static_cast<size_t>(spec.layout)));
  add("tile", fmt::format("{}x{}", spec.tile_height, spec.tile_width));
  add("scheme", kSchemeNames.at(static_cast<size_t>(spec.scheme)));
  add("grid", grid);
  add("rectangle", repeats_as_flag(rectangles));
  add("orientation", kOrientationNames.at(static_cast<size_t>(spec.orientation)));
  add("shard-shape", spec.shard_shape ? numbers_as_flag(*spec.shard_shape, "x") : "");
  add("shard-align", kShardAlignNames.at(static_cast<size_t>(spec.shard_align)));
  add("distribution", kDistributionNames.at(static_cast<size_t>(spec.distribution)));
  add("dims", fmt::format("{}", fmt::join(spec.dims, ",")));
  add("memory-alignment", spec.memory_alignment_bytes);
  add("element", repeats_as_flag(request.elements));
  write_html_page(path, page::explorer_html(), json + "}");
}

}  // namespace opstamp
