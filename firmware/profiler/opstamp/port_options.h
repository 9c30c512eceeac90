// For standalone.h: what an opstamp_port.h may define, and the defaults.
//
//   OPSTAMP_PORT_CLOCK_HZ       the clock's rate, a whole number; or OPSTAMP_PORT_CLOCK_MHZ
//   OPSTAMP_PORT_CLOCK_ADDRESS  of a counter in memory; or
//   OPSTAMP_PORT_CLOCK_CSR      cycle, mcycle or time; or neither, and define the two clock functions below
// and if need be:
//   OPSTAMP_PORT_CLOCK_BITS     the counter's width, from 16 (64)
//   OPSTAMP_PORT_HARTS          how many there are (1)
//   OPSTAMP_PORT_HART()         this one's number, below that (mhartid)
//   OPSTAMP_PORT_HART_NAME(n)   a string for reports ("hart n")
//   OPSTAMP_PORT_TASKS          how many each hart has (1)
//   OPSTAMP_PORT_STATUS_CSR     whose bit OPSTAMP_PORT_STATUS_ENABLE lets interrupts in (mstatus, 8); or
//   OPSTAMP_PORT_MASK()         masks them, and gives a uintptr_t for OPSTAMP_PORT_UNMASK(that)
//   OPSTAMP_PORT_SUMS           room for this many sum zones (16)
//   OPSTAMP_PORT_CURSOR_IN_TP   for cheaper markers, if nothing else uses tp
//   OPSTAMP_PORT_FENCE()        for a core whose stores may reach memory out of order (none)
//   OPSTAMP_PORT_NO_PROBES      leaves out the section that the testbench link's audit needs
// or, with a hardware stamp unit, the clock's rate and:
//   OPSTAMP_PORT_UNIT_ADDRESS   of each hart's own stream. Its clock takes the place of any other
//   OPSTAMP_PORT_UNIT_BYTES     how much of its window the bus decodes (all 256 KiB)
//   OPSTAMP_PORT_UNIT_IN_GP     if gp and __global_pointer$ are that address + 0x800
#ifndef OPSTAMP_PORT_OPTIONS_H
#define OPSTAMP_PORT_OPTIONS_H

#include <opstamp/buffer_format.h>
#include <opstamp/launch_message.h>

#ifdef OPSTAMP_PORT_UNIT_ADDRESS
#if defined(OPSTAMP_PORT_CLOCK_ADDRESS) || defined(OPSTAMP_PORT_CLOCK_BITS)
#error \
    "the stamp unit has its own clock of 64 bits: give its rate, and no OPSTAMP_PORT_CLOCK_ADDRESS or _BITS"
#endif
#if defined(OPSTAMP_PORT_TASKS) && OPSTAMP_PORT_TASKS > 1
#error "the stamp unit has one stream for each hart, so tasks need software markers"
#endif
#define OPSTAMP_PORT_CLOCK_ADDRESS ((uintptr_t)(OPSTAMP_PORT_UNIT_ADDRESS) + OPSTAMP_UNIT_CLOCK_LOW)
#endif
#ifndef OPSTAMP_PORT_HARTS
#define OPSTAMP_PORT_HARTS 1
#endif
#ifndef OPSTAMP_PORT_TASKS
#define OPSTAMP_PORT_TASKS 1
#endif
#ifndef OPSTAMP_PORT_SUMS
#define OPSTAMP_PORT_SUMS 16
#endif
#ifndef OPSTAMP_PORT_CLOCK_BITS
#define OPSTAMP_PORT_CLOCK_BITS 64
#endif
#ifndef OPSTAMP_PORT_HART_NAME
#define OPSTAMP_PORT_HART_NAME(hart) ""
#endif
#if !defined(OPSTAMP_PORT_CLOCK_HZ) && defined(OPSTAMP_PORT_CLOCK_MHZ) && OPSTAMP_PORT_CLOCK_MHZ >= 1
#define OPSTAMP_PORT_CLOCK_HZ ((OPSTAMP_PORT_CLOCK_MHZ)*1000000ULL)
#endif
#ifndef OPSTAMP_PORT_CLOCK_HZ
#error \
    "opstamp_port.h must define OPSTAMP_PORT_CLOCK_HZ, or OPSTAMP_PORT_CLOCK_MHZ as a whole number of at least 1"
#endif
#if OPSTAMP_PORT_CLOCK_BITS < 16 || OPSTAMP_PORT_CLOCK_BITS > 64
#error "OPSTAMP_PORT_CLOCK_BITS must be from 16 to 64"
#endif
#if OPSTAMP_PORT_HARTS > OPSTAMP_DUMP_HARTS || OPSTAMP_PORT_TASKS > OPSTAMP_BUFFER_TASKS || \
    OPSTAMP_PORT_SUMS > OPSTAMP_DUMP_MAX_SUMS
#error "opstamp has room for at most 64 harts, 64 tasks on each, and 48 sum zones"
#endif
#define OPSTAMP_SITE_BITS 18

// With -flto, several source files share one assembly file.
#define OPSTAMP_SITE_LABEL(number, part) \
  "\".Lopstamp_" part "_" #number "_" OPSTAMP_STRING(__LINE__) "_" __FILE__ "\""
#ifdef OPSTAMP_PORT_NO_PROBES
#define OPSTAMP_PROBE(kind, site) ""
#endif
#define OPSTAMP_SITE_CHECK(name) OPSTAMP_DUMP_CHECK("" name, sizeof("" name), __LINE__)
#include <opstamp/sites.h>

