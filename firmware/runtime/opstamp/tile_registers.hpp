// Where a RISC is, what time it is, and how it waits.
#pragma once

#include <opstamp/profiler.h>

#define OPSTAMP_ALWAYS_INLINE __attribute__((always_inline)) inline

namespace opstamp {

// 0 is BRISC, 1 NCRISC, and 2 to 4 the TRISCs.
inline uint32_t risc_index() { return OPSTAMP_REGISTER(RISC_INDEX); }
inline constexpr uint32_t kFirstTrisc = 2;

inline uint32_t core_x() { return OPSTAMP_REGISTER(CORE_XY) & 0xFF; }
inline uint32_t core_y() { return OPSTAMP_REGISTER(CORE_XY) >> 8; }

// The low half of the tile's wall clock.
inline uint32_t clock() { return opstamp_port_clock_low(); }

template <typename T>
T* at(uint32_t address) {
  return reinterpret_cast<T*>(address);
}

// Sleeps until a wake(), the timer, a finished transfer or a write from outside makes the condition true.
// No later access is then made before those of the condition.
template <typename Condition>
OPSTAMP_ALWAYS_INLINE void sleep_until(Condition condition) {
  while (opstamp_port_prepare_wait(), !condition()) opstamp_port_wait();
  opstamp_port_fence();
}

// Stores to a word that another RISC, or the host, polls. Whoever sees it also sees this RISC's earlier
// stores, and may change what this RISC has read.
OPSTAMP_ALWAYS_INLINE void set_flag(volatile uint32_t& flag, uint32_t value) {
  opstamp_port_fence();
  flag = value;
}

// Lets those RISCs see this one's stores, and wakes them.
inline void wake(uint32_t risc_mask = (1U << OPSTAMP_RISC_COUNT) - 1) {
  opstamp_port_fence();
  OPSTAMP_REGISTER(WAKE) = risc_mask;
}

// Sleeps for at least this long. A sleeping tile takes no time to simulate.
OPSTAMP_ALWAYS_INLINE void sleep(uint64_t cycles) {
  constexpr uint32_t kStepCycles = 1U << 30;
  const bool is_long = OPSTAMP_PROFILE && cycles >= kStepCycles / 256;
  if (is_long) opstamp_mark_clock();
  while (cycles > 0) {
    const uint32_t step = cycles < kStepCycles ? static_cast<uint32_t>(cycles) : kStepCycles;
    OPSTAMP_REGISTER(TIMER) = step;
    sleep_until([] { return OPSTAMP_REGISTER(TIMER) == 0; });
    cycles -= step;
  }
  if (is_long) opstamp_mark_clock();
}

}  // namespace opstamp
