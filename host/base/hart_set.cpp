#include "host/base/hart_set.hpp"

#include <bit>

#include "host/base/chip.hpp"
#include "host/base/numbers.hpp"

namespace opstamp {

std::string harts_text(uint64_t harts) {
  std::string text;
  while (harts != 0) {
    const int first = std::countr_zero(harts);
    const int end = first + std::countr_one(harts >> first);
    text += (text.empty() ? "" : " ") + std::to_string(first);
    if (end > first + 1) text += '-' + std::to_string(end - 1);
    harts &= ~first_harts(end);
  }
  return text;
}

std::string describe_harts(uint64_t harts) {
  if (harts == 0) return "no hart";
  return (std::has_single_bit(harts) ? "hart " : "harts ") + harts_text(harts);
}

std::optional<uint64_t> parse_harts(std::string_view text) {
  constexpr std::string_view kSeparators = " \t,;";
  uint64_t harts = 0;
  for (size_t at = 0; (at = text.find_first_not_of(kSeparators, at)) != std::string_view::npos;) {
    const std::string_view range = text.substr(at, text.find_first_of(kSeparators, at) - at);
    const size_t dash = range.find('-');
    const std::optional<uint64_t> first = parse_count(range.substr(0, dash), false);
    const std::optional<uint64_t> last =
        dash == std::string_view::npos ? first : parse_count(range.substr(dash + 1), false);
    if (!first || !last || *first > *last || *last >= kMaxHarts) return std::nullopt;
    harts |= first_harts(*last + 1) & ~first_harts(*first);
    at += range.size();
  }
  return harts == 0 ? std::nullopt : std::optional(harts);
}

}  // namespace opstamp
