#include "host/render/html/fitting.hpp"

#include <fmt/format.h>

#include "host/base/graph/arguments.hpp"

namespace opstamp::page {

std::string NameCutter::name(std::string_view text) {
  if (text.size() <= max_bytes_) return std::string(text);
  std::string start = graph::shortened(std::string(text.substr(0, max_bytes_ + 1)), max_bytes_);
  auto& numbers = numbers_[start];
  const size_t number =
      numbers.try_emplace(std::hash<std::string_view>()(text), numbers.size() + 1).first->second;
  return number == 1 ? start : fmt::format("{} ({})", start, number);
}

std::string NameCutter::path(std::string_view text) {
  const size_t slash = text.rfind('/');
  if (slash == std::string_view::npos) return name(text);
  return name(text.substr(0, slash)) + '/' + name(text.substr(slash + 1));
}

}  // namespace opstamp::page
