// Markers that are stores to the hardware stamp unit. The port defines OPSTAMP_PORT_UNIT_ADDRESS, and may
// define OPSTAMP_PORT_UNIT_BYTES and OPSTAMP_PORT_UNIT_IN_GP: see port_options.h.
#ifndef OPSTAMP_MARKERS_UNIT_H
#define OPSTAMP_MARKERS_UNIT_H

#include <opstamp/sites.h>
#include <opstamp/unit_format.h>

__asm__(".weak " OPSTAMP_UNIT_SYMBOL "\n.set " OPSTAMP_UNIT_SYMBOL ", 1");

#define OPSTAMP_UNIT_WORD(offset) (*(volatile uint32_t*)((uintptr_t)(OPSTAMP_PORT_UNIT_ADDRESS) + (offset)))

// Only the linker knows a site's number, so a window that may be too small for it takes every site as data.
// So does one that `lui` cannot reach.
#if (defined(OPSTAMP_PORT_UNIT_BYTES) && OPSTAMP_PORT_UNIT_BYTES < OPSTAMP_UNIT_WINDOW_BYTES) || \
    (__riscv_xlen == 64 && OPSTAMP_PORT_UNIT_ADDRESS > 0x7FF00000)
#define OPSTAMP_UNIT_IS_INDIRECT 1
#else
#define OPSTAMP_UNIT_IS_INDIRECT 0
#endif

// clang-format off

// A store to a fixed offset, with a probe on it.
#ifdef OPSTAMP_PORT_UNIT_IN_GP
#define OPSTAMP_UNIT_PUT(probe, site, offset, value)                                          \
  __asm__ __inline__ __volatile__(OPSTAMP_PROBE(probe, site) "sw %z0, %1(gp)"                 \
                                  :: "rJ"((uint32_t)(value)), "i"((offset) - 0x800) : "memory")
#else
#define OPSTAMP_UNIT_PUT(probe, site, offset, value)                                          \
  __asm__ __inline__ __volatile__(OPSTAMP_PROBE(probe, site) "sw %z1, %0"                     \
                                  : "=m"(OPSTAMP_UNIT_WORD(offset)) : "rJ"((uint32_t)(value)) : "memory")
#endif

#if OPSTAMP_UNIT_IS_INDIRECT
#define OPSTAMP_UNIT_STAMP_AT(probe, site, offset, value) __extension__({                     \
  if (((offset) & OPSTAMP_UNIT_AT_DATA) != 0)                                                 \
    OPSTAMP_UNIT_PUT(OPSTAMP_PROBE_UNIT_LOW, "0", OPSTAMP_UNIT_VALUE_LOW, value);             \
  OPSTAMP_UNIT_PUT(probe, site, OPSTAMP_UNIT_STAMP, OPSTAMP_LABEL_PLUS(site, offset));        \
})
#else
// The linker drops the `lui` where the address is within reach of gp or of zero.
#define OPSTAMP_UNIT_STAMP_AT(probe, site, offset, value) __extension__({                     \
  uintptr_t opstamp_upper;                                                                    \
  __asm__ __inline__ __volatile__(                                                            \
      "lui %0, %%hi(" site " + %2)\n" OPSTAMP_PROBE(probe, site) "sw %z1, %%lo(" site " + %2)(%0)" \
      : "=&r"(opstamp_upper)                                                                  \
      : "rJ"((uint32_t)(value)), "i"((intptr_t)((uintptr_t)(OPSTAMP_PORT_UNIT_ADDRESS) + (offset))) : "memory"); \
})
#endif

#define OPSTAMP_UNIT_MARK(probe, number, at, value) \
  OPSTAMP_UNIT_STAMP_AT(probe, OPSTAMP_SITE(number), OPSTAMP_UNIT_SITES_OFFSET + (at), value)
#define OPSTAMP_DEFINE_UNIT_SITE(number, name) \
  OPSTAMP_DEFINE_SITE(OPSTAMP_SITES_SECTION, OPSTAMP_UNIT_SITE_BYTES, number, name)

#define OPSTAMP_EMIT_BEGIN(number, name) __extension__({                                      \
  OPSTAMP_DEFINE_UNIT_SITE(number, name);                                                     \
  OPSTAMP_UNIT_MARK(OPSTAMP_PROBE_BEGIN, number, OPSTAMP_UNIT_AT_BEGIN, 0);                   \
})
#define OPSTAMP_EMIT_FUNCTION_BEGIN(number) __extension__({                                   \
  OPSTAMP_DEFINE_FUNCTION_SITE_OF(OPSTAMP_UNIT_SITE_BYTES, number);                           \
  OPSTAMP_UNIT_MARK(OPSTAMP_PROBE_BEGIN, number, OPSTAMP_UNIT_AT_BEGIN, 0);                   \
})
#define OPSTAMP_EMIT_EVENT(number, name) __extension__({                                      \
  OPSTAMP_DEFINE_UNIT_SITE(number, name);                                                     \
  OPSTAMP_UNIT_MARK(OPSTAMP_PROBE_EVENT, number, OPSTAMP_UNIT_AT_EVENT, 0);                   \
})

