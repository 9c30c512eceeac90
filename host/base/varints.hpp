// Numbers that a capture's records hold as a string of varints.
#pragma once

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <string_view>

#include "host/base/error.hpp"

namespace opstamp {

inline void put_varint(std::string& bytes, uint64_t number) {
  protozero::add_varint_to_buffer(&bytes, number);
}

// Each call throws Error if the bytes do not hold what it asks for.
class Varints {
 public:
  explicit Varints(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool is_empty() const { return next_ == end_; }
  uint64_t take(uint64_t most = UINT64_MAX) {
    uint64_t number = 0;
    try {
      number = protozero::decode_varint(&next_, end_);
    } catch (const protozero::exception& error) {
      throw Error(error.what());
    }
    if (number > most) throw Error("a number is out of range");
    return number;
  }
  // Of entries that take two bytes or more.
  size_t take_count() { return take((end_ - next_) / 2); }

 private:
  const char* next_;
  const char* end_;
};

}  // namespace opstamp
