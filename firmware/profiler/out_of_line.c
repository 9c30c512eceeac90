// For opstamp.c: how a marker calls opstamp_answer(). The writer is in a5, and the request and then the
// answer in t2. It returns through t0, and changes no other register but t1.
#include "saving_call.h"

void opstamp_out_of_line(void);

__attribute__((naked, used)) void opstamp_out_of_line(void) {
  __asm__(SAVING_CALL(CALLER_SAVED, "mv a0, a5\nmv a1, t2\ncall opstamp_answer\nmv t2, a0"));
}
