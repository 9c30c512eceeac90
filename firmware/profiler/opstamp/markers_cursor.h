// For markers_slots.h: markers whose cursor is in memory.
//
// A handler without OPSTAMP_INTERRUPT() that comes between a marker's load of the cursor and its store has
// its own markers written over. `stamped` then counts more than the page holds, which is how the host finds
// out.
#ifndef OPSTAMP_MARKERS_CURSOR_H
#define OPSTAMP_MARKERS_CURSOR_H

#define OPSTAMP_BARRIER() __asm__ __volatile__("" ::: "memory")

OPSTAMP_INLINE struct opstamp_slot* opstamp_take_slot(struct opstamp_writer* writer, uintptr_t request) {
  struct opstamp_slot* slot = writer->state.cursor.slot;
  return __builtin_expect(*opstamp_flags_of(slot) == 0, 1) ? slot : opstamp_ask(writer, request);
}

OPSTAMP_INLINE void opstamp_count_and_pass(struct opstamp_writer* writer, struct opstamp_slot* next) {
  writer->state.cursor.slot = next;
  writer->state.stamped = writer->state.stamped + 1;
}

// The time is stored first, so that an open begin never has a stale one.
OPSTAMP_INLINE struct opstamp_zone_scope opstamp_stamp_begin(uint32_t word) {
  struct opstamp_zone_scope scope;
  scope.writer = opstamp_this_writer();
  scope.begin = opstamp_take_slot(scope.writer, OPSTAMP_FOR_BEGIN);
  ((volatile struct opstamp_slot*)scope.begin)->value = opstamp_port_clock_low();
  ((volatile struct opstamp_slot*)scope.begin)->word = word;
  scope.writer->state.cursor.slot = scope.begin + 1;
  OPSTAMP_BARRIER();
  return scope;
}

OPSTAMP_INLINE void opstamp_stamp_end(struct opstamp_writer* writer, struct opstamp_slot* begin) {
  OPSTAMP_BARRIER();
  // A task that has moved to another hart must not write to the first one's buffer.
  if (OPSTAMP_PORT_HARTS > 1 && OPSTAMP_PORT_TASKS > 1) writer = opstamp_this_writer();
  struct opstamp_slot* slot = opstamp_take_slot(writer, (uintptr_t)begin);
  ((volatile struct opstamp_slot*)slot)->value = opstamp_port_clock_low();
  __asm__ __volatile__("sh %1, 0(%0)" ::"r"(slot), "r"(begin) : "memory");
  opstamp_count_and_pass(writer, slot + 1);
}

OPSTAMP_INLINE void opstamp_stamp_event(uint32_t word) {
  struct opstamp_writer* writer = opstamp_this_writer();
  struct opstamp_slot* slot = opstamp_take_slot(writer, OPSTAMP_FOR_EVENT);
  ((volatile struct opstamp_slot*)slot)->value = opstamp_port_clock_low();
  ((volatile struct opstamp_slot*)slot)->word = word;
  opstamp_count_and_pass(writer, slot + 1);
}

OPSTAMP_INLINE void opstamp_stamp_data(uint32_t word, uint64_t value) {
  struct opstamp_writer* writer = opstamp_this_writer();
  struct opstamp_slot* slot = writer->state.cursor.slot;
  if (__builtin_expect(
          (*opstamp_flags_of(slot) | *opstamp_flags_of(slot + 1) | *opstamp_flags_of(slot + 2)) != 0, 0))
    slot = opstamp_ask(writer, OPSTAMP_FOR_DATA);
  volatile struct opstamp_slot* record = slot;
  record[0].value = opstamp_port_clock_low();
  record[0].word = word;
  record[1].value = (uint32_t)value;
  record[1].word = OPSTAMP_SLOT_MORE;
  record[2].value = (uint32_t)(value >> 32);
  record[2].word = OPSTAMP_SLOT_MORE;
  writer->first_slot += 2;
  opstamp_count_and_pass(writer, slot + 3);
}

#endif
