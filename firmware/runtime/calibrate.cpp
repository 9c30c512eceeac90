// Times each kind of marker on the running core, with work on both sides of it as in a real kernel.
#include <opstamp/firmware_header.h>

#include "firmware.hpp"

#ifndef OPSTAMP_STAMP_UNIT
// Turn pages as a kernel does, through the jump in the firmware's header.
asm(".set opstamp_turn, _start + " OPSTAMP_STRING(OPSTAMP_FIRMWARE_TURN));
#endif

namespace opstamp {
namespace {

constexpr uint32_t kRounds = 8;

// Long enough for the store queue to empty.
__attribute__((always_inline)) inline void work() { asm volatile(".rept 24\nnop\n.endr" ::: "memory"); }

template <typename Body>
__attribute__((noinline)) uint32_t time_rounds(Body body) {
  const uint32_t start = opstamp_port_clock_low();
#pragma GCC unroll 1
  for (uint32_t i = 0; i < kRounds; ++i) {
    work();
    body();
  }
  return opstamp_port_clock_low() - start;
}

// Each measurement starts on an empty page, which holds all its rounds, in an empty ring.
void restart() {
  const opstamp_launch launch{};
  init_profiler(0);
  opstamp_launch_begin(&launch);
}

template <typename Body>
uint32_t cost_of(Body body) {
  restart();
  const uint32_t bare = time_rounds([] {});
  return (time_rounds(body) - bare + kRounds / 2) / kRounds;
}

#ifdef OPSTAMP_STAMP_UNIT
uint32_t last_zone_cycles() {
  OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_SETTLE) = 0;
  const opstamp_config& config = opstamp_port_stream()->config;
  return opstamp_unit_last_cycles(config.ring, static_cast<opstamp_unit_table*>(config.buffer));
}

uint32_t last_kernel_cycles() { return last_zone_cycles(); }
void measure_turn(volatile MarkerCosts& costs) { costs.turn_cycles = 0; }
#else
uint32_t last_zone_cycles() {
  return ((opstamp_cursor()[-1] >> 1) - opstamp_cursor()[-2]) & OPSTAMP_CLOCK_MASK;
}
uint32_t last_kernel_cycles() { return opstamp_cursor()[-2] - opstamp_cursor()[-5]; }

void measure_turn(volatile MarkerCosts& costs) {
  restart();
  const opstamp_page* old_page = opstamp_port_stream()->page;
  uint32_t cycles[2];
#pragma GCC unroll 1
  for (uint32_t& elapsed : cycles) {
    work();
    const uint32_t start = opstamp_port_clock_low();
    OPSTAMP_EVENT("calibration");
    elapsed = opstamp_port_clock_low() - start;
    opstamp_set_cursor(opstamp_cursor(), opstamp_cursor());
  }
  const auto recorded =
      static_cast<uint32_t>(opstamp_port_stream()->page->open_cycle - old_page->close_cycle);
  costs.turn_cycles = cycles[1] - cycles[0] - recorded;
}
#endif

}  // namespace

void calibrate(volatile MarkerCosts& costs) {
  costs.zone_cycles = cost_of([] { OPSTAMP_ZONE("calibration"); });
  costs.empty_zone_cycles = last_zone_cycles();
  costs.event_cycles = cost_of([] { OPSTAMP_EVENT("calibration"); });
  costs.data_cycles = cost_of([] { OPSTAMP_DATA("calibration", 0); });

  auto* sum = at<opstamp_sum>(OPSTAMP_SUMS_BASE);
  opstamp_sums_reset(sum, sum + 1);
  costs.sum_cycles = cost_of([] { OPSTAMP_SUM_ZONE("calibration"); });
  costs.empty_sum_cycles = sum->min_cycles;

  restart();
  work();
  opstamp_kernel_begin();
  opstamp_kernel_end();
  costs.empty_kernel_cycles = last_kernel_cycles();

  measure_turn(costs);
}

}  // namespace opstamp
