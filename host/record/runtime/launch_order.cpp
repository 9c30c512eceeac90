#include "host/record/runtime/launch_order.hpp"

namespace opstamp {

void inject_into(LaunchMessage& message, const LaunchOrder& order, uint16_t device) {
  if (order.faults.contains(Fault::kStaleId)) message.op_id = order.previous_op_id;
  if (order.faults.contains(Fault::kWrongRiscId) && device == 0) {
    message.flags |= kLaunchMisleadNcrisc;
    message.misled_tile = node_of(order.launch.cores.front());
  }
}

LaunchMessage message_for(const LaunchOrder& order, const L1Layout::Placement& placement) {
  const Launch& launch = order.launch;
  LaunchMessage message{.op_id = launch.op_id,
                        .trace_id = launch.trace_id,
                        .replay = launch.replay,
                        .resources = placement.resources};
  for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
    if (launch.images[risc] == 0) continue;
    message.enables |= 1U << risc;
    message.kernels[risc] = {placement.kernels[risc], launch.images[risc]};
  }
  return message;
}

}  // namespace opstamp
