// What the host needs from a chip. The Verilator model is one implementation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/base/steps.hpp"

namespace opstamp {

template <typename T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <typename T>
std::span<std::byte> writable_bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

struct ReadRequest {
  CoreCoord core;
  uint32_t address = 0;
  std::span<std::byte> into;
};

struct HaltedRisc {
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  uint32_t pc = 0;  // of the instruction that trapped or sleeps, or else the first not to retire
  uint32_t ra = 0;
  uint32_t tp = 0;
  std::optional<Trap> trap;
};

// One instruction of the retire trace. Cycles are the harness's own count, on now_cycles()'s scale:
// they never come from the tile's clock register.
struct Retired {
  uint32_t pc = 0;
  uint32_t value = 0;  // what it wrote to its register or, for a store, to memory
  uint64_t cycle = 0;
  uint64_t clock_read_cycle = 0;  // when this RISC last sampled the wall clock's low half
  uint32_t contended_cycles = 0;  // since its last, in which it stood still while another RISC had L1's port
};

struct RoutedTransfer {
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  uint64_t cycle = 0;  // in which its command retired
  bool is_read = false;
  CoreCoord peer;
  uint32_t target_address = 0;
  uint32_t bytes = 0;
  bool is_addition = false;  // of `amount`
  uint32_t amount = 0;
  uint64_t lands_cycle = 0;
  uint64_t done_cycle = 0;
};

class RetireObserver {
 public:
  virtual ~RetireObserver() = default;
  // Each RISC's calls come in program order. Calls for different tiles may come from different
  // threads at once.
  virtual void retired(CoreCoord core, Risc risc, const Retired& instruction) = 0;
  // These two come while no tile runs. `word` is what a transfer of one word left at its target.
  virtual void routed(const RoutedTransfer& /*transfer*/, std::span<const ResourceUse> /*uses*/) {}
  virtual void landed(const RoutedTransfer& /*transfer*/, uint32_t /*word*/) {}
  // The stamp unit took a marker or a note in that cycle, whose store retires then or later; or it began to
  // keep one waiting for room. These come as retired() does.
  virtual void stamped(CoreCoord /*core*/, Risc /*risc*/, uint64_t /*cycle*/) {}
  virtual void stalled(CoreCoord /*core*/, Risc /*risc*/, uint64_t /*cycle*/) {}
};

// Addresses are L1 addresses as a RISC sees them, or offsets in a dram_bank(). A bad one throws Error.
// On a model, time passes only inside these calls.
//
// The firmware fences as RISC-V's weak ordering asks, with `fence.i` before each kernel. It has no fence
// where one would slow every marker or transfer, and there the chip must give these:
//  - A RISC's accesses to the tile's registers take effect in program order, as in a strongly ordered I/O
//  region.
//  - L1 is coherent among the RISCs, transfers and the host: the firmware cleans no data cache.
//  - A write from outside is in L1 before its event is raised, and a transfer's before it counts as finished.
//  - start() has the RISCs fetch what the host has written and fenced, and halt() lands every retired store.
class Device {
 public:
  virtual ~Device() = default;

  virtual const Chip& chip() const = 0;

  // What every tile's wall clock should read now.
  virtual uint64_t now_cycles() const = 0;

  // The host's clock, which all devices share. On a model it is simulated, and stands where this device does.
  virtual uint64_t host_ns() const = 0;

  // Posted: returns at once. Until a fence, writes land in any order, in aligned 16-byte pieces.
  virtual void write(CoreCoord core, uint32_t address, std::span<const std::byte> bytes) = 0;

  // Returns when every earlier write has landed.
  virtual void fence() = 0;

  // One round trip for the whole batch. Memory is sampled in the batch's order and by rising address,
  // while the firmware runs on, so only an aligned 16-byte piece is sure to be consistent.
  virtual void read(std::span<const ReadRequest> requests) = 0;

  // Like read(), but for checks that should not show in the profile: a model lets no time pass.
  virtual void inspect(std::span<const ReadRequest> requests) { read(requests); }

  // Takes a tile's RISCs out of reset.
  virtual void start(CoreCoord core) = 0;

  virtual void wait(uint64_t cycles) = 0;

  // Whether it is certain that no RISC has run since `cycle`.
  virtual bool asleep_since(uint64_t /*cycle*/) const { return false; }

  // Lets up to `max_cycles` pass for as long as every RISC sleeps and nothing is on its way to one.
  virtual void skip_idle(uint64_t /*max_cycles*/) {}

  // Whether any RISC has stopped on a trap that it had no handler for.
  virtual bool trapped() const = 0;

  // Stops every started RISC for good, between instructions. All retired stores reach L1, which
  // stays readable. The result is in row-major order of cores, then by RISC.
  virtual std::vector<HaltedRisc> halt() = 0;

  // Sends the retire trace to `observer`, or to nobody if it is null. Returns false if there is no trace.
  virtual bool observe(RetireObserver* /*observer*/) { return false; }

  // For fault injection: adds to one tile's wall clock, and not to now_cycles(). Returns false if it cannot.
  virtual bool shift_clock(CoreCoord /*core*/, int64_t /*cycles*/) { return false; }
};

}  // namespace opstamp
