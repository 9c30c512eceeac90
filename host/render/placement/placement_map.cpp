#include "host/render/placement/placement_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kMapRows = 16;
constexpr uint64_t kMapColumns = 12;
constexpr uint64_t kMapCores = 64;
constexpr size_t kMapSlotCharacters = 40;

std::string core_label(CoreCoord core) { return fmt::format("({},{})", core.x, core.y); }

// All of 0 to count - 1, or else `most` of them, evenly spaced from the first to the last.
std::vector<uint64_t> evenly_spaced(uint64_t count, uint64_t most) {
  std::vector<uint64_t> picks(std::min(count, most));
  for (uint64_t i = 1; i < picks.size(); ++i) picks[i] = i * (count - 1) / (picks.size() - 1);
  return picks;
}

std::string describe_shards(const Placement& placement) {
  const TensorSpec& spec = placement.spec();
  std::string text(kSchemeNames.at(static_cast<size_t>(spec.scheme)));
  if (const std::optional<Shape>& shape = placement.shard_shape()) {
    text +=
        fmt::format(": {} of {}, {}", counted(placement.num_shards().value_or(0), "shard"),
                    shape_text(*shape), kDistributionNames.at(static_cast<size_t>(distribution_of(spec))));
  }
  return fmt::format("{}, {} orientation", text, kOrientationNames.at(static_cast<size_t>(spec.orientation)));
}

std::string describe_balance(const Placement& placement) {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (const CoreCoord core : placement.core_order()) {
    least = std::min(least, placement.pages_on(core));
    most = std::max(most, placement.pages_on(core));
  }
  if (least == most) return counted(most, "page") + " on every core";
  const double mean =
      static_cast<double>(placement.num_pages()) / static_cast<double>(placement.core_order().size());
  return fmt::format("{} to {} a core; the fullest has {:.2f} times the grid's mean", grouped(least),
                     counted(most, "page"), static_cast<double>(most) / mean);
}

std::string map_summary(const Placement& placement) {
  const TensorSpec& spec = placement.spec();
  std::string text = fmt::format("Tensor   {} {}, {} layout", shape_text(spec.shape),
                                 kDataTypeNames.at(static_cast<size_t>(spec.dtype)),
                                 kLayoutNames.at(static_cast<size_t>(spec.layout)));
  if (placement.padded_shape() != spec.shape) text += ", padded to " + shape_text(placement.padded_shape());
  text += fmt::format("\nPages    {} of {}, {} each", grouped(placement.num_pages()),
                      shape_text(placement.page_shape()), counted(placement.page_bytes(), "byte"));
  if (placement.page_stride_bytes() != placement.page_bytes()) {
    text += fmt::format(", {} bytes apart", grouped(placement.page_stride_bytes()));
  }
  text += fmt::format("\nScheme   {}\nCores    {} of {} used", describe_shards(placement),
                      grouped(placement.cores().size()), grouped(placement.core_order().size()));
  if (placement.num_pages() == 0) return text + ": the tensor is empty\n";
  return text + fmt::format("; each reserves {}, {}\nBalance  {}\n",
                            counted(placement.slots_per_core(), "slot"),
                            counted(placement.bytes_per_core(), "byte"), describe_balance(placement));
}

std::string map_picture(const Placement& placement) {
  const uint64_t height = placement.physical_shape()[0] / placement.page_shape()[0];
  const uint64_t width = placement.num_pages() / height;
  // Samples of a regular deal could all land on one core, so a tensor that wraps round the grid shows its
  // first pages instead.
  const bool wraps = placement.num_shards().value_or(placement.num_pages()) > placement.cores().size();
  const std::vector<uint64_t> rows = evenly_spaced(wraps ? std::min(height, kMapRows) : height, kMapRows);
  const std::vector<uint64_t> columns =
      evenly_spaced(wraps ? std::min(width, kMapColumns) : width, kMapColumns);
  std::vector<TextTable::Column> titles{{"page"}};
  for (const uint64_t column : columns) titles.push_back({fmt::format("+{}", column)});
  TextTable table(titles);
  for (const uint64_t row : rows) {
    std::vector<std::string> cells{std::to_string(row * width)};
    for (const uint64_t column : columns)
      cells.push_back(core_label(placement.home_of(row * width + column).core));
    table.add(cells);
  }
  if (rows.size() < height || columns.size() < width) {
    table.add(
        {fmt::format("Shown: {} of {} and {} of {}, {}.", rows.size(), counted(height, "row"), columns.size(),
                     counted(width, "column"), wraps ? "from the start" : "evenly spaced")});
  }
  return "\nThe core (x,y) of each page:\n" + table.render();
}

std::string first_slots(const Placement& placement, CoreCoord core) {
  std::string text;
  for (uint64_t slot = 0; placement.pages_on(core) > 0 && slot < placement.slots_per_core(); ++slot) {
    if (text.size() >= kMapSlotCharacters) return text + "...";
    const std::optional<uint64_t> page = placement.page_at(core, slot);
    text += (page ? std::to_string(*page) : "-") + ' ';
  }
  return text;
}

std::string map_cores(const Placement& placement) {
  const std::vector<CoreCoord>& cores = placement.core_order();
  TextTable table({{"core", true}, {"pages"}, {"bytes"}, {"slots (- is padding)", true}});
  for (size_t i = 0; i < cores.size(); ++i) {
    // The ends show the fullest cores and the emptiest.
    if (cores.size() > kMapCores && i == kMapCores / 4) {
      table.add({fmt::format("... {} more; --json lists every core", grouped(cores.size() - 2 * i))});
      i = cores.size() - i;
    }
    const uint64_t pages = placement.pages_on(cores[i]);
    table.add({core_label(cores[i]), grouped(pages), grouped(pages * placement.page_bytes()),
               first_slots(placement, cores[i])});
  }
  return "\nWhat each core holds:\n" + table.render();
}

std::string map_elements(const Placement& placement, std::span<const Shape> elements) {
  TextTable table({{"element", true}, {"page"}, {"index in page"}, {"shard"}, {"core", true}, {"slot"}});
  for (const Shape& index : elements) {
    const ElementHome element = placement.locate(index);
    const PageHome& home = element.home;
    table.add({shape_text(index), std::to_string(element.page), std::to_string(element.index_in_page),
               home.shard ? std::to_string(*home.shard) : "-", core_label(home.core),
               std::to_string(home.slot)});
  }
  return "\nWhere each element is:\n" + table.render();
}

}  // namespace

std::string render_placement_map(const Placement& placement, std::span<const Shape> elements) {
  std::string text = map_summary(placement);
  if (placement.num_pages() > 0) text += map_picture(placement) + map_cores(placement);
  if (!elements.empty()) text += map_elements(placement, elements);
  return text;
}

}  // namespace opstamp
