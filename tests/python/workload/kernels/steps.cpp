// Argument 0 is the count of steps. Each spins for a time that depends on its index, its core and argument 1.
#include <opstamp/kernel.hpp>

void kernel_main() {
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_ZONE("step");
    OPSTAMP_DATA("index", i);
    const uint32_t turns =
        (i == 37 ? 200 : i % 7) + opstamp::arg(1) + 30 * (opstamp::core_x() + 2 * opstamp::core_y());
    for (uint32_t turn = 0; turn < turns; ++turn) asm volatile("nop");
  }
}
