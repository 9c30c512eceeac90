// JSON text of users' names. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <nlohmann/json.hpp>

namespace opstamp {

template <typename Json>
std::string json_text(const Json& json, int indent = -1, bool is_ascii = false) {
  return json.dump(indent, ' ', is_ascii, Json::error_handler_t::replace);
}

inline std::string json_quoted(std::string_view text) { return json_text(nlohmann::json(text)); }

}  // namespace opstamp
