// The usual case of parse_count(), for inner loops.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace opstamp {

// False unless the cell is 1 to 19 digits, which cannot overflow.
[[gnu::always_inline]] inline bool parse_digits(std::string_view cell, uint64_t& count) {
  if (cell.size() == 1) {
    count = static_cast<unsigned char>(cell[0]) - unsigned{'0'};
    return count <= 9;
  }
  if (cell.empty() || cell.size() > 19) return false;
  uint64_t value = 0;
  for (; std::endian::native == std::endian::little && cell.size() >= 8; cell.remove_prefix(8)) {
    constexpr uint64_t kEach = 0x0101010101010101;
    uint64_t word = 0;
    std::memcpy(&word, cell.data(), sizeof(word));
    word ^= '0' * kEach;
    if (((word | (word + 6 * kEach)) & 0xF0 * kEach) != 0) return false;
    // Neighbours join into pairs, fours and eights.
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    value = value * 100'000'000 + ((word * 10'000 + (word >> 32)) & 0xFFFFFFFF);
  }
  for (const char letter : cell) {
    const unsigned digit = static_cast<unsigned char>(letter) - unsigned{'0'};
    if (digit > 9) return false;
    value = value * 10 + digit;
  }
  count = value;
  return true;
}

}  // namespace opstamp
