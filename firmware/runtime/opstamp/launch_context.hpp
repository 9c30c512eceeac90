#pragma once

#include <opstamp/memory_map.h>
#include <stddef.h>
#include <stdint.h>

namespace opstamp {

// What the firmware leaves for a kernel, at OPSTAMP_LAUNCH_CONTEXT_BASE.
struct LaunchContext {
  uint32_t op_id;
  uint32_t arg_count;
  uint32_t args;  // their address
};
static_assert(OPSTAMP_LAUNCH_CONTEXT_BASE + sizeof(LaunchContext) <= OPSTAMP_PROFILER_STATE_BASE);

}  // namespace opstamp
