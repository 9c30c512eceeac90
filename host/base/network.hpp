// When transfers cross the mesh and DRAM. It moves no data.
#pragma once

#include <cstdint>
#include <vector>

#include "host/base/steps.hpp"

namespace opstamp::sim {

inline constexpr uint64_t kHopCycles = 9;
inline constexpr uint64_t kFlitBytes = 32;
inline constexpr uint64_t kDramLatencyCycles = 100;
// From a command to its first flit. No transfer has any effect sooner, so tiles may run this far apart.
inline constexpr uint64_t kIssueCycles = 16;

// A packet goes along its row and then its column. It holds each link, and the ports at both ends, for
// as long as its flits take. Each of those serves packets in the order of the calls here.
class Network {
 public:
  explicit Network(const Chip& chip);

  struct Passage {
    uint64_t leaves_cycle = 0;
    uint64_t lands_cycle = 0;
    uint64_t done_cycle = 0;  // when its issuer learns that
  };

  struct Trip {
    uint64_t leaves_cycle = 0;
    uint64_t arrives_cycle = 0;  // whole
  };

  // One transfer, from its command on. Each resource on its way is in uses() until the next.
  Passage carry(uint64_t cycle, CoreCoord issuer, CoreCoord peer, bool is_read, uint64_t bytes);
  const std::vector<ResourceUse>& uses() const { return uses_; }

  Trip send(CoreCoord from, CoreCoord to, uint64_t bytes, uint64_t ready_cycle);
  // For requests and acknowledgements, which have wires of their own.
  uint64_t signal_cycles(CoreCoord from, CoreCoord to) const;
  // Returns when the access ends.
  uint64_t access_dram(uint32_t bank, uint64_t bytes, uint64_t ready_cycle);

 private:
  static constexpr size_t kLinks = Resource::kBank;

  struct Router {
    int x = 0;
    int y = 0;
  };

  Router router_of(CoreCoord node) const;
  CoreCoord node_at(Router router) const;
  uint64_t& free_cycle(Router router, Resource::Part link);

  Chip chip_;
  std::vector<uint64_t> link_free_cycles_;
  std::vector<uint64_t> bank_free_cycles_;
  std::vector<ResourceUse> uses_;
};

}  // namespace opstamp::sim
