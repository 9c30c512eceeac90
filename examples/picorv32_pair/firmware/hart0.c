#include <opstamp/profiler.h>

#include "kernel.h"

void kernel(uint32_t argument) {
  OPSTAMP_ZONE("square");
  OPSTAMP_DATA("squared", argument * argument);
}
