// An op that traps, or with -DWATCHDOG, hangs until a timer's handler notes where.
#include "board.h"

static char buffer[4096];

HANDLER on_trap(void) {
  opstamp_stopped_at(READ_CSR(mepc), READ_CSR(mcause), READ_CSR(mtval));
  finish();
  for (;;) __asm__ volatile("wfi");
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  opstamp_start(buffer, sizeof buffer);
  enable_interrupts(on_trap);
  OPSTAMP_OP(42);
  { OPSTAMP_SUM_ZONE("sum"); }
  OPSTAMP_ZONE("doomed");
#ifdef WATCHDOG
  set_alarm(5000);
  for (;;) __asm__ volatile("nop");  // stops here if WATCHDOG
#else
  __asm__ volatile("unimp");  // stops here if TRAP
#endif
}
