// Runs one op again and again, and interrupts it an instruction later each time.
#include "board.h"

#define TRIALS 2600

static char buffer[4 << 20];
static char first_level[2 << 20];
static char second_level[8192];
static volatile uint32_t trial;

// Once, it lets a second interrupt in, and that a third, for which there is no buffer.
HANDLER on_interrupt(void) {
  static uint32_t depth;
  const uintptr_t pc = READ_CSR(mepc);
  OPSTAMP_INTERRUPT();
  OPSTAMP_ZONE("handler");
  OPSTAMP_SUM_ZONE("handler sum");
  OPSTAMP_DATA("pc", pc);
  MTIMECMP[1] = trial > TRIALS ? 2 : 1;
  MSIP = 0;
  if (trial != 500 || depth++ == 2) return;
  const uintptr_t status = READ_CSR(mstatus);
  MSIP = 1;
  WRITE_CSR(mstatus, 1 << 3);
  while (MSIP != 0) continue;
  WRITE_CSR(mstatus, status);
  WRITE_CSR(mepc, pc);
}

EXTERN_C __attribute__((noinline)) void each_marker(uint32_t value) {
  OPSTAMP_ZONE("zone");
  OPSTAMP_DATA("data", value);
  OPSTAMP_EVENT("event");
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  opstamp_start(buffer, sizeof buffer);
  opstamp_add_interrupt_buffer(first_level, sizeof first_level);
  opstamp_add_interrupt_buffer(second_level, sizeof second_level);
#ifdef DRAIN
  static char third_level[8192];
  opstamp_add_interrupt_buffer(third_level, sizeof third_level);
#endif
  enable_interrupts(on_interrupt);
  for (trial = 1; trial <= TRIALS; trial = trial + 1) {
    set_alarm(trial);
    opstamp_op_begin(trial);
    {
      // It has one pass: later ones branch on their length, which would move the instructions after them.
      OPSTAMP_SUM_ZONE("sum");
      for (uint32_t i = 0; i < 13; ++i) each_marker(i);
    }
    opstamp_op_end();
    await_alarm();
    if (trial % 7 == 0) drain_if_asked();
  }
  // One more, after a silence longer than a marker's clock.
  __asm__ volatile("wfi");
  finish();
}
