#include <opstamp/kernel.hpp>
#line 3 "golden.cpp"

void kernel_main() {
  OPSTAMP_ZONE("outer");
  OPSTAMP_EVENT("start");
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_SUM_ZONE("pass");
    OPSTAMP_ZONE("inner");
    OPSTAMP_DATA("value", uint64_t{i} << 33 | 5);
  }
  if (opstamp::op_id() == 9) asm volatile(".word 0");
}
