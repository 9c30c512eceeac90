// For markers_slots.h: markers whose cursor is in memory.
//
// A handler without OPSTAMP_INTERRUPT() that comes between a marker's load of the cursor and its store has
// its own markers written over. `stamped` then counts more than the page holds, which is how the host finds
// out.
#ifndef OPSTAMP_MARKERS_CURSOR_H
#define OPSTAMP_MARKERS_CURSOR_H

#define OPSTAMP_BARRIER() __asm__ __volatile__("" ::: "memory")

OPSTAMP_INLINE void opstamp_count_and_pass(struct opstamp_writer* writer, struct opstamp_slot* next) {
  writer->state.cursor.slot = next;
  writer->state.stamped = writer->state.stamped + 1;
}

OPSTAMP_INLINE struct opstamp_zone_scope opstamp_take_place(uintptr_t request) {
  struct opstamp_zone_scope place;
  place.writer = opstamp_this_writer();
  struct opstamp_slot* slot = place.writer->state.cursor.slot;
  uint32_t flags = *opstamp_flags_of(slot);
  if (request == OPSTAMP_FOR_DATA) flags |= *opstamp_flags_of(slot + 1) | *opstamp_flags_of(slot + 2);
  place.begin = __builtin_expect(flags == 0, 1) ? slot : opstamp_ask(place.writer, request);
  return place;
}

// The time is stored first, so that an open begin never has a stale one.
OPSTAMP_INLINE void opstamp_write_begin(struct opstamp_zone_scope* place, uint32_t word, uint32_t clock) {
  ((volatile struct opstamp_slot*)place->begin)->value = clock;
  ((volatile struct opstamp_slot*)place->begin)->word = word;
  place->writer->state.cursor.slot = place->begin + 1;
  OPSTAMP_BARRIER();
}

OPSTAMP_INLINE void opstamp_stamp_end(struct opstamp_writer* writer, struct opstamp_slot* begin) {
  OPSTAMP_BARRIER();
  // A task that has moved to another hart must not write to the first one's buffer.
  if (OPSTAMP_PORT_HARTS > 1 && OPSTAMP_PORT_TASKS > 1) writer = opstamp_this_writer();
  struct opstamp_slot* slot = writer->state.cursor.slot;
  if (__builtin_expect(*opstamp_flags_of(slot) != 0, 0)) slot = opstamp_ask(writer, (uintptr_t)begin);
  ((volatile struct opstamp_slot*)slot)->value = OPSTAMP_SAMPLE_CLOCK(OPSTAMP_PROBE_END);
  __asm__ __volatile__("sh %1, 0(%0)" ::"r"(slot), "r"(begin) : "memory");
  opstamp_count_and_pass(writer, slot + 1);
}

OPSTAMP_INLINE void opstamp_write_event(struct opstamp_zone_scope* place, uint32_t word, uint32_t clock) {
  ((volatile struct opstamp_slot*)place->begin)->value = clock;
  ((volatile struct opstamp_slot*)place->begin)->word = word;
  opstamp_count_and_pass(place->writer, place->begin + 1);
}

OPSTAMP_INLINE void opstamp_write_data(struct opstamp_zone_scope* place, uint32_t word, uint32_t clock,
                                       uint64_t value) {
  volatile struct opstamp_slot* record = place->begin;
  record[0].value = clock;
  record[0].word = word;
  OPSTAMP_PROBED_STORE(OPSTAMP_PROBE_VALUE_LOW, record[1].value, (uint32_t)value);
  record[1].word = OPSTAMP_SLOT_MORE;
  OPSTAMP_PROBED_STORE(OPSTAMP_PROBE_VALUE_HIGH, record[2].value, (uint32_t)(value >> 32));
  record[2].word = OPSTAMP_SLOT_MORE;
  place->writer->first_slot += 2;
  opstamp_count_and_pass(place->writer, place->begin + 3);
}

#endif
