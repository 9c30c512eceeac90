// Every kind of marker, over several pages and two files.
#include <opstamp/tt_metal.h>

#include "board.h"

EXTERN_C void other_file(void);

#ifndef BUFFER_BYTES
#define BUFFER_BYTES 16384
#endif
#ifndef OPS
#define OPS 2
#endif
#ifndef FIRST_NAME
#define FIRST_NAME "in this file"
#endif

static char buffer[BUFFER_BYTES + 1];

static void this_file(void) { OPSTAMP_ZONE(FIRST_NAME); }

static uint32_t descend(uint32_t depth) {  // NOLINT(misc-no-recursion)
  OPSTAMP_ZONE("50% \"deep\"");
  return depth == 0 ? 0 : 1 + descend(depth - 1);
}

static void as_in_tt_metal(uint32_t number) {
  // clang-format off
  DeviceZoneScopedN("tt zone")
      // clang-format on
      DeviceZoneScopedSumN1("tt sum 1");
  DeviceZoneScopedSumN2("tt sum 2");
  DeviceTimestampedData("tt data", number);
  DeviceRecordEvent(number);
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  if (opstamp_start(buffer, 100) != -OPSTAMP_PROFILE || opstamp_start(buffer + 1, BUFFER_BYTES) != 0) return;
#ifdef STRAYS
  this_file();
#endif
  for (uint32_t op = 0; op < OPS; ++op) {
    OPSTAMP_OP(0xFFFF0000U + op);
    this_file();
    other_file();
    for (uint32_t i = 0; i < 20; ++i) {
      OPSTAMP_SUM_ZONE("sum");
      OPSTAMP_DATA("wide", 0xFEDCBA9876543200ULL + descend(i % 4));
      OPSTAMP_EVENT("event");
    }
    as_in_tt_metal(7);
#ifdef STRAYS
    if (op == OPS - 1) {
      opstamp_op_end();
      OPSTAMP_DATA("late", op);
    }
#endif
  }
  finish();
}
