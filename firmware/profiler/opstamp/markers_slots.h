// For standalone.h: the markers, which write the slots of buffer_format.h.
//
// A marker tests its slot's flags, writes it, and then moves the cursor, so a halted hart shows all of it or
// none. Any flag sends it out of line first: at a page's edge, at the begin of a zone that is still open, and
// whenever nothing is being recorded. Each task has a cursor of its own, so it may be preempted anywhere.
#ifndef OPSTAMP_MARKERS_SLOTS_H
#define OPSTAMP_MARKERS_SLOTS_H

#include <opstamp/frame_format.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OPSTAMP_NAMED_DEPTH 8

// How far opstamp_drain() has come in a stream.
struct opstamp_sent {
  struct opstamp_slots_frame next;  // its sequence is 0 before the first
  struct opstamp_pool_page* page;
  uint32_t state_sum;
  uint32_t summaries;  // the serial of the last
};

// One stream, as markers and opstamp.c see it.
struct opstamp_writer {
  volatile struct opstamp_stream_state state;
  struct opstamp_slot scratch[4];  // where markers go that are not recorded. The last is an edge
  struct opstamp_pool* pool;       // null if it records nothing
  volatile struct opstamp_wide* strays;
  struct opstamp_pool_page* page;
  struct opstamp_slot* first_slot;  // of that page, less one for each of its slots that starts no marker
  struct opstamp_sum* sums;
  const volatile uint32_t* key;  // to this writer's `changes` while it has an op, or else to task 0's
  volatile uint32_t changes;     // of its op, from 1
  uint32_t sums_bytes;
  uint32_t number;
  uint32_t named_depth;  // of its OPSTAMP_BEGINs, of which these are the outermost:
  struct opstamp_wide op_end_cycle;
  struct opstamp_slot* named_begins[OPSTAMP_NAMED_DEPTH];
  uint32_t names[OPSTAMP_NAMED_DEPTH];
  struct opstamp_sent sent;
};

// Each hart's running stream.
extern struct opstamp_writer* volatile opstamp_writers[OPSTAMP_PORT_HARTS];
extern struct opstamp_sum opstamp_spare_sum;

void opstamp_named_begin(uint32_t word, uint32_t name);
void opstamp_named_end(uint32_t word, uint32_t name);

#ifdef __cplusplus
}
#endif

OPSTAMP_INLINE struct opstamp_writer* opstamp_this_writer(void) {
  return opstamp_writers[OPSTAMP_PORT_HART()];
}

// What a marker asks for out of line. An end gives its begin's address.
#define OPSTAMP_FOR_BEGIN 1U
#define OPSTAMP_FOR_EVENT 2U
#define OPSTAMP_FOR_DATA 3U
#define OPSTAMP_FOR_SUMS 4U

// Gives the slot to write, or for sums, null if they are not being recorded. Unlike a C call, this leaves a
// function with markers a leaf. A null writer is the running one.
OPSTAMP_INLINE struct opstamp_slot* opstamp_ask(struct opstamp_writer* writer, uintptr_t request) {
  struct opstamp_slot* answer;
  register struct opstamp_writer* whose __asm__("a5") = writer;
  __asm__ __volatile__("mv t2, %1\ncall t0, opstamp_out_of_line\nmv %0, t2"
                       : "=r"(answer)
                       : "r"(request), "r"(whose)
                       : "t0", "t1", "t2", "memory");
  return answer;
}

OPSTAMP_INLINE volatile uint8_t* opstamp_flags_of(struct opstamp_slot* slot) {
  return (volatile uint8_t*)slot + OPSTAMP_SLOT_FLAGS_BYTE;
}

struct opstamp_zone_scope {
  struct opstamp_slot* begin;
  struct opstamp_writer* writer;
};

#ifdef OPSTAMP_PORT_CURSOR_IN_TP
#include <opstamp/markers_tp.h>
#else
#include <opstamp/markers_cursor.h>
#endif

OPSTAMP_INLINE void opstamp_leave_slots_zone(const struct opstamp_zone_scope* scope) {
  opstamp_stamp_end(scope->writer, scope->begin);
  *opstamp_flags_of(scope->begin) = 0;
}

