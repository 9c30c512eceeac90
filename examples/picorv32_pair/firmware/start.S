// The testbench has zeroed .bss.
  .section .text.start, "ax"
  .globl _start
_start:
  la sp, stack_top
  j main
