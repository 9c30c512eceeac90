// Two harts run three ops. With -DHANG, hart 1 never leaves the last. run.sh builds, dumps and decodes it.
#include <opstamp/profiler.h>

#define UART (*(volatile char*)0x10000000)
#define WAKE ((volatile uint32_t*)0x02000000)

static char buffers[2][16384];
static volatile uint32_t arrivals[2];

// It sleeps, because QEMU runs the harts in turn, and one that spins keeps the other waiting for 100 ms.
static void meet(uint32_t hart) {
  arrivals[hart] += 1;
  WAKE[1 - hart] = 1;
  while (arrivals[1 - hart] < arrivals[hart]) {
    __asm__ volatile("wfi");
    WAKE[hart] = 0;
  }
}

static uint32_t count_primes(uint32_t below) {
  OPSTAMP_ZONE("count primes");
  uint32_t primes = 0;
  for (uint32_t n = 2; n < below; ++n) {
    OPSTAMP_SUM_ZONE("trial division");
    uint32_t divisor = 2;
    while (divisor * divisor <= n && n % divisor != 0) ++divisor;
    primes += divisor * divisor > n;
  }
  return primes;
}

void hart_main(uint32_t hart) {
  opstamp_start(buffers[hart], sizeof buffers[hart]);
  for (uint32_t op_id = 1; op_id <= 3; ++op_id) {
    meet(hart);
    OPSTAMP_OP(op_id);
    OPSTAMP_DATA("primes", count_primes(1000 * op_id * (hart + 1)));
#ifdef HANG
    if (hart == 1 && op_id == 3) {
      OPSTAMP_ZONE("wait for a lock");
      meet(hart);
      for (;;) __asm__ volatile("wfi");
    }
#endif
  }
  meet(hart);
  if (hart == 0) UART = '\n';
}
