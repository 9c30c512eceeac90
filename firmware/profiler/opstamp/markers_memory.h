// Markers in plain C, with the cursor in memory, for a target that cannot spare `tp` and `gp`.
// The port declares these before it includes this header:
//   uint32_t opstamp_port_clock_low(void);
//   volatile struct opstamp_place* opstamp_port_cursor(void);
//   OPSTAMP_PORT_SITE(number, name), a site's address, and OPSTAMP_PORT_SUM(number, name), its running sum
#ifndef OPSTAMP_MARKERS_MEMORY_H
#define OPSTAMP_MARKERS_MEMORY_H

struct __attribute__((may_alias)) opstamp_place {
  uint32_t* next;
  uint32_t* limit;
};

OPSTAMP_INLINE uint32_t* opstamp_cursor(void) { return opstamp_port_cursor()->next; }
OPSTAMP_INLINE uint32_t* opstamp_limit(void) { return opstamp_port_cursor()->limit; }

// The cursor moves after the words that it passes, so a halted core shows all of a marker or none.
OPSTAMP_INLINE void opstamp_move_cursor(uint32_t* next) {
  __asm__ __volatile__("" ::: "memory");
  opstamp_port_cursor()->next = next;
}

OPSTAMP_INLINE void opstamp_set_cursor(uint32_t* next, uint32_t* limit) {
  opstamp_move_cursor(next);
  opstamp_port_cursor()->limit = limit;
}

#ifndef OPSTAMP_PORT_TURN
#define OPSTAMP_PORT_TURN() opstamp_next_page()
#endif

OPSTAMP_INLINE uint32_t* opstamp_make_room(volatile struct opstamp_place* place) {
  uint32_t* record = place->next;
  if (__builtin_expect(record < place->limit, 1)) return record;
  OPSTAMP_PORT_TURN();
  return place->next;
}

OPSTAMP_INLINE void opstamp_emit(uint32_t first_word, uint32_t kind, uint64_t value) {
  volatile struct opstamp_place* place = opstamp_port_cursor();
  uint32_t* record = opstamp_make_room(place);
  record[0] = first_word;
  record[1] = opstamp_port_clock_low();
  if (kind == OPSTAMP_KIND_DATA) {
    record[2] = (uint32_t)value;
    record[3] = (uint32_t)(value >> 32);
  }
  __asm__ __volatile__("" ::: "memory");
  place->next = record + (kind == OPSTAMP_KIND_DATA ? 4 : 2);
}

OPSTAMP_INLINE void opstamp_zone_end(void) {
  __asm__ __volatile__("" ::: "memory");
  volatile struct opstamp_place* place = opstamp_port_cursor();
  uint32_t* record = opstamp_make_room(place);
  record[0] = opstamp_port_clock_low() << 1;
  __asm__ __volatile__("" ::: "memory");
  place->next = record + 1;
}

#ifndef OPSTAMP_PORT_FIRST_WORD
#define OPSTAMP_PORT_FIRST_WORD(number, name, kind) (OPSTAMP_PORT_SITE(number, name) | (kind))
#endif
#define OPSTAMP_EMIT(number, name, kind, value) \
  opstamp_emit(OPSTAMP_PORT_FIRST_WORD(number, name, kind), kind, value)
#define OPSTAMP_EMIT_BEGIN(number, name) OPSTAMP_EMIT(number, name, OPSTAMP_KIND_BEGIN, 0)
#define OPSTAMP_EMIT_FUNCTION_BEGIN(number) OPSTAMP_EMIT_BEGIN(number, __func__)
#define OPSTAMP_EMIT_EVENT(number, name) OPSTAMP_EMIT(number, name, OPSTAMP_KIND_EVENT, 0)
#define OPSTAMP_EMIT_DATA(number, name, value) OPSTAMP_EMIT(number, name, OPSTAMP_KIND_DATA, value)
#define OPSTAMP_START_SUM(number, name) \
  { OPSTAMP_PORT_SUM(number, name), opstamp_port_clock_low() }

// There are no probes here, so these markers cannot be audited.
#define OPSTAMP_SAMPLE_CLOCK(probe) opstamp_port_clock_low()
#define OPSTAMP_ADVANCE(probe, bytes) opstamp_move_cursor(opstamp_cursor() + (bytes) / sizeof(uint32_t))
#define OPSTAMP_STORE(probe, place, value)   \
  do {                                       \
    __asm__ __volatile__("" ::: "memory");   \
    *(volatile uint32_t*)&(place) = (value); \
  } while (0)

#endif
