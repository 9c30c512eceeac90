// Adds up the rows from the reader, and sends the sum to core (0,0).
#include <opstamp/kernel.hpp>

uint32_t sum;
uint32_t sums[4];

void kernel_main() {
  const opstamp::CircularBuffer rows(0);
  const uint32_t core = opstamp::core_y() * 2 + opstamp::core_x();
  for (uint32_t row = core; row < opstamp::Tensor(0).pages(); row += 4) {
    rows.wait_front();
    OPSTAMP_ZONE("row");
    const uint32_t* numbers = rows.front();
    uint32_t row_sum = 0;
    for (uint32_t i = 0, count = rows.page_bytes() / 4; i < count; ++i) row_sum += numbers[i];
    sum += row_sum;
    rows.pop_front();
  }
  opstamp::async_write(&sum, opstamp::on_core(0, 0, &sums[core]), sizeof sum);
  opstamp::semaphore_add(0, 0, 0);
  if (core != 0) return;
  opstamp::semaphore_wait(0, 4);
  OPSTAMP_DATA("total", sums[0] + sums[1] + sums[2] + sums[3]);
}
