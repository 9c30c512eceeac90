#include "sim/network.hpp"

#include <algorithm>
#include <cstdlib>

namespace opstamp::sim {

Network::Network(const Chip& chip)
    : chip_(chip),
      link_free_cycles_((chip.grid_x + 2) * chip.grid_y * kLinks),
      bank_free_cycles_(dram_banks(chip)) {}

// The dispatcher is west of the first row, and each row has a DRAM bank at its east end.
Network::Router Network::router_of(CoreCoord node) const {
  if (node == kDispatchCore) return {0, 0};
  return {static_cast<int>(is_dram(node) ? chip_.grid_x : node.x) + 1, node.y};
}

uint64_t& Network::free_cycle(Router router, Link link) {
  return link_free_cycles_[(router.y * (chip_.grid_x + 2) + router.x) * kLinks + link];
}

uint64_t Network::signal_cycles(CoreCoord from, CoreCoord to) const {
  const Router start = router_of(from);
  const Router end = router_of(to);
  return kHopCycles * (std::abs(start.x - end.x) + std::abs(start.y - end.y));
}

Network::Trip Network::send(CoreCoord from, CoreCoord to, uint64_t bytes, uint64_t ready_cycle) {
  const uint64_t flits = (bytes + kFlitBytes - 1) / kFlitBytes;
  Router at = router_of(from);
  const Router end = router_of(to);
  uint64_t head_cycle = ready_cycle;
  const auto take = [&](Link link) {
    uint64_t& free = free_cycle(at, link);
    head_cycle = std::max(head_cycle, free);
    free = head_cycle + flits;
  };
  take(kInject);
  const uint64_t leaves_cycle = head_cycle;
  for (; at.x != end.x; at.x += at.x < end.x ? 1 : -1, head_cycle += kHopCycles)
    take(at.x < end.x ? kEast : kWest);
  for (; at.y != end.y; at.y += at.y < end.y ? 1 : -1, head_cycle += kHopCycles)
    take(at.y < end.y ? kSouth : kNorth);
  take(kEject);
  return {leaves_cycle, head_cycle + flits};
}

uint64_t Network::access_dram(uint32_t bank, uint64_t bytes, uint64_t ready_cycle) {
  uint64_t& free = bank_free_cycles_[bank];
  free = std::max(free, ready_cycle) + (bytes + kDramBytesPerCycle - 1) / kDramBytesPerCycle;
  return free + kDramLatencyCycles;
}

}  // namespace opstamp::sim
