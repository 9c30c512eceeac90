// All that a kernel needs. The kernel defines kernel_main(); docs/kernels.md has the rest.
#pragma once

#include <opstamp/profiler.h>
#include <opstamp/launch_context.hpp>

void kernel_main();

namespace opstamp {
namespace detail {

// For words that cannot change during a launch. The compiler may hoist this out of a loop, past
// markers, which it may not do with a plain load. So markers do not add loads to the loop.
inline uint32_t load_constant(uint32_t address) {
  uint32_t value;
  asm("lw %0, 0(%1)" : "=r"(value) : "r"(address));
  return value;
}

inline uint32_t load_context(size_t offset) { return load_constant(OPSTAMP_LAUNCH_CONTEXT_BASE + offset); }

}  // namespace detail

inline uint32_t arg_count() { return detail::load_context(offsetof(LaunchContext, arg_count)); }

// Traps if the launch has no such argument.
__attribute__((always_inline, artificial)) inline uint32_t arg(uint32_t index) {
  if (index >= arg_count()) {
    asm volatile("ecall");
    __builtin_unreachable();
  }
  return detail::load_constant(detail::load_context(offsetof(LaunchContext, args)) + index * 4);
}

inline uint32_t op_id() { return detail::load_context(offsetof(LaunchContext, op_id)); }

// 0 is BRISC, 1 NCRISC, and 2 to 4 the TRISCs.
inline uint32_t risc_index() { return OPSTAMP_REGISTER(RISC_INDEX); }
inline uint32_t core_x() { return OPSTAMP_REGISTER(CORE_XY) & 0xFF; }
inline uint32_t core_y() { return OPSTAMP_REGISTER(CORE_XY) >> 8; }

// The low half of the tile's wall clock.
inline uint32_t clock() { return opstamp_port_clock_low(); }

// Sleeps for at least this long. A sleeping tile takes no time to simulate.
inline void sleep(uint64_t cycles) {
  constexpr uint32_t kStepCycles = 1U << 30;
  const bool is_long = OPSTAMP_PROFILE && cycles >= kStepCycles / 256;
  if (is_long) opstamp_mark_clock();
  while (cycles > 0) {
    const uint32_t step = cycles < kStepCycles ? static_cast<uint32_t>(cycles) : kStepCycles;
    OPSTAMP_REGISTER(TIMER) = step;
    while (opstamp_port_prepare_wait(), OPSTAMP_REGISTER(TIMER) != 0) opstamp_port_wait();
    cycles -= step;
  }
  if (is_long) opstamp_mark_clock();
}

}  // namespace opstamp
