#include "host/query/ops/op_filter.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/base/words.hpp"

namespace opstamp {
namespace {

bool is_id_of(std::string_view pattern, uint64_t op_id) {
  const size_t dash = pattern.find('-');
  const auto first = exact_number<uint64_t>(pattern.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : exact_number<uint64_t>(pattern.substr(dash + 1));
  return first && last && *first <= op_id && op_id <= *last;
}

}  // namespace

bool OpFilter::passes(const std::string& name, std::optional<uint64_t> op_id) {
  if (patterns_.empty()) return true;
  if (!has_match_) {
    names_.insert(name);
    least_id_ = std::min(least_id_, op_id.value_or(UINT64_MAX));
    most_id_ = std::max(most_id_, op_id.value_or(0));
  }
  const bool is_match = std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    return pattern == name || (op_id && is_id_of(pattern, *op_id)) ||
           (pattern.find('*') != std::string::npos && ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0);
  });
  has_match_ = has_match_ || is_match;
  return is_match;
}

std::string OpFilter::complaint() const {
  if (patterns_.empty() || has_match_) return "";
  const auto quoted = [](const std::string& name) { return fmt::format("\"{}\"", printable(name)); };
  return fmt::format(
      "no op matches {}; the profile has {}, with {}", some_of(patterns_, quoted), some_of(names_, quoted),
      least_id_ <= most_id_ ? fmt::format("ids from {} to {}", least_id_, most_id_) : "no ids");
}

}  // namespace opstamp
