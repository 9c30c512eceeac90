#include <opstamp/profiler.h>

#include "kernel.h"

// It never ends if the argument is 0, which is how the testbench makes a hang.
void kernel(uint32_t argument) {
  OPSTAMP_ZONE("halve until odd");
  volatile uint32_t value = argument;
  while (value % 2 == 0) value = value / 2;
  OPSTAMP_DATA("odd part", value);
}
