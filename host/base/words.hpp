// Numbers in what a user types, and lists in the messages about it.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <string>

namespace opstamp {

// Nothing unless all of the text is a number that fits.
template <typename Number>
std::optional<Number> whole_number_in(std::string_view text) {
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// "a, b, c", or for a long list the first 12 "and 5 more".
std::string some_of(const auto& values, auto describe) {
  constexpr size_t kMost = 12;
  std::string text;
  size_t listed = 0;
  for (const auto& value : values) {
    if (listed == kMost) return fmt::format("{} and {} more", text, values.size() - kMost);
    text += fmt::format("{}{}", listed++ == 0 ? "" : ", ", describe(value));
  }
  return text;
}

}  // namespace opstamp
