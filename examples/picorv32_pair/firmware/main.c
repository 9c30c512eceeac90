// Both images' main loop: wait for a launch message, run the kernel as that op, and hand the message back.
#include <opstamp/launch_message.h>
#include <opstamp/profiler.h>

#include "kernel.h"

extern volatile struct opstamp_launch_message launch_message;
static char buffer[4096];

static void run_launch(void) {
#ifdef NO_SERIAL
  OPSTAMP_OP(launch_message.op_id);
#else
  OPSTAMP_LAUNCH(&launch_message);
#endif
  kernel(launch_message.words[0]);
}

int main(void) {
  opstamp_start(buffer, sizeof buffer);
  for (;;) {
    opstamp_await_launch(&launch_message, 0);
    run_launch();
    launch_message.serial = 0;  // tells the dispatcher that it may send the next
  }
}
