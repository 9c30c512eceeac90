// What the parts of the page's data share. web/report/data.js gives its types.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include "host/base/json_text.hpp"

#include "host/render/html/html_page.hpp"

namespace opstamp::page {

using Json = nlohmann::json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline std::string text_of(const Json& json) { return json_text(json); }

// With the comma that follows it.
inline size_t page_bytes_of(const Json& json) { return bytes_in_page(text_of(json)) + 1; }

// Holds each value once, for others to name by its place.
class Table {
 public:
  size_t place_of(const Json& value) {
    const auto [entry, is_new] = places_.try_emplace(text_of(value), values_.size());
    if (is_new) {
      values_.push_back(value);
      bytes_ += bytes_in_page(entry->first) + 1;
    }
    return entry->second;
  }
  Json take() { return take(size()); }
  // Gives the first `count` values.
  Json take(size_t count) {
    values_.get_ref<Json::array_t&>().resize(count);
    return std::move(values_);
  }
  size_t size() const { return values_.size(); }
  size_t bytes() const { return bytes_; }

 private:
  std::map<std::string, size_t> places_;
  Json values_ = Json::array();
  size_t bytes_ = 0;
};

}  // namespace opstamp::page
