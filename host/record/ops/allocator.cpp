#include "host/record/ops/allocator.hpp"

#include <algorithm>

namespace opstamp {

std::optional<uint32_t> Allocator::allocate(uint64_t bytes) {
  uint32_t top = end_;
  for (auto below = bytes_by_address_.rbegin();; top = below++->first) {
    const bool is_last = below == bytes_by_address_.rend();
    if (top - (is_last ? begin_ : below->first + below->second) >= bytes) {
      return bytes_by_address_.emplace(top - bytes, bytes).first->first;
    }
    if (is_last) return std::nullopt;
  }
}

uint64_t Allocator::used_bytes() const {
  uint64_t used = 0;
  for (const auto& [address, bytes] : bytes_by_address_) used += bytes;
  return used;
}

uint64_t Allocator::largest_free_bytes() const {
  uint32_t largest = 0;
  uint32_t from = begin_;
  for (const auto& [address, bytes] : bytes_by_address_) {
    largest = std::max(largest, address - from);
    from = address + bytes;
  }
  return std::max(largest, end_ - from);
}

}  // namespace opstamp
