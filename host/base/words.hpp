// Lists in messages.
#pragma once

#include <fmt/core.h>

#include <string>

namespace opstamp {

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
