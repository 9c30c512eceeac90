// The chain of work, signals and transfers that ends an op: none of it could be later without delaying that.
#pragma once

#include <functional>

#include "host/query/explain/names.hpp"

namespace opstamp::explain {

struct Segment {
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = 0;
  uint32_t run = 0;  // among the op's. A transfer's is the one that issued it
  Cost cost = Cost::kCompute;
  Resource resource;  // at which a transfer is queued

  bool is_queue() const { return cost >= Cost::kDramBank && cost <= Cost::kL1Port; }
};

struct PathTotals {
  using Spot = std::pair<uint32_t, uint32_t>;  // a run and a place

  std::array<uint64_t, kCostNames.size()> costs{};
  std::map<Spot, double> work;
  std::map<uint32_t, uint64_t> contended;  // by run, of that work
  std::map<Resource, uint64_t> queued;
  std::map<Spot, uint64_t> latency;  // by the wait that it ends
  std::map<Spot, uint64_t> unknown;
  uint64_t contended_cycles = 0;
  uint64_t transfer_cycles = 0;  // with their queues
  uint64_t read_cycles = 0;
  std::map<uint32_t, Spot> full_buffers;  // by index: a wait for room in it

  uint64_t operator[](Cost cost) const { return costs.at(static_cast<size_t>(cost)); }
};

// Gives the segments from the last to the first. They cover the op's span, each cycle once.
PathTotals walk_path(const Subject& subject, const std::function<void(const Segment&)>& on_segment = {});

// From the first to the last. A long path waits in a temporary file.
void each_segment(const Subject& subject, const std::function<void(const Segment&)>& visit);

// "compute on BRISC of core (1,0)", or "queued at DRAM bank 0".
std::string describe(const Segment& segment, const Subject& subject);

// The ops that one device's run ends by, from the first. Between them lies dispatch.
struct OpChain {
  struct Link {
    size_t row = 0;
    uint64_t begin_cycle = 0;
    uint64_t end_cycle = 0;
  };

  uint16_t device = 0;
  std::vector<Link> links;

  uint64_t cycles() const { return links.back().end_cycle - links.front().begin_cycle; }
};

// One for each device that has a finished op.
std::vector<OpChain> chains_of(const Ops& ops);

}  // namespace opstamp::explain
