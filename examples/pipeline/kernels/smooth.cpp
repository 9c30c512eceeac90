// TRISC_0: takes each row from buffer 0, and puts the means of its neighbouring values in buffer 1.
#include <opstamp/kernel.hpp>

static void smooth(const uint32_t* row, uint32_t* means, uint32_t values) {
  for (uint32_t i = 0; i < values; ++i) means[i] = (row[i] + row[(i + 1) & (values - 1)]) / 2;
}

void kernel_main() {
  const opstamp::CircularBuffer rows(0);
  const opstamp::CircularBuffer means(1);
  for (uint32_t left = opstamp::Tensor(0).pages(); left > 0; --left) {
    rows.wait_front();
    means.reserve_back();
    smooth(rows.front(), means.back(), rows.page_bytes() / sizeof(uint32_t));
    rows.pop_front();
    means.push_back();
  }
}
