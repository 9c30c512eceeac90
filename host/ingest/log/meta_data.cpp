#include "host/ingest/log/meta_data.hpp"

#include <algorithm>

#include "host/base/numbers.hpp"

namespace opstamp {

// Whichever quotes a spreadsheet has added or taken, no key or value has any of its own.
MetaData::MetaData(std::span<const std::string_view> cells) {
  for (const std::string_view cell : cells) text_.append(";").append(cell);
  std::erase(text_, '"');
  is_whole_ = text_.find('}') != std::string::npos;
  std::ranges::replace_if(
      text_, [](char c) { return c == ',' || c == '{' || c == '}'; }, ';');
  text_ += ';';
}

std::optional<std::string_view> MetaData::text(std::string_view key) const {
  const std::string_view all = text_;
  for (size_t at = 0; (at = all.find(key, at + 1)) != std::string_view::npos;) {
    if (all[all.find_last_not_of(' ', at - 1)] != ';' || all[at + key.size()] != ':') continue;
    const size_t first = all.find_first_not_of(' ', at + key.size() + 1);
    return all.substr(first, all.find(';', first) - first);
  }
  return std::nullopt;
}

std::optional<uint32_t> MetaData::count(std::string_view key) const {
  return is_whole_ ? exact_number<uint32_t>(text(key).value_or("")) : std::nullopt;
}

}  // namespace opstamp
