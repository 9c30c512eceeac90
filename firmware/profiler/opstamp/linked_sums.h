// Sum zones whose sites are linked at the addresses of their running sums. The port defines
// OPSTAMP_PORT_READ_CLOCK(reg), one instruction that loads the low clock.
#ifndef OPSTAMP_LINKED_SUMS_H
#define OPSTAMP_LINKED_SUMS_H

#include <opstamp/sites.h>

// clang-format off

#ifndef OPSTAMP_HAS_OWN_SUMS
#define OPSTAMP_START_SUM(number, name) __extension__({                                \
  struct opstamp_sum_scope opstamp_started;                                            \
  OPSTAMP_DEFINE_SITE(OPSTAMP_SUMS_SECTION, OPSTAMP_SUM_BYTES, number, name);          \
  __asm__ __inline__ __volatile__(                                                     \
      "lui %0, %%hi(" OPSTAMP_SITE(number) ")\n"                                       \
      "addi %0, %0, %%lo(" OPSTAMP_SITE(number) ")\n"                                  \
      OPSTAMP_PROBE(OPSTAMP_PROBE_SUM_START, OPSTAMP_SITE(number))                     \
      OPSTAMP_PORT_READ_CLOCK("%1")                                                    \
      : "=r"(opstamp_started.sum), "=r"(opstamp_started.start) :: "memory");           \
  opstamp_started;                                                                     \
})
#endif

#define OPSTAMP_SAMPLE_CLOCK(probe) __extension__({                                    \
  uint32_t opstamp_low;                                                                \
  __asm__ __inline__ __volatile__(                                                     \
      OPSTAMP_PROBE(probe, "0") OPSTAMP_PORT_READ_CLOCK("%0")                          \
      : "=r"(opstamp_low) :: "memory");                                                \
  opstamp_low;                                                                         \
})

// clang-format on

#ifndef OPSTAMP_HAS_OWN_SUMS
OPSTAMP_INLINE uint32_t opstamp_sum_site(const struct opstamp_sum* sum) { return (uint32_t)(uintptr_t)sum; }
#endif

#endif
