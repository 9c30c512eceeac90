// For markers_slots.h: markers whose cursor is in `tp`, which the compiler never allocates. Out of line, the
// cursor is moved to the slot that a marker is to write.
#ifndef OPSTAMP_MARKERS_TP_H
#define OPSTAMP_MARKERS_TP_H

OPSTAMP_INLINE void opstamp_take_slot(uintptr_t request) {
  uintptr_t flags;
  __asm__ __volatile__("lbu %0, 3(tp)" : "=r"(flags)::"memory");
  if (__builtin_expect(flags != 0, 0)) opstamp_ask(NULL, request);
}

OPSTAMP_INLINE void opstamp_take_data_slots(void) {
  uintptr_t flags[3];
  __asm__ __inline__ __volatile__("lbu %0, 3(tp)\nlbu %1, 11(tp)\nlbu %2, 19(tp)"
                                  : "=r"(flags[0]), "=r"(flags[1]), "=r"(flags[2])::"memory");
  if (__builtin_expect((flags[0] | flags[1] | flags[2]) != 0, 0)) opstamp_ask(NULL, OPSTAMP_FOR_DATA);
  opstamp_this_writer()->first_slot += 2;
}

// The place itself is in tp.
OPSTAMP_INLINE struct opstamp_zone_scope opstamp_take_place(uintptr_t request) {
  struct opstamp_zone_scope place;
  place.begin = NULL;
  place.writer = NULL;
  if (request == OPSTAMP_FOR_DATA) {
    opstamp_take_data_slots();
  } else {
    opstamp_take_slot(request);
  }
  return place;
}

// The time is stored first, so that an open begin never has a stale one.
OPSTAMP_INLINE void opstamp_write_begin(struct opstamp_zone_scope* place, uint32_t word, uint32_t clock) {
  __asm__ __inline__ __volatile__("sw %1, 4(tp)\nsw %2, 0(tp)\nmv %0, tp\naddi tp, tp, 8"
                                  : "=r"(place->begin)
                                  : "r"(clock), "r"(word)
                                  : "memory");
}

OPSTAMP_INLINE void opstamp_stamp_end(struct opstamp_writer* writer, struct opstamp_slot* begin) {
  (void)writer;
  opstamp_take_slot((uintptr_t)begin);
  const uint32_t clock = OPSTAMP_SAMPLE_CLOCK(OPSTAMP_PROBE_END);
  __asm__ __inline__ __volatile__("sw %0, 4(tp)\nsh %1, 0(tp)\naddi tp, tp, 8" ::"r"(clock), "r"(begin)
                                  : "memory");
}

OPSTAMP_INLINE void opstamp_write_event(struct opstamp_zone_scope* place, uint32_t word, uint32_t clock) {
  (void)place;
  __asm__ __inline__ __volatile__("sw %0, 4(tp)\nsw %1, 0(tp)\naddi tp, tp, 8" ::"r"(clock), "r"(word)
                                  : "memory");
}

OPSTAMP_INLINE void opstamp_write_data(struct opstamp_zone_scope* place, uint32_t word, uint32_t clock,
                                       uint64_t value) {
  (void)place;
  // clang-format off
  __asm__ __inline__ __volatile__(
      "sw %0, 4(tp)\nsw %1, 0(tp)\n"
      OPSTAMP_PROBE(OPSTAMP_PROBE_VALUE_LOW, "0") "sw %2, 12(tp)\nsw %4, 8(tp)\n"
      OPSTAMP_PROBE(OPSTAMP_PROBE_VALUE_HIGH, "0") "sw %3, 20(tp)\nsw %4, 16(tp)\naddi tp, tp, 24"
      :: "r"(clock), "r"(word), "r"((uint32_t)value), "r"((uint32_t)(value >> 32)), "r"(OPSTAMP_SLOT_MORE)
      : "memory");
  // clang-format on
}

#endif
