// The fastest markers: the cursor lives in `tp` and the page's limit in `gp`. The compiler allocates
// neither, so no flag is needed; the linker script must not define __global_pointer$.
// The port defines OPSTAMP_PORT_READ_CLOCK(reg), one instruction that loads the low clock.
#ifndef OPSTAMP_MARKERS_REGISTERS_H
#define OPSTAMP_MARKERS_REGISTERS_H

#include <opstamp/sites.h>

// A port that has its own test also has its own limit and sums, and leaves `gp` alone.
#ifndef OPSTAMP_BRANCH_IF_FULL
#define OPSTAMP_LIMIT_IN_GP
#define OPSTAMP_BRANCH_IF_FULL "bgeu tp, gp, 8f\n"
#else
#define OPSTAMP_HAS_OWN_SUMS
#endif

#include <opstamp/linked_sums.h>

// clang-format off

// The turn is out of line, so that the usual case is one branch, predicted not taken. opstamp_turn
// keeps every register but t0 and t1: a C call here would make leaf functions save theirs.
// The call is never shortened, so that it costs the same in a kernel as where it is calibrated.
#define OPSTAMP_MAKE_ROOM        \
  OPSTAMP_BRANCH_IF_FULL         \
  ".subsection 1\n"              \
  ".option push\n"               \
  ".option norelax\n"            \
  "8: call t0, opstamp_turn\n"   \
  ".option pop\n"                \
  "j 9f\n"                       \
  ".previous\n"                  \
  "9:\n"

#define OPSTAMP_MARKER_CLOBBERS "t0", "t1", "memory"

// The cursor moves last, so a RISC halted anywhere in a marker shows all of it or none.
#define OPSTAMP_COMMIT(bytes, probe, site) OPSTAMP_PROBE(probe, site) "addi tp, tp, " #bytes

#define OPSTAMP_STAMP_SITE(number, kind)                         \
  OPSTAMP_MAKE_ROOM                                              \
  "lui t0, %%hi(" OPSTAMP_SITE(number) " + " kind ")\n"          \
  "addi t0, t0, %%lo(" OPSTAMP_SITE(number) " + " kind ")\n"     \
  "sw t0, 0(tp)\n"                                               \
  OPSTAMP_PORT_READ_CLOCK("t1")                                  \
  "sw t1, 4(tp)\n"

#define OPSTAMP_EMIT_SHORT(number, name, kind, probe) __extension__({                  \
  OPSTAMP_DEFINE_SITE(OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES, number, name);        \
  __asm__ __inline__ __volatile__(                                                     \
      OPSTAMP_STAMP_SITE(number, "%0")                                                 \
      OPSTAMP_COMMIT(8, probe, OPSTAMP_SITE(number))                                   \
      :: "i"((kind) + OPSTAMP_SITE_CHECK(name)) : OPSTAMP_MARKER_CLOBBERS);             \
})

#define OPSTAMP_EMIT_BEGIN(number, name) \
  OPSTAMP_EMIT_SHORT(number, name, OPSTAMP_KIND_BEGIN, OPSTAMP_PROBE_BEGIN)
#define OPSTAMP_EMIT_FUNCTION_BEGIN(number) __extension__({                            \
  OPSTAMP_DEFINE_FUNCTION_SITE(number);                                                \
  __asm__ __inline__ __volatile__(                                                     \
      OPSTAMP_STAMP_SITE(number, "%0")                                                 \
      OPSTAMP_COMMIT(8, OPSTAMP_PROBE_BEGIN, OPSTAMP_SITE(number))                     \
      :: "i"(OPSTAMP_KIND_BEGIN) : OPSTAMP_MARKER_CLOBBERS);                           \
})
#define OPSTAMP_EMIT_EVENT(number, name) \
  OPSTAMP_EMIT_SHORT(number, name, OPSTAMP_KIND_EVENT, OPSTAMP_PROBE_EVENT)

#define OPSTAMP_EMIT_DATA(number, name, value) __extension__({                         \
  const uint64_t opstamp_value_##number = (value);                                     \
  OPSTAMP_DEFINE_SITE(OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES, number, name);        \
  __asm__ __inline__ __volatile__(                                                     \
      OPSTAMP_STAMP_SITE(number, "%0")                                                 \
      OPSTAMP_PROBE(OPSTAMP_PROBE_VALUE_LOW, "0") "sw %z1, 8(tp)\n"                    \
      OPSTAMP_PROBE(OPSTAMP_PROBE_VALUE_HIGH, "0") "sw %z2, 12(tp)\n"                  \
      OPSTAMP_COMMIT(16, OPSTAMP_PROBE_DATA, OPSTAMP_SITE(number))                     \
      :: "i"(OPSTAMP_KIND_DATA + OPSTAMP_SITE_CHECK(name)),                            \
         "rJ"((uint32_t)opstamp_value_##number),                                       \
         "rJ"((uint32_t)(opstamp_value_##number >> 32))                                \
      : OPSTAMP_MARKER_CLOBBERS);                                                      \
})

OPSTAMP_INLINE void opstamp_zone_end(void) {
  __asm__ __inline__ __volatile__(
      OPSTAMP_MAKE_ROOM
      OPSTAMP_PORT_READ_CLOCK("t1")
      "slli t1, t1, 1\n"
      "sw t1, 0(tp)\n"
      OPSTAMP_COMMIT(4, OPSTAMP_PROBE_END, "0")
      ::: OPSTAMP_MARKER_CLOBBERS);
}

// For profiler.c: a store, and a move of the cursor, that a reader of the retire trace can find.
#define OPSTAMP_STORE(probe, place, value)                                             \
  __asm__ __inline__ __volatile__(                                                     \
      OPSTAMP_PROBE(probe, "0") "sw %z1, %0" : "=m"(place) : "rJ"(value) : "memory")

#define OPSTAMP_ADVANCE(probe, bytes)                                                  \
  __asm__ __inline__ __volatile__(                                                     \
      OPSTAMP_PROBE(probe, "0") "addi tp, tp, %0" :: "i"(bytes) : "memory")

// clang-format on

OPSTAMP_INLINE uint32_t* opstamp_cursor(void) {
  uint32_t* cursor;
  __asm__ __volatile__("mv %0, tp" : "=r"(cursor));
  return cursor;
}

#ifdef OPSTAMP_LIMIT_IN_GP
OPSTAMP_INLINE uint32_t* opstamp_limit(void) {
  uint32_t* limit;
  __asm__ __volatile__("mv %0, gp" : "=r"(limit));
  return limit;
}

OPSTAMP_INLINE void opstamp_set_cursor(uint32_t* cursor, uint32_t* limit) {
  __asm__ __volatile__("mv tp, %0\nmv gp, %1" ::"r"(cursor), "r"(limit) : "memory");
}
#endif

#endif
