// Slow dispatch to one device: the host writes each tile's launch message, fences, writes go, and polls
// until the launch is done, draining markers as it waits.
#pragma once

#include <atomic>
#include <functional>
#include <set>

#include "host/runtime/drainer.hpp"
#include "host/runtime/faults.hpp"

namespace opstamp {

struct DispatchOptions {
  ProfilerOptions profiler;
  uint64_t max_cycles = 50'000'000;         // a launch that runs longer has hung
  const std::atomic<bool>* stop = nullptr;  // once set, the launch in progress is halted
  std::function<void(uint64_t cycle)> on_poll;
};

struct LaunchOrder {
  const Launch& launch;
  const Program& program;
  L1Layout::Placement placement;
  std::set<Fault> faults;
};

class Dispatcher {
 public:
  // Boots every tile. `witness` may be null. All the references must outlive the dispatcher.
  Dispatcher(Device& device, uint16_t index, const Firmware& firmware, const DispatchOptions& options,
             CaptureWriter& capture, Witness* witness);

  const MarkerCosts& costs() const { return costs_; }

  // Returns once the launch's markers are in the capture. Any outcome but kDone has halted the device.
  LaunchEnd launch(const LaunchOrder& order);

 private:
  struct Tile {
    uint32_t slot = 0;
  };

  // The part of the mailbox that the host polls. Go is read first, so done implies that the rings are final.
  struct Polled {
    std::array<uint32_t, kLaunchSlots> go;
    RingStates rings;
  };

  Tile& tile_of(CoreCoord core) { return tiles_[index_of(core, device_.chip())]; }
  void boot();
  void load(const LaunchOrder& order);
  void send(const LaunchOrder& order);
  Outcome await(const Launch& launch, LaunchEnd& end);
  std::vector<TileRings> poll(std::span<const CoreCoord> cores, bool& all_done);
  void halt(const LaunchOrder& order, LaunchEnd& end);

  Device& device_;
  uint16_t index_;
  const Firmware& firmware_;
  const DispatchOptions& options_;
  L1Layout layout_;
  Witness* witness_;
  Drainer drainer_;
  std::vector<Tile> tiles_;
  MarkerCosts costs_;
  OpId previous_op_id_ = OpId::kUntagged;
};

}  // namespace opstamp
