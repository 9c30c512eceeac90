// Addresses in one kind of memory. A buffer has the same address on every core or bank, as in tt-metal,
// so one allocator serves them all.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace opstamp {

class Allocator {
 public:
  Allocator(uint32_t begin, uint32_t end) : begin_(begin), end_(end) {}

  // The highest place that fits, since programs fill L1 from the bottom. `bytes` must not be 0.
  std::optional<uint32_t> allocate(uint64_t bytes);
  void free(uint32_t address) { bytes_by_address_.erase(address); }

  uint32_t lowest_used() const { return bytes_by_address_.empty() ? end_ : bytes_by_address_.begin()->first; }
  uint64_t used_bytes() const;
  uint64_t largest_free_bytes() const;

 private:
  uint32_t begin_;
  uint32_t end_;
  std::map<uint32_t, uint32_t> bytes_by_address_;
};

}  // namespace opstamp
