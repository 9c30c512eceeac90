// NCRISC: reads rows from DRAM into buffer 0.
#include <opstamp/kernel.hpp>

void kernel_main() {
  const opstamp::Tensor input(0);
  const opstamp::CircularBuffer rows(0);
  for (uint32_t row = 0; row < input.pages(); ++row) {
    rows.reserve_back();
    opstamp::read_page(input, row, rows.back());
    opstamp::read_barrier();
    rows.push_back();
  }
}
