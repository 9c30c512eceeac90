// Code whose calls and returns do not pair in the usual way.
#include "board.h"

static volatile int32_t sink;
static volatile int32_t three = 3;

// Longer than any block of QEMU's.
__attribute__((naked)) void long_block(void) { __asm__(".rept 700\nnop\n.endr\nret"); }

void in_handler(void) { WRITE_CSR(mepc, READ_CSR(mepc) + 4); }
__attribute__((naked)) void after_trap(void) { __asm__("mret"); }
void on_trap(void);
__asm__(".text\n.align 2\non_trap: la ra, after_trap\nla a5, in_handler\njr a5");

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  WRITE_CSR(mtvec, on_trap);
  for (int32_t i = 0, passes = three; i < passes; ++i) {
    long_block();
    __asm__ volatile("ecall" ::: "memory", "ra", "a4", "a5");
    sink = (-1000 - i) / three;
  }
  *(volatile uint32_t*)0x100000 = 0x5555;
}
