// Data markers with each kind of value. QEMU's RAM is at 0x80000000, so every pointer has its top bit set.
#include "board.h"

static char buffer[4096];

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  opstamp_start(buffer, sizeof buffer);
  {
    OPSTAMP_OP(1);
    const volatile char* pointer = (const volatile char*)0x80001234;
    struct {
      int field : 3;
    } bits = {-2};
    OPSTAMP_DATA("pointer", pointer++);
    OPSTAMP_DATA("pointer", pointer);
    OPSTAMP_DATA("address", buffer);
    OPSTAMP_DATA("address", hart_main);
    OPSTAMP_DATA("integer", -1);
    OPSTAMP_DATA("integer", bits.field);
    OPSTAMP_DATA("integer", 0x80000000U);
    OPSTAMP_DATA("integer", -0x100000000LL);
  }
  finish();
}
