// Builds Arrow's arrays and schemas. Whoever is handed one uses its buffers in place.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "host/query/tables/tables.hpp"
#include "host/render/arrow/c_interface.hpp"

namespace opstamp::arrow {

using Buffer = std::shared_ptr<const void>;

template <typename List>
Buffer buffer_of(List values) {
  const auto owner = std::make_shared<List>(std::move(values));
  return {owner, owner->data()};
}

// The buffers of one array, which any number of arrays may share. The first is of validity, and may be null.
struct Parts {
  size_t length = 0;
  size_t nulls = 0;
  std::vector<Buffer> buffers;
  std::shared_ptr<const Parts> dictionary;
};

Owned<Array> batch_of(const std::vector<Parts>& columns);
Owned<Schema> schema_of(const tables::Table& table);

// Which rows are null. It takes no room until one is.
class Validity {
 public:
  void clear(size_t row) {
    bits_.resize(row / 8 + 1, UINT8_MAX);
    bits_.back() &= ~(1U << row % 8);
    ++nulls_;
  }
  Parts finish(size_t rows);

 private:
  std::vector<uint8_t> bits_;
  size_t nulls_ = 0;
};

template <typename T>
class Numbers {
 public:
  void add(T value) { values_.push_back(value); }
  void add_null() {
    validity_.clear(values_.size());
    values_.push_back(0);
  }
  void reserve(size_t rows) { values_.reserve(rows); }
  // It is then empty.
  Parts finish() {
    Parts parts = validity_.finish(values_.size());
    values_.shrink_to_fit();
    parts.buffers.push_back(buffer_of(std::exchange(values_, {})));
    return parts;
  }

 private:
  std::vector<T> values_;
  Validity validity_;
};

// Bytes that are not UTF-8 become escapes, as on a terminal.
class Texts {
 public:
  void add(std::string_view text);
  void add_null();
  size_t bytes() const { return bytes_.size(); }
  Parts finish();

 private:
  std::vector<int32_t> ends_{0};
  std::string bytes_;
  Validity validity_;
};

}  // namespace opstamp::arrow
