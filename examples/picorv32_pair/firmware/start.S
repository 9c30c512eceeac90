// The testbench has zeroed .bss.
  .section .text.start, "ax"
  .globl _start
_start:
  la sp, stack_top
  .option push
  .option norelax
  la gp, __global_pointer$
  .option pop
  j main
