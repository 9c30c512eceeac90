// The page turn as markers call it: returns through t0, and changes no register but t0 and t1.
#include "saving_call.h"

void opstamp_turn(void) __asm__("opstamp_turn");

__attribute__((naked, used)) void opstamp_turn(void) {
  __asm__(SAVING_CALL(CALLER_SAVED ", t2", "call opstamp_next_page"));
}