// Before version 17, Clang cannot be told of an extension here, and has this one anyway.
#if defined(__clang__) && __clang_major__ < 17
#define OPSTAMP_WITH_CSRS(text) text "\n"
#else
#define OPSTAMP_WITH_CSRS(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop\n"
#endif
#define OPSTAMP_READ_CSR(reg, csr) OPSTAMP_WITH_CSRS("csrr " reg ", " csr)

// OPSTAMP_READ_CLOCK reads the low word into a uintptr_t, with a probe on the instruction that does so.
#if defined(OPSTAMP_PORT_CLOCK_ADDRESS)
#define OPSTAMP_READ_CLOCK(value, probe)            \
  __asm__ __inline__ __volatile__(probe "lw %0, %1" \
                                  : "=r"(value)     \
                                  : "m"(*(volatile uint32_t*)OPSTAMP_PORT_CLOCK_ADDRESS))
OPSTAMP_INLINE uint32_t opstamp_port_clock_low(void) {
  return ((volatile uint32_t*)OPSTAMP_PORT_CLOCK_ADDRESS)[0];
}
OPSTAMP_INLINE uint32_t opstamp_port_clock_high(void) {
  return ((volatile uint32_t*)OPSTAMP_PORT_CLOCK_ADDRESS)[1];
}
#elif defined(OPSTAMP_PORT_CLOCK_CSR)
#define OPSTAMP_READ_CLOCK(value, probe)                                          \
  __asm__ __inline__ __volatile__(                                                \
      OPSTAMP_WITH_CSRS(probe "csrr %0, " OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR)) \
      : "=r"(value))
OPSTAMP_INLINE uint32_t opstamp_port_clock_low(void) {
  uintptr_t value;
  __asm__ __volatile__(OPSTAMP_READ_CSR("%0", OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR)) : "=r"(value));
  return (uint32_t)value;
}
OPSTAMP_INLINE uint32_t opstamp_port_clock_high(void) {
  uintptr_t value;
#if __riscv_xlen == 32
  __asm__ __volatile__(OPSTAMP_READ_CSR("%0", OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR) "h") : "=r"(value));
#else
  __asm__ __volatile__(OPSTAMP_READ_CSR("%0", OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR)) "srli %0, %0, 32"
                       : "=r"(value));
#endif
  return (uint32_t)value;
}
#elif defined(OPSTAMP_PORT_NO_PROBES)
// The port has defined uint32_t opstamp_port_clock_low(void), and for a counter of over 32 bits,
// opstamp_port_clock_high.
#define OPSTAMP_READ_CLOCK(value, probe) value = opstamp_port_clock_low()
#else
// Likewise. The read is not ours, so the probe needs an instruction of its own.
#define OPSTAMP_READ_CLOCK(value, probe) \
  __asm__ __inline__ __volatile__(probe "nop" : "=r"(value) : "0"((uintptr_t)opstamp_port_clock_low()))
#endif
#define OPSTAMP_PROBED_CLOCK(kind, site)                          \
  __extension__({                                                 \
    uintptr_t opstamp_clock;                                      \
    OPSTAMP_READ_CLOCK(opstamp_clock, OPSTAMP_PROBE(kind, site)); \
    (uint32_t) opstamp_clock;                                     \
  })
#define OPSTAMP_PROBED_STORE(kind, word, value) \
  __asm__ __inline__ __volatile__(OPSTAMP_PROBE(kind, "0") "sw %z1, %0" : "=m"(word) : "rJ"(value))

#if OPSTAMP_PORT_CLOCK_BITS <= 32
#define opstamp_port_clock_high() 0U
#define OPSTAMP_CLOCK_LOW_MASK (0xFFFFFFFFU >> (32 - OPSTAMP_PORT_CLOCK_BITS))
#endif

#ifndef OPSTAMP_PORT_HART
#define OPSTAMP_PORT_HART() opstamp_mhartid()
OPSTAMP_INLINE uintptr_t opstamp_mhartid(void) {
  uintptr_t hart = 0;
  if (OPSTAMP_PORT_HARTS > 1) __asm__(OPSTAMP_READ_CSR("%0", "mhartid") : "=r"(hart));
  return hart;
}
#endif

// Tasks share a pool of pages, so one masks interrupts while it takes a page. With one task, nothing does.
#ifndef OPSTAMP_PORT_MASK
#ifndef OPSTAMP_PORT_STATUS_CSR
#define OPSTAMP_PORT_STATUS_CSR mstatus
#define OPSTAMP_PORT_STATUS_ENABLE 8
#endif
#define OPSTAMP_PORT_MASK() opstamp_mask_interrupts()
#define OPSTAMP_PORT_UNMASK(before) opstamp_unmask_interrupts(before)
OPSTAMP_INLINE uintptr_t opstamp_mask_interrupts(void) {
  uintptr_t before;
  __asm__ __volatile__(OPSTAMP_WITH_CSRS("csrrci %0, " OPSTAMP_STRING(
      OPSTAMP_PORT_STATUS_CSR) ", " OPSTAMP_STRING(OPSTAMP_PORT_STATUS_ENABLE))
                       : "=r"(before)::"memory");
  return before;
}
OPSTAMP_INLINE void opstamp_unmask_interrupts(uintptr_t before) {
  __asm__ __volatile__(OPSTAMP_WITH_CSRS("csrs " OPSTAMP_STRING(OPSTAMP_PORT_STATUS_CSR) ", %0")::"r"(
                           before & OPSTAMP_PORT_STATUS_ENABLE)
                       : "memory");
}
#endif

#endif
