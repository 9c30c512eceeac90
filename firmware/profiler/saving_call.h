// The body of a naked function that markers call through t0, and that runs C code without their knowing.
#ifndef OPSTAMP_SAVING_CALL_H
#define OPSTAMP_SAVING_CALL_H

#include <opstamp/profiler.h>

#if defined(__riscv_abi_rve) || defined(__riscv_32e)
#define CALLER_SAVED "ra, t0, a0, a1, a2, a3, a4, a5"
#else
#define CALLER_SAVED "ra, t0, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7"
#endif
#define EACH_REGISTER(registers, instruction)                       \
  ".set .Lopstamp_offset, 0\n.irp reg, " registers "\n" instruction \
  " \\reg, .Lopstamp_offset(sp)\n"                                  \
  ".set .Lopstamp_offset, .Lopstamp_offset + " OPSTAMP_STRING(__SIZEOF_POINTER__) "\n.endr\n"
#define FRAME_BYTES "16 * " OPSTAMP_STRING(__SIZEOF_POINTER__)

#if __riscv_xlen == 32
#define STORE_REGISTER "sw"
#define LOAD_REGISTER "lw"
#else
#define STORE_REGISTER "sd"
#define LOAD_REGISTER "ld"
#endif

// CALLER_SAVED has neither t1 nor t2.
#define SAVING_CALL(registers, call)                                              \
  "addi sp, sp, -" FRAME_BYTES "\n" EACH_REGISTER(registers, STORE_REGISTER) call \
      "\n" EACH_REGISTER(registers, LOAD_REGISTER) "addi sp, sp, " FRAME_BYTES "\njr t0"

#endif