// A value that the compiler knows to fit in 32 bits takes one store.
#define OPSTAMP_EMIT_DATA(number, name, value) __extension__({                                \
  const uint64_t opstamp_value_##number = (value);                                            \
  const uint32_t opstamp_high_##number = (uint32_t)(opstamp_value_##number >> 32);            \
  OPSTAMP_DEFINE_UNIT_SITE(number, name);                                                     \
  if (__builtin_constant_p(opstamp_high_##number) && opstamp_high_##number == 0) {            \
    OPSTAMP_UNIT_MARK(OPSTAMP_PROBE_UNIT_DATA, number, OPSTAMP_UNIT_AT_DATA, opstamp_value_##number); \
  } else {                                                                                    \
    OPSTAMP_UNIT_PUT(OPSTAMP_PROBE_UNIT_HIGH, "0", OPSTAMP_UNIT_VALUE_HIGH, opstamp_high_##number); \
    OPSTAMP_UNIT_MARK(OPSTAMP_PROBE_UNIT_WIDE_DATA, number, OPSTAMP_UNIT_AT_WIDE_DATA, opstamp_value_##number); \
  }                                                                                           \
})

// A note, whose number need not be a constant.
#define OPSTAMP_UNIT_NOTE(probe, note, at, value) __extension__({                             \
  const uint32_t opstamp_place = (uint32_t)(note) * OPSTAMP_UNIT_SITE_BYTES + (at);           \
  if (OPSTAMP_UNIT_IS_INDIRECT && ((at) & OPSTAMP_UNIT_AT_DATA) != 0)                         \
    OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_VALUE_LOW) = (value);                                      \
  __asm__ __inline__ __volatile__(OPSTAMP_PROBE(probe, "0") "sw %z1, %0"                      \
      : "=m"(OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_IS_INDIRECT ? OPSTAMP_UNIT_STAMP : opstamp_place)) \
      : "rJ"(OPSTAMP_UNIT_IS_INDIRECT ? opstamp_place : (uint32_t)(value)) : "memory");       \
})
#define OPSTAMP_UNIT_WIDE_NOTE(probe, note, low, high) __extension__({                        \
  OPSTAMP_UNIT_PUT(OPSTAMP_PROBE_UNIT_HIGH, "0", OPSTAMP_UNIT_VALUE_HIGH, high);              \
  OPSTAMP_UNIT_NOTE(probe, note, OPSTAMP_UNIT_AT_WIDE_DATA, low);                             \
})

// clang-format on

OPSTAMP_INLINE void opstamp_zone_end(void) { OPSTAMP_UNIT_PUT(OPSTAMP_PROBE_END, "0", OPSTAMP_UNIT_END, 0); }

// Forgets whatever an earlier run left. The stream must have settled. The ring follows the table.
OPSTAMP_INLINE void opstamp_unit_start(volatile struct opstamp_ring* state,
                                       volatile struct opstamp_unit_table* table, uint32_t ring_words,
                                       uint32_t on_full) {
  for (uint32_t note = 0; note < sizeof table->notes / sizeof table->notes[0]; ++note)
    table->notes[note][0].tag = 0;
  table->status.entry.tag = 0;
  state->head = 0;
  state->tail = on_full << OPSTAMP_UNIT_TAIL_ON_FULL_SHIFT;
  OPSTAMP_UNIT_FENCE();
  OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_STATE) = (uint32_t)(uintptr_t)state;
  OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_BUFFER) = (uint32_t)(uintptr_t)table;
  OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_START) = ring_words;
}

// For calibration: the cycles between the ring's last two records, which have no values. The stream has
// settled, and the ring has not wrapped.
OPSTAMP_INLINE uint32_t opstamp_unit_last_cycles(const volatile struct opstamp_ring* state,
                                                 const volatile struct opstamp_unit_table* table) {
  const volatile uint32_t* word =
      (const volatile uint32_t*)(table + 1) + (state->head & OPSTAMP_UNIT_INDEX_MASK) - 1;
  const uint32_t last = *word--;
  if ((word[-1] & 1) != 0 && OPSTAMP_UNIT_KIND(*word) == OPSTAMP_UNIT_KIND_SYSTEM)
    word -= sizeof(struct opstamp_unit_sync) / sizeof *word;
  return (OPSTAMP_UNIT_CLOCK(last) - OPSTAMP_UNIT_CLOCK(*word)) % (1U << OPSTAMP_UNIT_TIME_BITS);
}

OPSTAMP_INLINE void opstamp_unit_total(uint32_t site, const volatile struct opstamp_sum* sum) {
  const uint64_t cycles = sum->total_cycles;
  OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_UNIT_SUM, OPSTAMP_NOTE_SUM, site, sum->count);
  OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_UNIT_NOTE, OPSTAMP_NOTE_SUM_TOTAL, (uint32_t)cycles, cycles >> 32);
  OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_TOTAL, OPSTAMP_NOTE_SUM_RANGE, sum->min_cycles, sum->max_cycles);
}

#endif
