// A set of harts is a bit for each, and is written as "0-2 5".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opstamp {

constexpr uint64_t bit_of_hart(uint32_t hart) { return uint64_t{1} << hart; }
constexpr uint64_t first_harts(uint32_t count) { return count >= 64 ? UINT64_MAX : bit_of_hart(count) - 1; }

void each_hart_in(uint64_t harts, auto visit) {
  for (; harts != 0; harts &= harts - 1) visit(static_cast<uint32_t>(__builtin_ctzll(harts)));
}

std::string harts_text(uint64_t harts);
// "hart 2", "harts 0-2 5" or "no hart".
std::string describe_harts(uint64_t harts);
// Commas and semicolons separate as spaces do. Nothing unless it names a hart, and all are below 64.
std::optional<uint64_t> parse_harts(std::string_view text);

}  // namespace opstamp
