#include "host/record/runtime/slow_sender.hpp"

#include "host/record/runtime/resources.hpp"

namespace opstamp {

void SlowSender::load(const LaunchOrder& order, const L1Layout::Placement& placement) {
  for (const CoreCoord& core : order.launch.cores) {
    for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
      if (const auto& kernel = order.program->kernels[risc])
        device_.write(core, placement.kernels[risc], kernel->bytes);
    }
    const std::vector<uint32_t> resources = resources_for(*order.program, core, placement.circular_buffers);
    device_.write(core, placement.resources, std::as_bytes(std::span(resources)));
  }
}

void SlowSender::start(const LaunchOrder& order, const LaunchMessage& message) {
  // Longer than any write takes to land.
  constexpr uint64_t kLandingCycles = 2000;
  const auto write_go = [&](CoreCoord core) {
    device_.write(core, OPSTAMP_MAILBOX_ADDRESS(go) + sent_to(core)++ % kLaunchSlots * sizeof(uint32_t),
                  bytes_of(order.launch.serial));
  };
  const bool omits_fence = order.faults.contains(Fault::kNoFence);
  if (omits_fence) device_.fence();
  for (const CoreCoord& core : order.launch.cores) {
    device_.write(core, OPSTAMP_MAILBOX_ADDRESS(launches) + sent_to(core) % kLaunchSlots * sizeof message,
                  bytes_of(message));
    if (!omits_fence) continue;
    write_go(core);
    device_.wait(kLandingCycles);
  }
  if (omits_fence) return;
  device_.fence();
  for (const CoreCoord& core : order.launch.cores) write_go(core);
  device_.wait(1);
}

bool SlowSender::await(CoreCoord core) {
  for (uint32_t done = 0; pump_();) {
    device_.read({{{core, OPSTAMP_MAILBOX_ADDRESS(progress.done), writable_bytes_of(done)}}});
    if (done == sent_to(core)) return true;
  }
  return false;
}

void SlowSender::send(const LaunchOrder& order, const std::vector<const LaunchOrder*>& /*earlier*/) {
  const L1Layout::Placement placement = layout_.place(*order.program, std::nullopt);
  LaunchMessage message = message_for(order, placement);
  inject_into(message, order, index_);
  for (uint32_t sent = 0; sent < order.sends(); ++sent) {
    for (const CoreCoord& core : order.launch.cores) {
      if (sent > 0 && !await(core)) return;
    }
    load(order, placement);
    start(order, message);
  }
}

}  // namespace opstamp
