// Fills arg(0) blocks of L1 and takes the CRC-32 of each.
#include <opstamp/kernel.hpp>

namespace {

constexpr uint32_t kBlockWords = 16;
uint32_t block[kBlockWords];

void fill(uint32_t seed) {
  OPSTAMP_ZONE("fill");
  for (uint32_t& word : block) word = seed = seed * 1664525 + 1013904223;
}

uint32_t crc32() {
  OPSTAMP_ZONE("crc32");
  uint32_t crc = ~0U;
  for (const uint32_t word : block) {
    crc ^= word;
    for (int bit = 0; bit < 32; ++bit) crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
  }
  return ~crc;
}

}  // namespace

void kernel_main() {
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_ZONE("block");
    fill(i);
    // Not inside the marker, whose arguments vanish when markers are compiled out.
    volatile const uint32_t crc = crc32();
    OPSTAMP_DATA("crc", crc);
  }
}