// A sum zone that has no slot adds to a spare one, and the host says so.
OPSTAMP_INLINE struct opstamp_sum* opstamp_sum_at(uint32_t site) {
  struct opstamp_writer* writer = opstamp_this_writer();
  const uint32_t offset = site & (OPSTAMP_DUMP_SUM_SITE - 1);
  if (offset >= writer->sums_bytes) return &opstamp_spare_sum;
  if (__builtin_expect(writer->state.sums_key != *writer->key, 0) && !opstamp_ask(writer, OPSTAMP_FOR_SUMS))
    return &opstamp_spare_sum;
  struct opstamp_sum* sum = (struct opstamp_sum*)((char*)writer->sums + offset);
  sum->padding[0] = site;
  return sum;
}
OPSTAMP_PIN(opstamp_sum, padding, OPSTAMP_DUMP_SUM_SITE_OFFSET);

// clang-format off

#define OPSTAMP_SLOT_WORD(number, name, kind) __extension__({                            \
  OPSTAMP_DEFINE_SITE(OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES, number, name);          \
  OPSTAMP_SITE_PLUS(number, (kind) + OPSTAMP_SLOT_CHECK(OPSTAMP_SITE_CHECK(name), OPSTAMP_SITE_BITS)); \
})

// Its check is of its line alone.
#define OPSTAMP_FUNCTION_WORD(number, kind) __extension__({                              \
  OPSTAMP_DEFINE_FUNCTION_SITE(number);                                                  \
  OPSTAMP_SITE_PLUS(number, (kind) + OPSTAMP_SLOT_CHECK(OPSTAMP_SITE_CHECK(""), OPSTAMP_SITE_BITS)); \
})

// These are macros so that the probe on the read of the clock can name the site: a label, or "0".
#define OPSTAMP_STAMP(request, write, kind, site, word, ...) __extension__({             \
  const uint32_t opstamp_first = word;                                                   \
  struct opstamp_zone_scope opstamp_place = opstamp_take_place(request);                 \
  write(&opstamp_place, opstamp_first, OPSTAMP_PROBED_CLOCK(kind, site) __VA_ARGS__);    \
  opstamp_place;                                                                         \
})
#define OPSTAMP_STAMP_BEGIN(site, word) \
  OPSTAMP_STAMP(OPSTAMP_FOR_BEGIN, opstamp_write_begin, OPSTAMP_PROBE_BEGIN, site, word, )
#define OPSTAMP_STAMP_EVENT(kind, site, word) \
  ((void)OPSTAMP_STAMP(OPSTAMP_FOR_EVENT, opstamp_write_event, kind, site, word, ))
#define OPSTAMP_STAMP_DATA(site, word, value) __extension__({                            \
  const uint64_t opstamp_value = value;                                                  \
  (void)OPSTAMP_STAMP(OPSTAMP_FOR_DATA, opstamp_write_data, OPSTAMP_PROBE_DATA, site, word, , opstamp_value); \
})
// clang-format on

#define OPSTAMP_OPEN_BEGIN (OPSTAMP_SLOT_OPEN + OPSTAMP_SLOT_BEGIN)
#define OPSTAMP_SCOPE_OF(number, word)                                      \
  __attribute__((cleanup(opstamp_leave_slots_zone),                         \
                 unused)) struct opstamp_zone_scope opstamp_zone_##number = \
      OPSTAMP_STAMP_BEGIN(OPSTAMP_SITE(number), word)
#define OPSTAMP_ZONE_AT(number, name) \
  OPSTAMP_SCOPE_OF(number, OPSTAMP_SLOT_WORD(number, name, OPSTAMP_OPEN_BEGIN))
#define OPSTAMP_FUNCTION_ZONE_AT(number) \
  OPSTAMP_SCOPE_OF(number, OPSTAMP_FUNCTION_WORD(number, OPSTAMP_OPEN_BEGIN))
#define OPSTAMP_EMIT_EVENT(number, name)                         \
  OPSTAMP_STAMP_EVENT(OPSTAMP_PROBE_EVENT, OPSTAMP_SITE(number), \
                      OPSTAMP_SLOT_WORD(number, name, OPSTAMP_SLOT_EVENT))
#define OPSTAMP_EMIT_DATA(number, name, value) \
  OPSTAMP_STAMP_DATA(OPSTAMP_SITE(number), OPSTAMP_SLOT_WORD(number, name, OPSTAMP_SLOT_DATA), value)

#define OPSTAMP_NAME_HASH(name) OPSTAMP_DUMP_HASH("" name, sizeof("" name), 0)
#define OPSTAMP_BEGIN_AT(number, name) \
  opstamp_named_begin(OPSTAMP_SLOT_WORD(number, name, OPSTAMP_SLOT_BEGIN), OPSTAMP_NAME_HASH(name))
#define OPSTAMP_END_AT(number, name) \
  opstamp_named_end(OPSTAMP_SLOT_WORD(number, name, OPSTAMP_SLOT_NAMED_END), OPSTAMP_NAME_HASH(name))

#endif
