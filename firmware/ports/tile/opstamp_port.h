// The profiler's port to our tile. Included by <opstamp/profiler.h>.
#ifndef OPSTAMP_PORT_H
#define OPSTAMP_PORT_H

#include <opstamp/memory_map.h>

#define OPSTAMP_REGISTER(name) (*(volatile uint32_t*)OPSTAMP_REG_##name)

#define OPSTAMP_PORT_READ_CLOCK(reg) \
  "lw " reg ", (" OPSTAMP_STRING(OPSTAMP_REG_CLOCK_LOW) " - 0x100000000)(zero)\n"

OPSTAMP_INLINE void opstamp_port_fence(void) { __asm__ __volatile__("fence" ::: "memory"); }

// The host defines this for `--stamp unit`.
#ifdef OPSTAMP_STAMP_UNIT
#define OPSTAMP_PORT_UNIT_ADDRESS OPSTAMP_STAMP_BASE
#define OPSTAMP_PORT_UNIT_IN_GP
#define OPSTAMP_UNIT_FENCE opstamp_port_fence
#include <opstamp/linked_sums.h>
#include <opstamp/markers_unit.h>
#else
#include <opstamp/markers_registers.h>
#endif

OPSTAMP_INLINE struct opstamp_stream* opstamp_port_stream(void) {
  return (struct opstamp_stream*)OPSTAMP_PROFILER_STATE_BASE;
}

OPSTAMP_INLINE uint32_t opstamp_port_clock_low(void) { return OPSTAMP_REGISTER(CLOCK_LOW); }
OPSTAMP_INLINE uint32_t opstamp_port_clock_high(void) { return OPSTAMP_REGISTER(CLOCK_HIGH); }

// To wait: prepare, test the condition, then wait. What happens after the first ends the last at once.
// Without the fence the test could read first, and the clear then erase the event of a later change.
OPSTAMP_INLINE void opstamp_port_prepare_wait(void) {
  OPSTAMP_REGISTER(EVENT_CLEAR) = 0;
  opstamp_port_fence();
}
OPSTAMP_INLINE void opstamp_port_wait(void) { __asm__ __volatile__("wfi" ::: "memory"); }

#endif
