#include "host/base/network.hpp"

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

CoreCoord Network::node_at(Router router) const {
  const auto y = static_cast<uint16_t>(router.y);
  if (router.x == 0) return {kDispatchCore.x, y};
  return router.x > static_cast<int>(chip_.grid_x) ? dram_bank(y)
                                                   : CoreCoord{static_cast<uint16_t>(router.x - 1), y};
}

uint64_t& Network::free_cycle(Router router, Resource::Part link) {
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
  const auto take = [&](Resource::Part link) {
    uint64_t& free = free_cycle(at, link);
    uses_.push_back({{node_at(at), link}, head_cycle, free - std::min(free, head_cycle), flits});
    head_cycle = std::max(head_cycle, free);
    free = head_cycle + flits;
  };
  take(Resource::kInject);
  const uint64_t leaves_cycle = head_cycle;
  for (; at.x != end.x; at.x += at.x < end.x ? 1 : -1, head_cycle += kHopCycles)
    take(at.x < end.x ? Resource::kEast : Resource::kWest);
  for (; at.y != end.y; at.y += at.y < end.y ? 1 : -1, head_cycle += kHopCycles)
    take(at.y < end.y ? Resource::kSouth : Resource::kNorth);
  take(Resource::kEject);
  return {leaves_cycle, head_cycle + flits};
}

uint64_t Network::access_dram(uint32_t bank, uint64_t bytes, uint64_t ready_cycle) {
  uint64_t& free = bank_free_cycles_[bank];
  const uint64_t busy = (bytes + kDramBytesPerCycle - 1) / kDramBytesPerCycle;
  uses_.push_back(
      {{dram_bank(bank), Resource::kBank}, ready_cycle, free - std::min(free, ready_cycle), busy});
  free = std::max(free, ready_cycle) + busy;
  return free + kDramLatencyCycles;
}

Network::Passage Network::carry(uint64_t cycle, CoreCoord issuer, CoreCoord peer, bool is_read,
                                uint64_t bytes) {
  uses_.clear();
  const CoreCoord from = is_read ? peer : issuer;
  const CoreCoord to = is_read ? issuer : peer;
  uint64_t ready = cycle + 1 + kIssueCycles + (is_read ? signal_cycles(to, from) : 0);
  if (is_dram(from)) ready = access_dram(from.y, bytes, ready);
  const Trip trip = send(from, to, bytes, ready);
  const uint64_t lands = is_dram(to) ? access_dram(to.y, bytes, trip.arrives_cycle) : trip.arrives_cycle;
  return {trip.leaves_cycle, lands, lands + (is_read ? 0 : signal_cycles(to, from))};
}

}  // namespace opstamp::sim
