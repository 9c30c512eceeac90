// A launch message for any design: one cache line that a host, a testbench or a dispatcher fills in, and a
// hart reads. C and C++, for both sides. It needs no other header of opstamp's.
//
// A hart that opens its op with OPSTAMP_LAUNCH(message) records the serial beside the op id. The decoder then
// joins each hart's run to its launch by that serial, whatever id the hart saw.

// Firmware's port may define the fence, so it comes first. It includes this file in turn.
#if defined(__riscv) && __has_include(<opstamp_port.h>)
#include <opstamp/profiler.h>
#endif

#ifndef OPSTAMP_LAUNCH_MESSAGE_H
#define OPSTAMP_LAUNCH_MESSAGE_H

#include <stdint.h>

#define OPSTAMP_LAUNCH_MESSAGE_BYTES 64
#define OPSTAMP_LAUNCH_MESSAGE_WORDS 14

// Orders the accesses on its two sides. On RISC-V the default holds only the compiler, since some cores trap
// on `fence`; a core that reorders its accesses needs it defined as one.
#ifndef OPSTAMP_PORT_FENCE
#ifdef __riscv
#define OPSTAMP_PORT_FENCE() __asm__ __volatile__("" ::: "memory")
#else
#define OPSTAMP_PORT_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif
#endif

struct __attribute__((aligned(OPSTAMP_LAUNCH_MESSAGE_BYTES))) opstamp_launch_message {
  uint32_t op_id;
  uint32_t words[OPSTAMP_LAUNCH_MESSAGE_WORDS];  // the design's own, such as a kernel's arguments
  // Counts the sender's launches from 1. It comes last, so a copy that goes up in address writes it last.
  uint32_t serial;
};

// For the sender, once it has filled in `words`, and the hart is done with the message before.
static inline void opstamp_post_launch(volatile struct opstamp_launch_message* message, uint32_t op_id,
                                       uint32_t serial) {
  message->op_id = op_id;
  OPSTAMP_PORT_FENCE();
  message->serial = serial;
}

// For a hart: waits for a launch other than the last one that it took, or 0, and gives its serial.
static inline uint32_t opstamp_await_launch(const volatile struct opstamp_launch_message* message,
                                            uint32_t last_serial) {
  uint32_t serial = message->serial;
  while (serial == last_serial) serial = message->serial;
  OPSTAMP_PORT_FENCE();
  return serial;
}

#endif
