// The layouts of Arrow's C data and stream interfaces. A null `release` marks one that is gone, or moved.
#pragma once

#include <cstdint>

namespace opstamp::arrow {

struct Schema {
  const char* format = nullptr;
  const char* name = nullptr;
  const char* metadata = nullptr;
  int64_t flags = 0;
  int64_t child_count = 0;
  Schema** children = nullptr;
  Schema* dictionary = nullptr;
  void (*release)(Schema*) = nullptr;
  void* owner = nullptr;
};

struct Array {
  int64_t length = 0;
  int64_t null_count = 0;
  int64_t offset = 0;
  int64_t buffer_count = 0;
  int64_t child_count = 0;
  const void** buffers = nullptr;
  Array** children = nullptr;
  Array* dictionary = nullptr;
  void (*release)(Array*) = nullptr;
  void* owner = nullptr;
};

// The first two return 0 or an errno.
struct Stream {
  int (*get_schema)(Stream*, Schema*) = nullptr;
  int (*get_next)(Stream*, Array*) = nullptr;
  const char* (*get_last_error)(Stream*) = nullptr;
  void (*release)(Stream*) = nullptr;
  void* owner = nullptr;
};

// Releases it, unless it has been handed on.
template <typename T>
class Owned {
 public:
  explicit Owned(T value = {}) : value_(value) {}
  Owned(Owned&& other) noexcept : value_(other.hand_on()) {}
  Owned& operator=(Owned&& other) noexcept {
    const Owned old(value_);
    value_ = other.hand_on();
    return *this;
  }
  ~Owned() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  T* get() { return &value_; }
  T hand_on() {
    const T value = value_;
    value_.release = nullptr;
    return value;
  }

 private:
  T value_;
};

}  // namespace opstamp::arrow
