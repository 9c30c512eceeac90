// Multiplies two square matrices of side arg(0), up to 16, in local RAM.
#include <opstamp/kernel.hpp>

void kernel_main() {
  constexpr uint32_t kMaxSide = 16;
  const uint32_t side = opstamp::arg(0) < kMaxSide ? opstamp::arg(0) : kMaxSide;
  uint32_t left[kMaxSide][kMaxSide];
  uint32_t right[kMaxSide][kMaxSide];
  [[maybe_unused]] volatile uint32_t product[kMaxSide][kMaxSide];
  {
    OPSTAMP_ZONE("prepare");
    for (uint32_t i = 0; i < side; ++i) {
      for (uint32_t j = 0; j < side; ++j) left[i][j] = right[j][i] = i * side + j;
    }
  }
  for (uint32_t i = 0; i < side; ++i) {
    OPSTAMP_ZONE("row");
    for (uint32_t j = 0; j < side; ++j) {
      OPSTAMP_SUM_ZONE("dot");
      uint32_t sum = 0;
      for (uint32_t k = 0; k < side; ++k) sum += left[i][k] * right[k][j];
      product[i][j] = sum;
    }
  }
}
