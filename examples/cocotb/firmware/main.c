// Takes each op from a mailbox at the end of memory, and clears its id when it is done.
#include <opstamp/profiler.h>

extern volatile struct {
  uint32_t op_id;
  uint32_t count;
} launch_message;

static uint32_t buffer[1024];
static volatile uint32_t sum;

int main(void) {
  opstamp_start(buffer, sizeof buffer);
  for (;;) {
    while (launch_message.op_id == 0) continue;
    opstamp_op_begin(launch_message.op_id);
    for (uint32_t i = 0; i < launch_message.count; ++i) {
      OPSTAMP_ZONE("square");
      sum += i * i;
    }
    opstamp_op_end();
    launch_message.op_id = 0;
  }
}
