// What the test programs share. They are built as C and as C++, and hart 0 alone runs them.
#ifndef BOARD_H
#define BOARD_H

#include <opstamp/profiler.h>

#ifdef __cplusplus
#define EXTERN_C extern "C"
#else
#define EXTERN_C
#endif

#define MTIME (*(volatile uint32_t*)0x0200bff8)
#define MTIMECMP ((volatile uint32_t*)0x02004000)
#define MSIP (*(volatile uint32_t*)0x02000000)

#define WITH_CSRS OPSTAMP_WITH_CSRS
#define READ_CSR(name)                                            \
  __extension__({                                                 \
    uintptr_t value;                                              \
    __asm__ volatile(WITH_CSRS("csrr %0, " #name) : "=r"(value)); \
    value;                                                        \
  })
#define WRITE_CSR(name, value) \
  __asm__ volatile(WITH_CSRS("csrw " #name ", %0")::"r"((uintptr_t)(value)) : "memory")

EXTERN_C void hart_main(uint32_t hart);

// With -DDRAIN, frames go to this array, from which a test cuts them.
#ifdef DRAIN
volatile uint8_t wire[DRAIN];
volatile uint32_t wire_bytes;

static void to_wire(void* context, const void* bytes, size_t count) {
  (void)context;
  for (size_t i = 0; i < count; ++i) wire[wire_bytes + i] = ((const uint8_t*)bytes)[i];
  wire_bytes = wire_bytes + count;
}

static inline void drain_if_asked(void) { opstamp_drain(to_wire, NULL); }
#else
static inline void drain_if_asked(void) {}
#endif

static inline void finish(void) {
  WRITE_CSR(mie, 0);
  drain_if_asked();
  *(volatile char*)0x10000000 = '\n';
}

// The timer interrupts once, after that many instructions of 1,024 ns.
static inline void set_alarm(uint32_t instructions) {
  MTIMECMP[0] = MTIME + instructions * 256 / 25 + 5;
  MTIMECMP[1] = 0;
}
// Puts it off until the clock's low half wraps.
static inline void clear_alarm(void) { MTIMECMP[1] = 1; }
static inline void await_alarm(void) {
  while (MTIMECMP[1] == 0) continue;
}

static inline void enable_interrupts(void (*handler)(void)) {
  clear_alarm();
  WRITE_CSR(mtvec, handler);
  WRITE_CSR(mie, 1 << 7 | 1 << 3);
  WRITE_CSR(mstatus, 1 << 3);
}

// Two instructions a turn.
static inline void spin(uint32_t turns) {
  if (turns != 0) __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(turns));
}

#define HANDLER static __attribute__((interrupt, aligned(4))) void

#endif
