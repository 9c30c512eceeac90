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
constexpr bool is_interrupt(Risc risc) { return risc >= Risc::kIrq1 && risc <= Risc::kIrq3; }

// A hart's task 0 is its kBrisc, and its other tasks follow the named values.
inline constexpr size_t kMaxTasks = 64;
inline constexpr size_t kTrackKinds = kRiscKinds + kMaxTasks - 1;

// Any other processor that a log names follows the tasks. RunInfo::risc_names has its name.
inline constexpr size_t kMaxForeignRiscs = 180;
inline constexpr Risc kFirstForeignRisc{kTrackKinds};
inline constexpr size_t kRiscValues = kTrackKinds + kMaxForeignRiscs;
constexpr bool is_foreign(Risc risc) { return risc >= kFirstForeignRisc; }

constexpr bool is_task(Risc risc) { return risc > Risc::kIrq3 && !is_foreign(risc); }
constexpr Risc risc_of_task(uint32_t task) {
  return static_cast<Risc>(task == 0 ? 0 : kRiscKinds - 1 + task);
}
constexpr uint32_t task_of(Risc risc) {
  return is_task(risc) ? static_cast<uint32_t>(risc) - (kRiscKinds - 1) : 0;
}

inline constexpr auto kTaskNames = [] {
  std::array<std::array<char, 8>, kMaxTasks> names{};
  for (size_t task = 0; task < names.size(); ++task) {
    names[task] = {'T', 'A', 'S', 'K', '_', static_cast<char>('0' + task / 10)};
    names[task][task < 10 ? 5 : 6] = static_cast<char>('0' + task % 10);
  }
  return names;
}();

inline constexpr std::array kRiscs{Risc::kBrisc, Risc::kNcrisc, Risc::kTrisc0, Risc::kTrisc1, Risc::kTrisc2};

constexpr size_t index_of(Risc risc) { return static_cast<size_t>(risc); }

// The name in logs and findings.
constexpr std::string_view name_of(Risc risc) {
  constexpr std::array<std::string_view, kRiscKinds> kNames{
      "BRISC", "NCRISC", "TRISC_0", "TRISC_1", "TRISC_2", "ERISC", "IRQ_1", "IRQ_2", "IRQ_3"};
  if (is_foreign(risc)) return "RISC";
  if (!is_task(risc)) return kNames.at(index_of(risc));
  return {kTaskNames.at(task_of(risc)).data(), task_of(risc) < 10 ? 6U : 7U};
}

// The name in workload files.
constexpr std::string_view key_of(Risc risc) {
  constexpr std::array<std::string_view, kRiscKinds> kKeys{"brisc", "ncrisc", "trisc0", "trisc1", "trisc2",
                                                           "erisc", "irq1",   "irq2",   "irq3"};
  return risc > Risc::kIrq3 ? name_of(risc) : kKeys.at(index_of(risc));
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

inline constexpr uint32_t kMaxHarts = kMaxGridSide * kMaxGridSide;

// Each level of interrupt, and each task but the first, is a RISC of its own.
constexpr RiscAddress track_of_hart(uint32_t hart, uint32_t level = 0, uint32_t task = 0) {
  return {0, core_of_hart(hart),
          level == 0 ? risc_of_task(task) : static_cast<Risc>(index_of(Risc::kIrq1) + level - 1)};
}

struct Chip {
  std::string arch = "opstamp";
  uint32_t grid_x = 2;
  uint32_t grid_y = 2;
  uint32_t clock_mhz = 1000;
  std::string cpu = "opstamp";  // the design of each RISC, as `run --core` names it
  uint64_t clock_hz = 0;  // if not 0, the exact rate, to which `clock_mhz` is only the nearest of 1 or more
  bool has_clock = true;  // a simulator's log has none, and a cycle is then shown as a ns
};

inline uint64_t hz_of(const Chip& chip) {
  return chip.clock_hz != 0 ? chip.clock_hz : chip.clock_mhz * uint64_t{1'000'000};
}
inline double mhz_of(const Chip& chip) { return static_cast<double>(hz_of(chip)) / 1e6; }
inline void set_clock(Chip& chip, uint64_t hz) {
  chip.clock_mhz = hz < 1'000'000 ? 1 : (hz + 500'000) / 1'000'000;
  chip.clock_hz = hz % 1'000'000 == 0 ? 0 : hz;
}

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
