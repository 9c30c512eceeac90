// Counts the instructions of 4,000 passes of each kind of marker, less those of an empty call, with the
// buffer empty and then full.
#include "board.h"

#define PASSES 4000

static char buffer[131072];
static char interrupt_buffer[16384];

#define SAMPLE static __attribute__((noinline)) void
SAMPLE nothing(void) { __asm__ volatile(""); }
SAMPLE zone(void) { OPSTAMP_ZONE("empty"); }
SAMPLE op(void) { OPSTAMP_OP(2); }
SAMPLE interrupt(void) { OPSTAMP_INTERRUPT(); }
SAMPLE task_switch(void) {
  static uint32_t task;
  opstamp_task_switch(task ^= 1);
}

static struct opstamp_wide figures[6];  // the total, and the most
static struct opstamp_wide* next_figure = figures;

static __attribute__((noinline)) void count(void (*volatile sample)(void)) {
  struct opstamp_wide* figure = next_figure++;
  for (uint32_t i = 0; i < PASSES; ++i) {
    const uint32_t before = READ_CSR(minstret);
    sample();
    const uint32_t instructions = READ_CSR(minstret) - before;
    figure->low += instructions;
    if (instructions > figure->high) figure->high = instructions;
  }
}

#define REPORT(name, number)                                         \
  OPSTAMP_DATA(name " total", figures[number].low - figures[0].low); \
  OPSTAMP_DATA(name " worst", figures[number].high - figures[0].high)

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  opstamp_start(buffer, sizeof buffer);
  opstamp_add_interrupt_buffer(interrupt_buffer, sizeof interrupt_buffer);
  opstamp_op_begin(1);
  count(nothing);
  count(zone);
  for (uint32_t i = 0; i < 4 * PASSES; ++i) zone();
  count(zone);
  count(interrupt);
  count(task_switch);
  opstamp_op_end();
  count(op);
  opstamp_op_begin(3);
  REPORT("zone", 1);
  REPORT("zone, full", 2);
  REPORT("interrupt", 3);
  REPORT("switch", 4);
  REPORT("op", 5);
  opstamp_op_end();
  finish();
}
