// For standalone.h: the markers of firmware whose port names a stamp unit.
#ifndef OPSTAMP_STANDALONE_UNIT_H
#define OPSTAMP_STANDALONE_UNIT_H

#define OPSTAMP_UNIT_FENCE OPSTAMP_PORT_FENCE
#include <opstamp/frame_format.h>
#include <opstamp/markers_unit.h>

#ifdef __cplusplus
extern "C" {
#endif

// A hart's sum zones.
struct opstamp_unit_sums {
  struct opstamp_sum* first;
  volatile uint32_t bytes;   // 0 outside an op
  volatile uint32_t passed;  // how many this op has used
};

extern struct opstamp_unit_sums opstamp_unit_sums[OPSTAMP_PORT_HARTS];
extern struct opstamp_sum opstamp_spare_sum;

#ifdef __cplusplus
}
#endif

// A sum zone that has no slot adds to a spare one, and the host says so.
OPSTAMP_INLINE struct opstamp_sum* opstamp_sum_at(uint32_t site) {
  struct opstamp_unit_sums* sums = &opstamp_unit_sums[OPSTAMP_PORT_HART()];
  const uint32_t offset = site & (OPSTAMP_DUMP_SUM_SITE - 1);
  if (__builtin_expect(offset >= sums->bytes, 0)) {
    OPSTAMP_PASS_PROBE(OPSTAMP_PROBE_SUM_PAUSED);
    return &opstamp_spare_sum;
  }
  struct opstamp_sum* sum = (struct opstamp_sum*)((char*)sums->first + offset);
  if (__builtin_expect(sum->padding[0] == 0, 0)) {
    // A pass that was open at the last op's end has been added since.
    opstamp_clear_sum(sum);
    sum->padding[0] = site;
    sums->passed = sums->passed + 1;
  }
  return sum;
}

// The unit's end names no zone, so a note before each of these lets the host pair them by name.
#define OPSTAMP_UNIT_NAME(number, name)                                                \
  OPSTAMP_DEFINE_UNIT_SITE(number, OPSTAMP_NAMED_MARK name);                           \
  OPSTAMP_UNIT_NOTE(OPSTAMP_PROBE_UNIT_NOTE, OPSTAMP_NOTE_NAMED, OPSTAMP_UNIT_AT_DATA, \
                    OPSTAMP_LABEL_PLUS(OPSTAMP_SITE(number), 0))
#define OPSTAMP_BEGIN_AT(number, name)                                        \
  __extension__({                                                             \
    OPSTAMP_UNIT_NAME(number, name);                                          \
    OPSTAMP_UNIT_MARK(OPSTAMP_PROBE_BEGIN, number, OPSTAMP_UNIT_AT_BEGIN, 0); \
  })
#define OPSTAMP_END_AT(number, name) \
  __extension__({                    \
    OPSTAMP_UNIT_NAME(number, name); \
    opstamp_zone_end();              \
  })

#endif
