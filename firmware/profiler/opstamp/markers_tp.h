// For standalone.h: the markers of markers_registers.h, but with `gp` left to the firmware. Pages are
// aligned, so the cursor alone says when one is full.
#ifndef OPSTAMP_MARKERS_TP_H
#define OPSTAMP_MARKERS_TP_H

// It is taken from 12 bytes before a page's end to 20 after, which lies inside the next one's header.
#define OPSTAMP_BRANCH_IF_FULL "addi t0, tp, 12\nandi t0, t0, 512 - 32\nbeqz t0, 8f\n"
OPSTAMP_STATIC_ASSERT(OPSTAMP_DUMP_PAGE_BYTES == 512 && OPSTAMP_PAGE_SLACK_BYTES == 12);

#include <opstamp/markers_registers.h>

struct __attribute__((may_alias)) opstamp_place {
  uint32_t* next;
  uint32_t* limit;
};

OPSTAMP_INLINE uint32_t* opstamp_limit(void) { return opstamp_port_cursor()->limit; }

OPSTAMP_INLINE void opstamp_set_cursor(uint32_t* cursor, uint32_t* limit) {
  __asm__ __volatile__("mv tp, %0" ::"r"(cursor) : "memory");
  opstamp_port_cursor()->limit = limit;
}

#define OPSTAMP_START_SUM(number, name) \
  { OPSTAMP_PORT_SUM(number, name), opstamp_port_clock_low() }

#endif
