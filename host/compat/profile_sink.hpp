// The interface through which decoding streams to released consumers.
#pragma once

#include "host/store/records.hpp"

namespace opstamp {

// A zone whose two halves are both exact.
struct Zone {
  SiteId site{};
  uint32_t depth = 0;  // 0 for a firmware zone
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = 0;
  uint64_t stall_cycles = 0;
  std::optional<uint64_t> overhead_cycles;  // stalls included; unknown if markers were lost inside

  uint64_t cycles() const { return end_cycle - begin_cycle; }
  std::optional<uint64_t> corrected_cycles() const {
    if (!overhead_cycles) return std::nullopt;
    return cycles() - std::min(cycles(), *overhead_cycles);
  }
};

// Arguments last only for the call, but for the site table, which lasts and grows through the decode.
class ProfileSink {
 public:
  virtual ~ProfileSink() = default;

  virtual void begin(const RunInfo& /*run*/, const SiteTable& /*sites*/) {}
  virtual void image(const Image& /*image*/) {}
  virtual void witnessed(const WitnessBatch& /*batch*/) {}
  // Each RISC's markers come in time order, and its zones in the order that they end.
  virtual void markers(const Origin& /*origin*/, std::span<const Marker> /*markers*/) {}
  virtual void zones(const Origin& /*origin*/, std::span<const Zone> /*zones*/) {}
  virtual void run_ended(const RiscRun& /*run*/) {}
  virtual void op(const OpRecord& /*op*/) {}
  virtual void host_op(uint64_t /*order*/, const HostOp& /*op*/) {}
  virtual void sync_point(const SyncPoint& /*point*/) {}
  virtual void signpost(uint64_t /*order*/, const Signpost& /*signpost*/) {}
  virtual void graph_event(const GraphEvent& /*event*/) {}
  virtual void end() {}
};

}  // namespace opstamp
