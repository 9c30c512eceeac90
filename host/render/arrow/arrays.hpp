// Builds Arrow's arrays and schemas. Whoever is handed one uses its buffers in place.
#pragma once

#include <algorithm>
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
  [[gnu::always_inline]] void add(T value) {
    if (size_ == capacity_) [[unlikely]]
      reserve(std::max<size_t>(2 * size_, 1024));
    values_[size_++] = value;
  }
  void add_null() {
    validity_.clear(size_);
    add(0);
  }
  // At least as many as it has.
  [[gnu::noinline]] void reserve(size_t rows) {
    const std::unique_ptr<T[]> old = std::exchange(values_, std::make_unique_for_overwrite<T[]>(rows));
    std::copy_n(old.get(), size_, values_.get());
    capacity_ = rows;
  }
  // It is then empty.
  Parts finish() {
    if (size_ < capacity_) reserve(size_);
    Parts parts = validity_.finish(size_);
    parts.buffers.push_back(std::shared_ptr<T[]>(std::move(values_)));
    size_ = capacity_ = 0;
    return parts;
  }

 private:
  std::unique_ptr<T[]> values_;
  size_t size_ = 0;
  size_t capacity_ = 0;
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
