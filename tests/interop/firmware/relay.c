// Hart 0 makes items slowly, and hart 1 waits for each.
#include "board.h"

#define ITEMS 8

static char buffers[2][8192];
static volatile uint32_t made, has_started, has_finished;

void hart_main(uint32_t hart) {
  opstamp_start(buffers[hart], sizeof buffers[hart]);
  if (hart == 1) has_started = 1;
  while (!has_started) continue;
  opstamp_op_begin(5);
  for (uint32_t item = 1; item <= ITEMS; ++item) {
    if (hart == 0) {
      OPSTAMP_ZONE("make");
      spin(20000000);
      OPSTAMP_SIGNAL("queue", 3);
      made = item;
    } else {
      OPSTAMP_WAIT("queue", 3);
      while (made < item) continue;
    }
  }
  opstamp_op_end();
  if (hart == 1) has_finished = 1;
  while (!has_finished) continue;
  if (hart == 0) finish();
}
