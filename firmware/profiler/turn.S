// The page turn as markers call it: returns through t0, and changes no register but t0 and t1.

.macro each_caller_saved op
  .set offset, 0
  .irp reg, ra, t0, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \op \reg, offset(sp)
    .set offset, offset + 4
  .endr
.endm

  .section .text.opstamp_turn, "ax", @progbits
  .globl opstamp_turn
  .type opstamp_turn, @function
opstamp_turn:
  addi sp, sp, -64
  each_caller_saved sw
  call opstamp_next_page
  each_caller_saved lw
  addi sp, sp, 64
  jr t0
  .size opstamp_turn, . - opstamp_turn
