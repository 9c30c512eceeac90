// Follows the Collatz sequence from its argument down to 1.
#include <opstamp/kernel.hpp>

void kernel_main() {
  uint32_t steps = 0;
  for (uint32_t number = opstamp::arg(0); number > 1; ++steps) {
    OPSTAMP_ZONE("step");
    number = number % 2 == 0 ? number / 2 : 3 * number + 1;
  }
  OPSTAMP_DATA("steps", steps);
}
