#include <fmt/format.h>

#include <algorithm>

#include "host/base/numbers.hpp"
#include "host/base/tensor/request.hpp"
#include "host/base/tensor/spec_fields.hpp"

namespace opstamp {
namespace {

std::string_view without_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

template <typename Number>
Number flag_number(std::string_view flag, std::string_view text) {
  if (const std::optional<Number> number = exact_number<Number>(text)) return *number;
  const std::string_view digits = text.substr(std::is_signed_v<Number> && text.starts_with('-') ? 1 : 0);
  if (!digits.empty() && leading_digits(digits) == digits)
    refuse_field(flag, quoted_excerpt(text) + " does not fit in 64 bits", "too_large");
  refuse_field(flag, fmt::format("{} is not a whole number{}", quoted_excerpt(text),
                                 std::is_signed_v<Number> ? "" : " of 0 or more"));
}

// Takes 2x3, 2,3, [2, 3] and (2, 3), and Python's (2,).
template <typename Number = uint64_t>
std::vector<Number> flag_numbers(std::string_view flag, std::string_view text) {
  text = without_spaces(text);
  if (text.ends_with(']') ? text.starts_with('[') : text.ends_with(')') && text.starts_with('(')) {
    text = without_spaces(text.substr(1, text.size() - 2));
    if (text.empty()) return {};
    if (text.ends_with(',')) text.remove_suffix(1);
  }
  const bool has_commas = text.find(',') != std::string_view::npos;
  if (has_commas && text.find_first_of("xX") != std::string_view::npos) {
    // The comma in 1,024x64 is no separator.
    refuse_field(flag, quoted_excerpt(text) + " mixes x and commas; write it as 1024x64 or 1024,64");
  }
  std::vector<Number> numbers;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of("xX,", start), text.size());
    const std::string_view entry = without_spaces(text.substr(start, end - start));
    if (entry.empty()) refuse_field(flag, quoted_excerpt(text) + " lacks a number");
    numbers.push_back(flag_number<Number>(flag, entry));
    start = end + 1;
  }
  return numbers;
}

CoreRange grid_from_origin(std::string_view text) {
  const Shape sides = flag_numbers("--grid", text);
  if (sides.size() != 2 || sides[0] == 0 || sides[1] == 0) {
    refuse_field("--grid", quoted_excerpt(text) + " is not a width and a height in cores, such as 3x2",
                 "bad_grid");
  }
  return to_core_range("--grid", {0, 0, sides[0] - 1, sides[1] - 1});
}

}  // namespace

PlacementRequest parse_placement_flags(const PlacementFlags& flags) {
  if (!flags.shape) refuse_field("--shape", "give a shape, such as --shape 96x96, or a file with --spec");
  PlacementRequest request;
  TensorSpec& spec = request.spec;
  const auto choose = [&](std::string_view key, std::string_view flag,
                          const std::optional<std::string>& word) {
    if (word) set_choice(spec, key, flag, *word);
  };
  if (flags.tile) set_tile(spec, "--tile", flag_numbers("--tile", *flags.tile));
  choose("dtype", "--dtype", flags.dtype);
  choose("layout", "--layout", flags.layout);
  choose("scheme", "--scheme", flags.scheme);
  choose("orientation", "--orientation", flags.orientation);
  choose("shard_align", "--shard-align", flags.shard_align);
  choose("distribution", "--distribution", flags.distribution);
  if (flags.grid || !flags.rectangles.empty()) spec.grid.clear();
  if (flags.grid) spec.grid.push_back(grid_from_origin(*flags.grid));
  for (const std::string& text : flags.rectangles) {
    spec.grid.push_back(to_core_range("--rectangle", flag_numbers("--rectangle", text)));
  }
  spec.shape = flag_numbers("--shape", *flags.shape);
  if (flags.shard_shape) spec.shard_shape = flag_numbers("--shard-shape", *flags.shard_shape);
  if (flags.dims) spec.dims = flag_numbers<int64_t>("--dims", *flags.dims);
  if (flags.memory_alignment) {
    constexpr std::string_view kFlag = "--memory-alignment";
    set_memory_alignment(spec, kFlag, flag_number<uint64_t>(kFlag, *flags.memory_alignment));
  }
  for (const std::string& text : flags.elements) request.elements.push_back(flag_numbers("--element", text));
  return request;
}

}  // namespace opstamp
