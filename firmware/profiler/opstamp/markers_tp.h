// For markers_slots.h: markers whose cursor is in `tp`, which the compiler never allocates. Out of line, the
// cursor is moved to the slot that a marker is to write.
#ifndef OPSTAMP_MARKERS_TP_H
#define OPSTAMP_MARKERS_TP_H

OPSTAMP_INLINE void opstamp_take_slot(uintptr_t request) {
  uintptr_t flags;
  __asm__ __volatile__("lbu %0, 3(tp)" : "=r"(flags)::"memory");
  if (__builtin_expect(flags != 0, 0)) opstamp_ask(NULL, request);
}

// The time is stored first, so that an open begin never has a stale one.
OPSTAMP_INLINE struct opstamp_zone_scope opstamp_stamp_begin(uint32_t word) {
  struct opstamp_zone_scope scope;
  scope.writer = NULL;
  opstamp_take_slot(OPSTAMP_FOR_BEGIN);
  __asm__ __inline__ __volatile__("sw %1, 4(tp)\nsw %2, 0(tp)\nmv %0, tp\naddi tp, tp, 8"
                                  : "=r"(scope.begin)
                                  : "r"(opstamp_port_clock_low()), "r"(word)
                                  : "memory");
  return scope;
}

OPSTAMP_INLINE void opstamp_stamp_end(struct opstamp_writer* writer, struct opstamp_slot* begin) {
  (void)writer;
  opstamp_take_slot((uintptr_t)begin);
  __asm__ __inline__ __volatile__(
      "sw %0, 4(tp)\nsh %1, 0(tp)\naddi tp, tp, 8" ::"r"(opstamp_port_clock_low()), "r"(begin)
      : "memory");
}

OPSTAMP_INLINE void opstamp_stamp_event(uint32_t word) {
  opstamp_take_slot(OPSTAMP_FOR_EVENT);
  __asm__ __inline__ __volatile__(
      "sw %0, 4(tp)\nsw %1, 0(tp)\naddi tp, tp, 8" ::"r"(opstamp_port_clock_low()), "r"(word)
      : "memory");
}

OPSTAMP_INLINE void opstamp_stamp_data(uint32_t word, uint64_t value) {
  uintptr_t flags[3];
  __asm__ __inline__ __volatile__("lbu %0, 3(tp)\nlbu %1, 11(tp)\nlbu %2, 19(tp)"
                                  : "=r"(flags[0]), "=r"(flags[1]), "=r"(flags[2])::"memory");
  if (__builtin_expect((flags[0] | flags[1] | flags[2]) != 0, 0)) opstamp_ask(NULL, OPSTAMP_FOR_DATA);
  opstamp_this_writer()->first_slot += 2;
  __asm__ __inline__ __volatile__(
      "sw %0, 4(tp)\nsw %1, 0(tp)\nsw %2, 12(tp)\nsw %4, 8(tp)\nsw %3, 20(tp)\nsw %4, 16(tp)\naddi tp, tp, "
      "24" ::"r"(opstamp_port_clock_low()),
      "r"(word), "r"((uint32_t)value), "r"((uint32_t)(value >> 32)), "r"(OPSTAMP_SLOT_MORE)
      : "memory");
}

#endif
