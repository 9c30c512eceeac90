// Markers in plain C, with the cursor in memory, for a target that cannot spare `tp` and `gp`.
// The port declares these before it includes this header:
//   uint32_t opstamp_port_clock_low(void);
//   volatile struct opstamp_place* opstamp_port_cursor(void);
//   OPSTAMP_PORT_SITE(number, name), a site's address, and OPSTAMP_PORT_SUM(number, name), its running sum
#ifndef OPSTAMP_MARKERS_MEMORY_H
#define OPSTAMP_MARKERS_MEMORY_H

struct opstamp_place {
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

OPSTAMP_INLINE uint32_t* opstamp_make_room(void) {
  if (__builtin_expect(opstamp_cursor() >= opstamp_limit(), 0)) opstamp_next_page();
  return opstamp_cursor();
}

OPSTAMP_INLINE void opstamp_emit(uint32_t site, uint32_t kind, uint64_t value) {
  uint32_t* record = opstamp_make_room();
  record[0] = site | kind;
  record[1] = opstamp_port_clock_low();
  if (kind == OPSTAMP_KIND_DATA) {
    record[2] = (uint32_t)value;
    record[3] = (uint32_t)(value >> 32);
  }
  opstamp_move_cursor(record + opstamp_record_words(kind));
}

OPSTAMP_INLINE void opstamp_zone_end(void) {
  uint32_t* record = opstamp_make_room();
  record[0] = opstamp_port_clock_low() << 1;
  opstamp_move_cursor(record + 1);
}

#define OPSTAMP_EMIT_BEGIN(number, name) opstamp_emit(OPSTAMP_PORT_SITE(number, name), OPSTAMP_KIND_BEGIN, 0)
#define OPSTAMP_EMIT_EVENT(number, name) opstamp_emit(OPSTAMP_PORT_SITE(number, name), OPSTAMP_KIND_EVENT, 0)
#define OPSTAMP_EMIT_DATA(number, name, value) \
  opstamp_emit(OPSTAMP_PORT_SITE(number, name), OPSTAMP_KIND_DATA, value)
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
