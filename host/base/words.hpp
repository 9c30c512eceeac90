// Lists in messages.
#pragma once

#include <fmt/core.h>

#include <string>

#include "host/base/text.hpp"

namespace opstamp {

// "a, b, c", or for a long list the first few "and 5 more".
std::string some_of(const auto& values, auto describe, size_t most = 12) {
  std::string text;
  size_t listed = 0;
  for (const auto& value : values) {
    if (listed == most) return fmt::format("{} and {} more", text, grouped(values.size() - most));
    text += fmt::format("{}{}", listed++ == 0 ? "" : ", ", describe(value));
  }
  return text;
}

}  // namespace opstamp
