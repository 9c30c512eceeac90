// How the tables' rows are made.
#pragma once

#include <array>

#include "host/query/tables/tables.hpp"

namespace opstamp::tables {

template <typename T>
Cell cell(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<uint64_t>(value);
  } else {
    return std::string_view(value);
  }
}
inline Cell cell(OpId id) { return uint64_t{value_of(id)}; }
inline Cell cell(Role role) { return kRoleNames.at(static_cast<size_t>(role)); }
template <typename T>
Cell cell(const std::optional<T>& value) {
  return value ? cell(*value) : Cell();
}

inline constexpr std::optional<uint32_t> kUnknown;

void give(const RowHandler& handle, const auto&... values) { handle(std::array{cell(values)...}); }

template <typename T>
std::optional<T> only_if(bool is_known, const T& value) {
  return is_known ? std::optional(value) : std::nullopt;
}

}  // namespace opstamp::tables
