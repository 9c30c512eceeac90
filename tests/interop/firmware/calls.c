// Each way to call and to return, a known number of times. It ends by a write to tohost, or by QEMU's exit.
#include "board.h"

#define KEPT __attribute__((noinline))

volatile uint32_t tohost;
static volatile uint32_t sink;
static volatile uint32_t ten = 10;
static void* escape[5];

KEPT void leaf(uint32_t value) { sink = value; }
KEPT void tail_caller(uint32_t value) { leaf(value + 1); }

static void (*volatile pointer)(uint32_t) = tail_caller;
KEPT void pointer_caller(uint32_t value) { pointer(value); }

static inline __attribute__((always_inline)) void inlined(uint32_t value) {
  leaf(value);
  sink = value * 3;
}

KEPT uint32_t recursive(uint32_t depth) {
  if (depth == 0) return sink;
  const uint32_t below = recursive(depth - 1);
  sink = below;
  return below ^ depth;
}

KEPT uint32_t remainder_of(uint32_t value) { return value % ten + 1; }

#ifndef __clang__  // which has neither builtin for RISC-V
KEPT void jumper(void) { __builtin_longjmp(escape, 1); }
KEPT void catcher(void) {
  if (__builtin_setjmp(escape) == 0) jumper();
  leaf(5);
  sink = 0;
}
#else
void catcher(void);
#endif

KEPT void in_handler(void) { sink = 9; }
HANDLER on_trap(void) {
  in_handler();
  WRITE_CSR(mepc, READ_CSR(mepc) + 4);
}
KEPT void trapper(void) {
  __asm__ volatile("ecall" ::: "memory");
  leaf(6);
  sink = 0;
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  WRITE_CSR(mtvec, on_trap);
  for (uint32_t i = 0, passes = ten; i < passes; ++i) {
    pointer_caller(i);
    inlined(i);
    sink = recursive(ten / 2);
    sink = remainder_of(1000 + i);
    catcher();
    trapper();
  }
  tohost = 1;
  *(volatile uint32_t*)0x100000 = 0x5555;
}
