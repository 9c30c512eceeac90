// What the firmware's source files share. One image runs on all five RISCs, so it has no global variables.
#pragma once

#include <opstamp/profiler.h>

#include <opstamp/launch.hpp>

namespace opstamp {

template <typename T>
T* at(uint32_t address) {
  return reinterpret_cast<T*>(address);
}

inline volatile Mailbox& mailbox() { return *at<volatile Mailbox>(OPSTAMP_MAILBOX_BASE); }

template <typename Condition>
void sleep_until(Condition condition) {
  while (opstamp_port_prepare_wait(), !condition()) opstamp_port_wait();
}

inline void wake(uint32_t risc_mask) {
  opstamp_port_fence();
  OPSTAMP_REGISTER(WAKE) = risc_mask;
}

void init_profiler(uint32_t risc);

// Measures what markers cost. Leaves BRISC's ring in need of init_profiler().
void calibrate(volatile MarkerCosts& costs);

// One RISC's part of a launch, in order.
void begin_launch(uint32_t risc, const Order& order);
void run_kernel(uint32_t risc, const Order& order);
void end_launch(const Order& order);

}  // namespace opstamp
