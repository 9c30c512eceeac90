// The Verilator model of a chip, as a Device. docs/model.md describes its timing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "host/base/chip.hpp"
#include "host/record/runtime/device.hpp"

namespace opstamp::sim {

struct SimOptions {
  Chip chip;
  uint64_t seed = 1;            // of stale memory and of the host link's timing
  uint64_t start_cycle = 0;     // the first value of now_cycles() and of every wall clock
  std::filesystem::path waves;  // a VCD file to write, if not empty
  CoreCoord waves_core;         // the tile that it shows
  double drift_ppm = 0;         // how much faster than chip.clock_mhz it runs, by the host's clock
  uint32_t threads = 1;         // the most that step tiles, the caller's included. It changes no result
  bool has_stamp_unit = false;  // needed for Stamp::kUnit
};

// Throws Error, saying what to do, unless this build has a core of that name for Chip::cpu.
void require_cpu(std::string_view name);

// Throws Error if the grid is empty or too large, if the core is not built, if threads is 0, or if the
// waves cannot be written.
std::unique_ptr<Device> make_device(const SimOptions& options);

}  // namespace opstamp::sim
