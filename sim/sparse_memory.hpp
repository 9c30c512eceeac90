// A whole 32-bit address space that reads as zero until it is written.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "host/base/error.hpp"

namespace opstamp::sim {

// Both calls act on the aligned word that holds `address`.
class SparseMemory {
 public:
  uint32_t load(uint32_t address) const {
    const auto& page = pages_[address / kPageBytes];
    return page ? (*page)[address % kPageBytes / 4] : 0;
  }

  // Throws Error rather than let a runaway program take all of the host's memory.
  void store(uint32_t address, uint32_t mask, uint32_t bits) {
    auto& page = pages_[address / kPageBytes];
    if (!page) {
      used_bytes_ += kPageBytes;
      if (used_bytes_ > kMaxBytes) {
        throw Error(fmt::format("the program wrote to more than {} MiB of memory, last at {:#x}",
                                kMaxBytes >> 20, address));
      }
      page = std::make_unique<Page>();
    }
    uint32_t& word = (*page)[address % kPageBytes / 4];
    word = (word & ~mask) | (bits & mask);
  }

 private:
  static constexpr uint64_t kPageBytes = 1 << 16;
  static constexpr uint64_t kMaxBytes = 256 << 20;
  using Page = std::array<uint32_t, kPageBytes / 4>;

  std::vector<std::unique_ptr<Page>> pages_{(uint64_t{1} << 32) / kPageBytes};
  uint64_t used_bytes_ = 0;
};

}  // namespace opstamp::sim
