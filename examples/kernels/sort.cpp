// Quicksorts arg(0) numbers, up to 512. The recursion shows as nested zones.
#include <opstamp/kernel.hpp>

namespace {

constexpr int32_t kMaxCount = 512;
uint32_t numbers[kMaxCount];

void swap(uint32_t& a, uint32_t& b) {
  const uint32_t kept = a;
  a = b;
  b = kept;
}

void sort(int32_t first, int32_t last) {
  if (first >= last) return;
  OPSTAMP_ZONE("sort");
  int32_t split = first;
  for (int32_t i = first; i < last; ++i) {
    if (numbers[i] < numbers[last]) swap(numbers[i], numbers[split++]);
  }
  swap(numbers[split], numbers[last]);
  sort(first, split - 1);
  sort(split + 1, last);
}

}  // namespace

void kernel_main() {
  const int32_t count = opstamp::arg(0) < kMaxCount ? opstamp::arg(0) : kMaxCount;
  uint32_t seed = opstamp::core_x();
  for (int32_t i = 0; i < count; ++i) numbers[i] = seed = seed * 1664525 + 1013904223;
  OPSTAMP_EVENT("shuffled");
  sort(0, count - 1);
}
