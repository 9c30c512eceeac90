// How markers are stamped, the size of each RISC's buffer, and what happens when it is full.
#pragma once

#include <opstamp/format.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opstamp {

enum class OnFull : uint8_t {
  kStall = OPSTAMP_ON_FULL_STALL,          // wait for the host, and lose nothing
  kDrop = OPSTAMP_ON_FULL_DROP,            // discard the newest page
  kOverwrite = OPSTAMP_ON_FULL_OVERWRITE,  // discard the oldest
};
inline constexpr std::array<std::string_view, 3> kOnFullNames{"stall", "drop", "overwrite"};

enum class Drain : uint8_t { kLive, kEnd };
inline constexpr std::array<std::string_view, 2> kDrainNames{"live", "end"};

enum class Stamp : uint8_t { kSoftware, kUnit };
inline constexpr std::array<std::string_view, 2> kStampNames{"software", "unit"};

// A buffer is a multiple of OPSTAMP_MIN_PAGE_BYTES in this range.
inline constexpr uint32_t kMinBufferBytes = 2 * OPSTAMP_MIN_PAGE_BYTES;
inline constexpr uint32_t kMaxBufferBytes = 256 << 10;

struct ProfilerOptions {
  uint32_t buffer_bytes = 2048;
  OnFull on_full = OnFull::kStall;
  Drain drain = Drain::kLive;
  uint32_t drain_interval_cycles = 0;  // the least time between two reads of a running launch's buffers
  Stamp stamp = Stamp::kSoftware;
};

// Larger pages turn less often, and more pages leave the host more time to read them.
constexpr uint32_t page_bytes_of(uint32_t buffer_bytes) {
  constexpr uint32_t kEnoughPages = 16;
  uint32_t bytes = OPSTAMP_MAX_PAGE_BYTES;
  while (bytes > OPSTAMP_MIN_PAGE_BYTES &&
         (buffer_bytes % bytes != 0 || buffer_bytes / bytes < kEnoughPages)) {
    bytes /= 2;
  }
  return bytes;
}

// The smallest buffer that is sure to hold one launch's records with no help from the host.
constexpr std::optional<uint32_t> buffer_that_fits(uint64_t record_bytes) {
  for (uint32_t bytes = kMinBufferBytes; bytes <= kMaxBufferBytes; bytes += OPSTAMP_MIN_PAGE_BYTES) {
    const uint32_t page_bytes = page_bytes_of(bytes);
    // Sum totals can leave more of a page unused than markers do, and may start on a new page.
    const uint64_t sure_bytes = page_bytes - sizeof(opstamp_page) - sizeof(opstamp_total);
    if ((bytes / page_bytes - 1) * sure_bytes >= record_bytes) return bytes;
  }
  return std::nullopt;
}

}  // namespace opstamp
