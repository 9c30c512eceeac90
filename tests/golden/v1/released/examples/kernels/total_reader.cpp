// Reads every fourth row of tensor 0 into circular buffer 0.
#include <opstamp/kernel.hpp>

void kernel_main() {
  const opstamp::Tensor numbers(0);
  const opstamp::CircularBuffer rows(0);
  for (uint32_t row = opstamp::core_y() * 2 + opstamp::core_x(); row < numbers.pages(); row += 4) {
    rows.reserve_back();
    opstamp::read_page(numbers, row, rows.back());
    opstamp::read_barrier();
    rows.push_back();
  }
}
