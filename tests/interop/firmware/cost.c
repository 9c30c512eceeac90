// Counts the instructions of 1,000 empty zones, and of as many empty calls.
#include "board.h"

static char buffer[32768];

static __attribute__((noinline)) void with_zone(void) { OPSTAMP_ZONE("empty"); }
static __attribute__((noinline)) void without(void) { __asm__ volatile(""); }

static __attribute__((noinline)) uint32_t count(void (*volatile function)(void)) {
  const uint32_t before = READ_CSR(minstret);
  for (uint32_t i = 0; i < 1000; ++i) function();
  return READ_CSR(minstret) - before;
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  opstamp_start(buffer, sizeof buffer);
  opstamp_op_begin(1);
  OPSTAMP_DATA("instructions", count(with_zone) - count(without));
  opstamp_op_end();
  finish();
}
