// A device's tiles and DRAM banks, and the transfers between them, moved through time together.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/host_link.hpp"
#include "sim/network.hpp"
#include "sim/sim_device.hpp"
#include "sim/thread_team.hpp"
#include "sim/tile.hpp"

namespace opstamp::sim {

// A node is a tile of the grid, the dispatcher's tile or a DRAM bank.
class Fabric {
 public:
  // The link's pieces land here as time passes.
  Fabric(const SimOptions& options, HostLink& link);

  // These two throw Error if there is no such node, or the bytes do not lie in its memory.
  size_t node_of(CoreCoord core) const;
  uint32_t offset_of(CoreCoord core, uint32_t address, size_t size) const;

  // A tile is made when it is first used, so the rest of a large grid costs no memory.
  // The caller may change it, until time next passes.
  Tile& tile(CoreCoord core);
  // Those made so far, in row-major order, and then the dispatcher's. Those asleep may lag in time.
  const std::vector<Tile*>& tiles() const { return made_; }
  void observe(RetireObserver* observer);
  void request_halt();

  // Brings every node to `cycle`.
  void run_until(uint64_t cycle);
  // Reads memory as it is at `cycle`. Neither call may go back in time.
  void read(size_t node, uint32_t offset, std::span<std::byte> into, uint64_t cycle);

  bool has_transfers() const { return !events_.empty(); }
  // For each RISC that asked for a transfer that cannot be made.
  const std::vector<HaltedRisc>& faults() const { return faults_; }

 private:
  // By cycle, and then in the order that they were added.
  using Events = std::multimap<uint64_t, std::function<void(uint64_t cycle)>>;

  std::optional<size_t> find_node(CoreCoord core) const;
  std::optional<uint32_t> find_offset(CoreCoord core, uint32_t address, size_t size) const;
  void make(size_t node);
  Tile& attend(size_t node);
  std::span<std::byte> memory(size_t node, uint64_t cycle);
  void write(size_t node, uint32_t offset, std::span<const std::byte> bytes, uint64_t cycle);
  void reach(uint64_t cycle);
  void run_events(uint64_t cycle);
  void run_tiles(uint64_t cycle);
  void finish_step(uint64_t cycle);
  std::optional<Trap> check(const Transfer& transfer) const;
  void route(const Transfer& transfer);

  SimOptions options_;
  HostLink& link_;
  Network network_;
  std::vector<CoreCoord> nodes_;
  std::vector<std::unique_ptr<Tile>> tiles_;  // by node
  std::vector<Tile*> made_;
  // The nodes that steps visit, in rising order. A tile that only the outside can wake is left out.
  std::vector<size_t> attended_;
  std::vector<Tile*> busy_;                                              // in this step
  std::map<size_t, std::unique_ptr<std::byte, void (*)(void*)>> banks_;  // by node
  RetireObserver* observer_ = nullptr;
  Events events_;
  std::vector<HaltedRisc> faults_;
  // Every attended tile has run this far, and all its transfers until then are among the events.
  uint64_t routed_cycle_;
  ThreadTeam team_;
};

}  // namespace opstamp::sim
