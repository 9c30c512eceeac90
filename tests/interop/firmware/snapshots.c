// Copies a small, full buffer an instruction later in each op, as a dump taken there would find it.
#include "board.h"

#define TRIALS 2100
#define WORDS 1024

static uint32_t buffer[WORDS];
volatile uint32_t snapshots[TRIALS][WORDS];
static volatile uint32_t trial;

HANDLER on_interrupt(void) {
  for (uint32_t i = 0; i < WORDS; ++i) snapshots[trial][i] = ((volatile uint32_t*)buffer)[i];
  clear_alarm();
}

static void run_op(uint32_t op_id) {
  OPSTAMP_OP(op_id);
  OPSTAMP_ZONE("outer");
  for (uint32_t i = 0; i < 30; ++i) OPSTAMP_DATA("data", i);
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  enable_interrupts(on_interrupt);
  for (trial = 0; trial < TRIALS; trial = trial + 1) {
    opstamp_start(buffer, sizeof buffer);
    for (uint32_t op_id = 1; op_id < 10; ++op_id) run_op(op_id);
    set_alarm(trial + 1);
    run_op(10);
    await_alarm();
  }
  finish();
}
