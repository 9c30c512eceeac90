// What the firmware's source files share. One image runs on all five RISCs, so it has no global variables.
#pragma once

#include <opstamp/launch.hpp>
#include <opstamp/tile_registers.hpp>

namespace opstamp {

inline volatile Mailbox& mailbox() { return *at<volatile Mailbox>(OPSTAMP_MAILBOX_BASE); }

void init_profiler(uint32_t risc);

// Measures what markers cost. Leaves BRISC's ring in need of init_profiler().
void calibrate(volatile MarkerCosts& costs);

[[noreturn]] void dispatcher_tile_main(uint32_t risc);
void tell_dispatcher_done();

// One RISC's part of a launch, in order.
void begin_launch(uint32_t risc, const Order& order);
void run_kernel(uint32_t risc, const Order& order);
void end_launch(const Order& order);

}  // namespace opstamp
