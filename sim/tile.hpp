// One tile of the model. Each keeps its own place in time and shares nothing with the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/record/runtime/device.hpp"

namespace opstamp::sim {

inline constexpr uint64_t kForever = UINT64_MAX;

struct TileOptions {
  CoreCoord core;
  uint64_t seed = 1;  // of the stale contents of its memories
  uint64_t start_cycle = 0;
  std::filesystem::path waves;
  bool skip_sleep = true;  // false evaluates every cycle: slower, with the same results
  std::string cpu = Chip().cpu;
  bool has_stamp_unit = false;  // without this, it may have none
};

// What a RISC's DMA front end held when it was given a command.
struct Transfer {
  uint64_t cycle = 0;
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  uint32_t pc = 0;
  uint32_t command = 0;
  uint32_t local = 0;
  uint32_t remote = 0;
  uint32_t size = 0;
};

class Tile {
 public:
  virtual ~Tile() = default;

  // The first cycle that has not run yet. The other calls act at its beginning.
  virtual uint64_t cycle() const = 0;
  virtual void run_until(uint64_t cycle) = 0;

  // For how many cycles nothing will happen, unless it comes from outside. It may be kForever.
  virtual uint64_t idle_cycles() const = 0;

  // The first cycle after the last one that was evaluated.
  virtual uint64_t asleep_from() const = 0;

  // Whoever writes to L1 must call signal_write().
  virtual std::span<std::byte> l1() = 0;
  virtual void signal_write() = 0;

  // Does nothing to a tile that has been started before.
  virtual void start() = 0;
  virtual void shift_clock(int64_t cycles) = 0;
  virtual void observe(RetireObserver* observer) = 0;
  virtual bool trapped() const = 0;

  virtual bool has_transfers() const = 0;
  // Appends those started since the last call.
  virtual void take_transfers(std::vector<Transfer>& out) = 0;
  virtual void complete_transfer(Risc risc, bool is_read) = 0;

  // The tile has halted once every RISC has stopped and its stores are in L1.
  virtual void request_halt() = 0;
  virtual bool has_halted() const = 0;
  // Empty if the tile was never started.
  virtual std::vector<HaltedRisc> halted_riscs() = 0;
};

std::unique_ptr<Tile> make_tile(const TileOptions& options);

}  // namespace opstamp::sim
