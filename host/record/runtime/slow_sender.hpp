// Slow dispatch: the host writes each tile's kernels and launch message, fences, and writes go.
#pragma once

#include "host/record/runtime/launch_order.hpp"

namespace opstamp {

// The device must be idle at each call.
class SlowSender final : public Sender {
 public:
  SlowSender(Device& device, uint16_t index, const L1Layout& layout, Pump pump)
      : device_(device),
        index_(index),
        layout_(layout),
        pump_(std::move(pump)),
        sent_(cores_of(device.chip()).size()) {}

  void send(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier) override;

 private:
  uint32_t& sent_to(CoreCoord core) { return sent_[index_of(core, device_.chip())]; }
  void load(const LaunchOrder& order, const L1Layout::Placement& placement);
  void start(const LaunchOrder& order, const LaunchMessage& message);
  bool await(CoreCoord core);

  Device& device_;
  uint16_t index_;
  L1Layout layout_;
  Pump pump_;
  std::vector<uint32_t> sent_;  // launches, for each tile
};

}  // namespace opstamp
