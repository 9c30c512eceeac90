// Zones that no scope bounds, that a longjmp leaves, or that outlast their pages, each in an op of its own.
#include "board.h"

static char buffer[32768];
static void* landing[5];

static __attribute__((noinline)) void named_by_its_function(void) {
  OPSTAMP_FUNCTION_ZONE();  // NOLINT(bugprone-sizeof-expression)
  spin(1000);
}

static __attribute__((noinline)) void open_transfer(void) { OPSTAMP_BEGIN("transfer"); }
static __attribute__((noinline)) void close_transfer(void) { OPSTAMP_END("transfer"); }

static __attribute__((noinline, unused)) void parse(void) {
  OPSTAMP_ZONE("parse");
#ifdef LONGJMP
  __builtin_longjmp(landing, 1);
#endif
}

#ifdef UNGUARDED
HANDLER on_interrupt(void) {
  static uint32_t ticks;
  named_by_its_function();
  set_alarm(++ticks % 97 + 50);
}
#endif

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  (void)landing;
  opstamp_start(buffer, sizeof buffer);
  opstamp_op_begin(1);
#if defined(LONGJMP)
  {
    OPSTAMP_ZONE("request");
    if (__builtin_setjmp(landing) == 0) parse();
    spin(1000);
  }
#elif defined(UNGUARDED)
  enable_interrupts(on_interrupt);
  set_alarm(100);
  for (uint32_t i = 0; i < 500; ++i) parse();
  WRITE_CSR(mie, 0);
#elif defined(WRAP)
  {
    OPSTAMP_ZONE("outer");
    open_transfer();
    for (uint32_t i = 0; i < 20000; ++i) parse();
    close_transfer();
    for (finish();;) __asm__ volatile("wfi");
  }
#elif defined(LONG)
  for (uint32_t i = 0; i < 12; ++i) {
    OPSTAMP_ZONE("second");
    spin(488281);  // of 1,024 ns each
    opstamp_mark_clock();
  }
#endif
  open_transfer();
  named_by_its_function();
  opstamp_pause();
  named_by_its_function();
  close_transfer();
  opstamp_resume();
  named_by_its_function();
  opstamp_op_end();
  finish();
}
