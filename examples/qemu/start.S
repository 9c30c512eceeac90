// Both harts start here, each with a stack of its own. QEMU has zeroed .bss.
  .section .text.start, "ax"
  .globl _start
_start:
  .option push
  .option norelax
#if !defined(__clang__) || __clang_major__ >= 17
  .option arch, +zicsr
#endif
  la gp, __global_pointer$
  csrr a0, mhartid
  csrsi mie, 8  // a software interrupt ends a wfi, and calls no handler
  .option pop
  slli t0, a0, 14
  la sp, stack_top
  sub sp, sp, t0
  call hart_main
1:
  wfi
  j 1b
