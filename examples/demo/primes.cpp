// Counts the primes among arg(0) numbers by trial division. Each core and RISC has a range of its own.
#include <opstamp/kernel.hpp>

namespace {

bool is_prime(uint32_t number) {
  OPSTAMP_SUM_ZONE("trial division");
  for (uint32_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

}  // namespace

void kernel_main() {
  const uint32_t range = (opstamp::core_y() * 2 + opstamp::core_x()) * 5 + opstamp::risc_index();
  const uint32_t first = 2 + range * opstamp::arg(0);
  volatile uint32_t primes = 0;
  for (uint32_t number = first; number < first + opstamp::arg(0); ++number) {
    if (is_prime(number)) primes = primes + 1;
  }
  OPSTAMP_DATA("primes", primes);
}
