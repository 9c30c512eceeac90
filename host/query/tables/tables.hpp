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

struct Column {
  enum Type : uint8_t {
    kCount,  // fits in 63 bits
    kSmall,  // and these in 31
    kBits,   // may use all 64
    kReal,
    kText,
    kLabel,  // text with few values, which are known before the first row
  };

  Column(const char* title, Type of = kCount)
      : name(title), type(of) {}  // NOLINT(google-explicit-constructor)

  std::string_view name;
  Type type;
};

struct Table {
  std::string_view name;
  std::vector<Column> columns;
  // The store must have kept its runs.
  void (*each_row)(const Store& store, const RowHandler& handle) = nullptr;
};

std::vector<Table> all();

}  // namespace opstamp::tables
