#include "host/compat/ops/call_flow.hpp"

namespace opstamp::page {

const std::vector<FlowOp>& CallFlow::ops() const {
  if (ops_.size() == calls_.size()) return ops_;
  ops_.clear();
  for (size_t index = 0; index < calls_.size(); ++index) {
    const OpCall& call = calls_[index];
    ops_.push_back({call.op_id,
                    call.name,
                    {call.callers.begin(), call.callers.end()},
                    {call.arguments.begin(), call.arguments.end()},
                    call.inputs,
                    call.readers});
  }
  return ops_;
}

}  // namespace opstamp::page
