// For opstamp.c: how a marker calls opstamp_answer(). The writer is in a5, and the request and then the
// answer in t2. It returns through t0, and changes no other register but t1.
#include <opstamp/profiler.h>

#if defined(__riscv_abi_rve) || defined(__riscv_32e)
#define CALLER_SAVED "ra, t0, a0, a1, a2, a3, a4, a5"
#else
#define CALLER_SAVED "ra, t0, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7"
#endif
#define EACH_CALLER_SAVED(instruction)                                 \
  ".set .Lopstamp_offset, 0\n.irp reg, " CALLER_SAVED "\n" instruction \
  " \\reg, .Lopstamp_offset(sp)\n"                                     \
  ".set .Lopstamp_offset, .Lopstamp_offset + " OPSTAMP_STRING(__SIZEOF_POINTER__) "\n.endr\n"
#define FRAME_BYTES "16 * " OPSTAMP_STRING(__SIZEOF_POINTER__)

#if __riscv_xlen == 32
#define SAVE EACH_CALLER_SAVED("sw")
#define RESTORE EACH_CALLER_SAVED("lw")
#else
#define SAVE EACH_CALLER_SAVED("sd")
#define RESTORE EACH_CALLER_SAVED("ld")
#endif

void opstamp_out_of_line(void);

__attribute__((naked, used)) void opstamp_out_of_line(void) {
  __asm__("addi sp, sp, -" FRAME_BYTES "\n" SAVE
          "mv a0, a5\nmv a1, t2\ncall opstamp_answer\nmv t2, a0\n" RESTORE "addi sp, sp, " FRAME_BYTES
          "\njr t0");
}
