// The store's public tables, as typed rows. docs/export.md has their columns.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <variant>

#include "host/store/store.hpp"

namespace opstamp::tables {

// The first is for an unknown value.
using Cell = std::variant<std::monostate, uint64_t, double, std::string_view>;
// A row has a cell for each column. Its texts last only for the call.
using RowHandler = std::function<void(std::span<const Cell>)>;

struct Table {
  std::string_view name;
  std::vector<std::string_view> columns;
  // The store must have kept its runs.
  void (*each_row)(const Store& store, const RowHandler& handle) = nullptr;
};

std::vector<Table> all();

}  // namespace opstamp::tables
