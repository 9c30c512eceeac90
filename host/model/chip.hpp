// Places on a chip, and what the host knows about the chip itself.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opstamp {

enum class Risc : uint8_t { kBrisc, kNcrisc, kTrisc0, kTrisc1, kTrisc2 };

inline constexpr std::array kRiscs{Risc::kBrisc, Risc::kNcrisc, Risc::kTrisc0, Risc::kTrisc1, Risc::kTrisc2};

constexpr size_t index_of(Risc risc) { return static_cast<size_t>(risc); }

// The name in logs and findings.
constexpr std::string_view name_of(Risc risc) {
  constexpr std::array<std::string_view, 5> kNames{"BRISC", "NCRISC", "TRISC_0", "TRISC_1", "TRISC_2"};
  return kNames.at(index_of(risc));
}

// The name in workload files.
constexpr std::string_view key_of(Risc risc) {
  constexpr std::array<std::string_view, 5> kKeys{"brisc", "ncrisc", "trisc0", "trisc1", "trisc2"};
  return kKeys.at(index_of(risc));
}

// A tile's place in the grid. tt-metal's files call a tile a "core", and so do ours.
struct CoreCoord {
  uint16_t x = 0;
  uint16_t y = 0;
  auto operator<=>(const CoreCoord&) const = default;
};

// One RISC of one tile of one device.
struct RiscAddress {
  uint16_t device = 0;
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  auto operator<=>(const RiscAddress&) const = default;
};

inline constexpr uint32_t kMaxGridSide = 8;
inline constexpr uint32_t kMaxDevices = 32;
inline constexpr uint32_t kMaxClockMhz = 100000;

struct Chip {
  std::string arch = "opstamp";
  uint32_t grid_x = 2;
  uint32_t grid_y = 2;
  uint32_t clock_mhz = 1000;
};

// In row-major order.
inline std::vector<CoreCoord> cores_of(const Chip& chip) {
  std::vector<CoreCoord> cores;
  for (uint16_t y = 0; y < chip.grid_y; ++y) {
    for (uint16_t x = 0; x < chip.grid_x; ++x) cores.push_back({x, y});
  }
  return cores;
}

inline size_t index_of(CoreCoord core, const Chip& chip) { return size_t{core.y} * chip.grid_x + core.x; }

}  // namespace opstamp
