// The one reader of numbers in cells and flags. Each function takes all of its text, or gives nothing.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opstamp {

// As a program writes it: no grouping, no spaces, and a point before any fraction. It must fit, and be
// finite.
template <typename Number>
std::optional<Number> exact_number(std::string_view text, auto... base) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(number))
    return std::nullopt;
  return number;
}

// The digits that `text` starts with, for a number inside a longer text.
inline std::string_view leading_digits(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

// As a spreadsheet may save it. `decimal_comma` says whether "1,234" is a fraction. Grouped digits are
// understood where they cannot be one.
std::optional<double> parse_number(std::string_view cell, bool decimal_comma);

// Exact, however large. "12.0" is 12, and "1.2E+11" is nothing, since a spreadsheet has rounded it.
std::optional<uint64_t> parse_count(std::string_view cell, bool decimal_comma);

// Where commas do not separate cells, "1,350" and "1.350" are a thousand times as much to some as to others.
bool is_ambiguous_number(std::string_view cell, bool decimal_comma);

}  // namespace opstamp
