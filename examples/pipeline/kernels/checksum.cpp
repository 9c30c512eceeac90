// TRISC_1: adds each row of buffer 1 to a checksum.
#include <opstamp/kernel.hpp>

static uint32_t add_row(uint32_t sum, const uint32_t* row, uint32_t values) {
  for (uint32_t i = 0; i < values; ++i) sum = sum * 31 + row[i];
  return sum;
}

void kernel_main() {
  const opstamp::CircularBuffer means(1);
  uint32_t sum = 0;
  for (uint32_t left = opstamp::Tensor(0).pages(); left > 0; --left) {
    means.wait_front();
    sum = add_row(sum, means.front(), means.page_bytes() / sizeof(uint32_t));
    means.pop_front();
  }
  asm volatile("" ::"r"(sum));  // so that it is also computed under --no-profile
  OPSTAMP_DATA("checksum", sum);
}
