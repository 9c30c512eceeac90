#include "host/base/numbers.hpp"

#include <algorithm>
#include <string>

#include "host/base/digits.hpp"

namespace opstamp {
namespace {

bool is_grouped_by(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() % 4 == 0 || digits.starts_with('0')) return false;
  for (size_t i = 0; i < digits.size(); ++i) {
    if ((digits[i] == mark) != ((digits.size() - i) % 4 == 0)) return false;
  }
  return true;
}

// With a point for the decimal mark, and no grouping.
std::string in_plain_digits(std::string_view cell, bool decimal_comma) {
  std::string text(cell);
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    for (size_t at = 0; (at = text.find(space, at)) != std::string::npos;)
      text.replace(at, space.size(), 1, ' ');
  }
  for (const char mark : {' ', '\'', ',', '.'}) {
    const char other = mark == ',' ? '.' : ',';
    const size_t fraction = mark == ',' || mark == '.' ? text.find(other) : text.find_first_of(".,");
    const std::string_view whole = std::string_view(text).substr(0, fraction);
    const auto marks = std::ranges::count(whole, mark);
    const bool may_be_decimal =
        marks == 1 && fraction == std::string::npos && (mark == '.' || (mark == ',' && decimal_comma));
    if (marks > 0 && !may_be_decimal && is_grouped_by(whole, mark)) std::erase(text, mark);
  }
  std::ranges::replace(text, ',', '.');
  return text;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  if (cell.empty()) return std::nullopt;
  if (uint64_t count = 0; parse_digits(cell, count)) return static_cast<double>(count);
  const std::optional<double> value = exact_number<double>(cell);
  return value ? value : exact_number<double>(in_plain_digits(cell, decimal_comma));
}

std::optional<uint64_t> parse_count(std::string_view cell, bool decimal_comma) {
  if (cell.empty()) return std::nullopt;
  if (uint64_t count = 0; parse_digits(cell, count)) return count;
  if (const auto count = exact_number<uint64_t>(cell)) return count;
  const std::string text = in_plain_digits(cell, decimal_comma);
  if (const size_t exponent = text.find_first_of("eE"); exponent != std::string::npos) {
    // Exact only if every digit is written out.
    std::string digits = text.substr(0, exponent);
    const bool has_one_whole_digit = std::min(digits.find('.'), digits.size()) == 1;
    std::erase(digits, '.');
    const auto power =
        exact_number<uint64_t>(std::string_view(text).substr(exponent + (text[exponent + 1] == '+' ? 2 : 1)));
    if (!has_one_whole_digit || !power || digits.size() <= *power ||
        digits.find_first_not_of('0', *power + 1) != std::string::npos)
      return std::nullopt;
    return exact_number<uint64_t>(std::string_view(digits).substr(0, *power + 1));
  }
  const size_t point = std::min(text.find('.'), text.size());
  // "12.000" is twelve thousand to some.
  if (text.find_first_not_of('0', point + 1) != std::string::npos || text.size() - point == 4)
    return std::nullopt;
  return exact_number<uint64_t>(std::string_view(text).substr(0, point));
}

bool is_ambiguous_number(std::string_view cell, bool decimal_comma) {
  const size_t mark = cell.find_first_of(".,");
  return decimal_comma && mark != std::string_view::npos && mark + 4 == cell.size() &&
         leading_digits(cell.substr(mark + 1)).size() == 3 && is_grouped_by(cell, cell[mark]);
}

}  // namespace opstamp
