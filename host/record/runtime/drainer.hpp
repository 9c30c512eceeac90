// Moves one device's pages, and what its witness saw, into the capture.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "host/capture/capture.hpp"
#include "host/capture/page_batcher.hpp"
#include "host/record/runtime/device.hpp"
#include "host/record/runtime/program.hpp"
#include "host/record/runtime/ring_reader.hpp"
#include "host/record/runtime/unit_reader.hpp"
#include "host/record/runtime/witness.hpp"

namespace opstamp {

using RingStates = std::array<opstamp_ring, kRiscs.size()>;

struct TileRings {
  CoreCoord core;
  RingStates rings{};
  RingReader::When when = RingReader::When::kRunning;
};

class Drainer {
 public:
  // `witness` may be null.
  Drainer(Device& device, uint16_t index, const L1Layout& layout, OnFull on_full, CaptureWriter& capture,
          Witness* witness);

  // Reads the pages that these states show, and frees their slots. Returns whether it wrote to the device.
  bool drain(std::span<const TileRings> tiles, std::span<const HaltedRisc> halted = {});
  // The same, for rings whose RISCs run. While the link is the limit it reads again at once, from the states
  // that the last read brought, which saves a fence and a poll each time.
  // It stops once a tile has finished a launch since `progress`, which is by tile index.
  bool drain_until_caught_up(std::span<const TileRings> tiles, std::span<const LaunchProgress> progress);

  // When the last drain that was behind ended, or 0.
  uint64_t caught_up_cycle() const { return caught_up_cycle_; }

  // Writes all that is gathered for these cores to the capture.
  void flush(std::span<const CoreCoord> cores);

 private:
  struct Stream {
    RiscAddress where;
    std::variant<RingReader, UnitReader> reader;
    PageBatcher batcher;
    std::optional<uint32_t> unfenced_tail;
  };

  struct Round {
    bool is_behind = false;
    bool wrote = false;
  };

  // Leaves the rings' newer states in `tiles`, and its writes unfenced. If it is behind, it also reads each
  // tile's progress into `progress`, unless that is empty.
  Round read_round(std::span<TileRings> tiles, std::span<const HaltedRisc> halted,
                   std::span<LaunchProgress> progress);
  // Returns `all.wrote`.
  bool finish(Round all);
  Stream& stream_of(CoreCoord core, Risc risc);
  bool collect(Stream& stream, const opstamp_ring& state, std::span<const HaltedRisc> halted);
  void flush(Stream& stream);

  Device& device_;
  CaptureWriter& capture_;
  Witness* witness_;
  std::vector<Stream> streams_;
  uint64_t caught_up_cycle_ = 0;
};

}  // namespace opstamp
