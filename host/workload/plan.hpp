// A workload with its kernels built and placed, so that running it cannot fail for its input.
#pragma once

#include <functional>

#include "host/runtime/session.hpp"
#include "host/workload/workload.hpp"

namespace opstamp {

class Plan {
 public:
  // Throws Error with the workload's file and line. `workload` must outlive the plan.
  Plan(const Workload& workload, KernelBuilder& builder, bool with_markers);

  // Stops at the first launch that does not finish.
  Outcome run(Session& session, const std::function<void()>& after_launch = {}) const;

 private:
  const Workload& workload_;
  std::vector<Program> programs_;  // one for each LaunchStep
};

}  // namespace opstamp
