// Places on a chip, and what the host knows about the chip itself.
#pragma once

#include <opstamp/memory_map.h>

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opstamp {

// Our tile has the first five. The Ethernet RISC appears only in tt-metal's files. The last three are no
// RISCs, but the levels of interrupt of a core in a raw dump.
enum class Risc : uint8_t { kBrisc, kNcrisc, kTrisc0, kTrisc1, kTrisc2, kErisc, kIrq1, kIrq2, kIrq3 };
inline constexpr size_t kRiscKinds = 9;
constexpr bool is_interrupt(Risc risc) { return risc >= Risc::kIrq1; }

inline constexpr std::array kRiscs{Risc::kBrisc, Risc::kNcrisc, Risc::kTrisc0, Risc::kTrisc1, Risc::kTrisc2};

constexpr size_t index_of(Risc risc) { return static_cast<size_t>(risc); }

// The name in logs and findings.
constexpr std::string_view name_of(Risc risc) {
  constexpr std::array<std::string_view, kRiscKinds> kNames{
      "BRISC", "NCRISC", "TRISC_0", "TRISC_1", "TRISC_2", "ERISC", "IRQ_1", "IRQ_2", "IRQ_3"};
  return kNames.at(index_of(risc));
}

// The name in workload files.
constexpr std::string_view key_of(Risc risc) {
  constexpr std::array<std::string_view, kRiscKinds> kKeys{"brisc", "ncrisc", "trisc0", "trisc1", "trisc2",
                                                           "erisc", "irq1",   "irq2",   "irq3"};
  return kKeys.at(index_of(risc));
}

// A tile's place in the grid. tt-metal's files call a tile a "core", and so do ours.
struct CoreCoord {
  uint16_t x = 0;
  uint16_t y = 0;
  auto operator<=>(const CoreCoord&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
};

// One RISC of one tile of one device.
struct RiscAddress {
  uint16_t device = 0;
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  auto operator<=>(const RiscAddress&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
};

inline constexpr uint32_t kMaxGridSide = 8;
inline constexpr uint32_t kMaxDevices = 32;
inline constexpr uint32_t kMaxClockMhz = 100000;
inline constexpr int32_t kMaxDriftPpm = 1000;

// A dump's harts fill the grid row by row.
constexpr CoreCoord core_of_hart(uint32_t hart) {
  return {static_cast<uint16_t>(hart % kMaxGridSide), static_cast<uint16_t>(hart / kMaxGridSide)};
}
constexpr uint32_t hart_on(CoreCoord core) { return core.y * kMaxGridSide + core.x; }

struct Chip {
  std::string arch = "opstamp";
  uint32_t grid_x = 2;
  uint32_t grid_y = 2;
  uint32_t clock_mhz = 1000;
  std::string cpu = "opstamp";  // the design of each RISC, as `run --core` names it
};

// Outside the grid, but addressed like a core: the dispatcher's tile, and a DRAM bank for each row.
inline constexpr CoreCoord kDispatchCore{OPSTAMP_DISPATCH_COLUMN, 0};
constexpr CoreCoord dram_bank(uint32_t bank) { return {OPSTAMP_DRAM_COLUMN, static_cast<uint16_t>(bank)}; }
constexpr bool is_dram(CoreCoord node) { return node.x == OPSTAMP_DRAM_COLUMN; }
// As the DMA front end takes it.
constexpr uint32_t node_of(CoreCoord core) { return core.x | uint32_t{core.y} << 8; }
constexpr CoreCoord core_of(uint32_t node) {
  return {static_cast<uint16_t>(node & 0xFF), static_cast<uint16_t>(node >> 8 & 0xFF)};
}
inline uint32_t dram_banks(const Chip& chip) { return chip.grid_y; }
inline constexpr uint32_t kDramBankBytes = 256 << 20;
inline constexpr uint32_t kTraceRegionBytes = 64 << 20;  // after that, in bank 0, for recorded commands
inline constexpr uint32_t kDramBytesPerCycle = 24;       // for each bank

// In row-major order.
inline std::vector<CoreCoord> cores_of(const Chip& chip) {
  std::vector<CoreCoord> cores;
  for (uint32_t y = 0; y < chip.grid_y; ++y) {
    for (uint32_t x = 0; x < chip.grid_x; ++x)
      cores.push_back({static_cast<uint16_t>(x), static_cast<uint16_t>(y)});
  }
  return cores;
}

// The cores, and then the dispatcher's tile.
inline std::vector<CoreCoord> tiles_of(const Chip& chip) {
  std::vector<CoreCoord> tiles = cores_of(chip);
  tiles.push_back(kDispatchCore);
  return tiles;
}

inline size_t index_of(CoreCoord tile, const Chip& chip) {
  return tile == kDispatchCore ? size_t{chip.grid_y} * chip.grid_x : size_t{tile.y} * chip.grid_x + tile.x;
}

}  // namespace opstamp
