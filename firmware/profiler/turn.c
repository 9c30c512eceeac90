// The page turn as markers call it: returns through t0, and changes no register but t0 and t1.
#include <opstamp/profiler.h>

#define EACH_CALLER_SAVED(instruction)                                                 \
  ".set .Lopstamp_offset, 0\n"                                                         \
  ".irp reg, ra, t0, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n" instruction \
  " \\reg, .Lopstamp_offset(sp)\n"                                                     \
  ".set .Lopstamp_offset, .Lopstamp_offset + " OPSTAMP_STRING(__SIZEOF_POINTER__) "\n.endr\n"
#define FRAME_BYTES "16 * " OPSTAMP_STRING(__SIZEOF_POINTER__)

#if __riscv_xlen == 32
#define SAVE EACH_CALLER_SAVED("sw")
#define RESTORE EACH_CALLER_SAVED("lw")
#else
#define SAVE EACH_CALLER_SAVED("sd")
#define RESTORE EACH_CALLER_SAVED("ld")
#endif

void opstamp_turn(void) __asm__("opstamp_turn");

__attribute__((naked, used)) void opstamp_turn(void) {
  __asm__("addi sp, sp, -" FRAME_BYTES "\n" SAVE "call opstamp_next_page\n" RESTORE
          "addi sp, sp, " FRAME_BYTES "\njr t0");
}
