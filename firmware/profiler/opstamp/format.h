// What the profiler leaves in device memory: rings of pages, and the records in them.
// C and C++, for firmware and host alike. docs/formats.md describes it.
#ifndef OPSTAMP_FORMAT_H
#define OPSTAMP_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define OPSTAMP_STATIC_ASSERT(condition) static_assert(condition, "this changes the format version")
#else
#define OPSTAMP_STATIC_ASSERT(condition) _Static_assert(condition, "this changes the format version")
#endif

#define OPSTAMP_PIN(type, field, offset) OPSTAMP_STATIC_ASSERT(offsetof(struct type, field) == (offset))

#define OPSTAMP_FORMAT_VERSION 1

// A record's first word gives its kind. An even word is a zone's end: the clock, shifted left by one.
// Any other is a site's address, or a control record's number, above three bits of kind.
#define OPSTAMP_KIND_MASK 7U
#define OPSTAMP_KIND_BEGIN 1U  // then the low clock
#define OPSTAMP_KIND_EVENT 3U  // then the low clock
#define OPSTAMP_KIND_DATA 5U   // then the low clock, and the value's low and high words
#define OPSTAMP_KIND_CONTROL 7U
#define OPSTAMP_CONTROL(number) ((number) << 3 | OPSTAMP_KIND_CONTROL)
#define OPSTAMP_KERNEL_BEGIN OPSTAMP_CONTROL(1U)  // then the clock's low and high words
#define OPSTAMP_KERNEL_END OPSTAMP_CONTROL(2U)    // likewise
#define OPSTAMP_CLOCK OPSTAMP_CONTROL(3U)         // likewise; not a marker, only a fixed point in time
#define OPSTAMP_TOTAL OPSTAMP_CONTROL(4U)         // a struct opstamp_total

// No site's address has these bits, so most noise is no marker.
#define OPSTAMP_NOT_SITE_MASK 0xFF000000U

// The bits of the clock that every marker has.
#define OPSTAMP_CLOCK_MASK 0x7FFFFFFFU

struct opstamp_total {
  uint32_t kind;
  uint32_t clock_low;
  uint32_t site;
  uint32_t count;
  uint32_t total_low_cycles;
  uint32_t total_high_cycles;
  uint32_t min_cycles;
  uint32_t max_cycles;
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_total) == 32);
OPSTAMP_PIN(opstamp_total, kind, 0);
OPSTAMP_PIN(opstamp_total, clock_low, 4);
OPSTAMP_PIN(opstamp_total, site, 8);
OPSTAMP_PIN(opstamp_total, count, 12);
OPSTAMP_PIN(opstamp_total, total_low_cycles, 16);
OPSTAMP_PIN(opstamp_total, total_high_cycles, 20);
OPSTAMP_PIN(opstamp_total, min_cycles, 24);
OPSTAMP_PIN(opstamp_total, max_cycles, 28);

// The length of the record that starts with `first`, or 0 if no record starts so.
static inline uint32_t opstamp_record_words(uint32_t first) {
  if ((first & 1) == 0) return 1;
  if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_DATA) return 4;
  if ((first & OPSTAMP_KIND_MASK) != OPSTAMP_KIND_CONTROL) return 2;
  if (first == OPSTAMP_KERNEL_BEGIN || first == OPSTAMP_KERNEL_END || first == OPSTAMP_CLOCK) return 3;
  return first == OPSTAMP_TOTAL ? sizeof(struct opstamp_total) / 4 : 0;
}

// A page's `extent` is its length in bytes, header included, below these flags.
#define OPSTAMP_PAGE_BYTES_MASK 0xFFFFU
#define OPSTAMP_PAGE_FIRST 0x010000U    // of its launch: open_cycle starts the firmware zone
#define OPSTAMP_PAGE_LAST 0x020000U     // of its launch: close_cycle ends the firmware zone
#define OPSTAMP_PAGE_CLOSED 0x040000U   // without it the RISC was halted, and the host filled in the end
#define OPSTAMP_PAGE_STALLED 0x080000U  // the RISC waited for this page, from the last one's close
#define OPSTAMP_PAGE_GAP 0x100000U      // a struct opstamp_gap
#define OPSTAMP_PAGE_FLAGS 0x1F0000U

// A page holds records of one launch, and all that a decoder needs to start there.
struct opstamp_page {
  uint32_t extent;
  uint32_t sequence;  // from 1, counting discarded pages too
  uint32_t op_id;
  uint32_t serial;
  uint64_t open_cycle;
  uint64_t close_cycle;
  uint32_t image;     // whose sites the records name
  uint32_t stream;    // always 0; an interrupt's markers have a ring of their own
  uint32_t trace_id;  // 0 outside a trace
  uint32_t replay;
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_page) == 48);
OPSTAMP_PIN(opstamp_page, extent, 0);
OPSTAMP_PIN(opstamp_page, sequence, 4);
OPSTAMP_PIN(opstamp_page, op_id, 8);
OPSTAMP_PIN(opstamp_page, serial, 12);
OPSTAMP_PIN(opstamp_page, open_cycle, 16);
OPSTAMP_PIN(opstamp_page, close_cycle, 24);
OPSTAMP_PIN(opstamp_page, image, 32);
OPSTAMP_PIN(opstamp_page, stream, 36);
OPSTAMP_PIN(opstamp_page, trace_id, 40);
OPSTAMP_PIN(opstamp_page, replay, 44);

// A page turns once no more than this is left, so the longest inline marker always fits.
#define OPSTAMP_PAGE_SLACK_BYTES 12U
#define OPSTAMP_MIN_PAGE_BYTES 512U
#define OPSTAMP_MAX_PAGE_BYTES 2048U

// How many of the zones that cross each edge of a gap stay whole. The outermost are kept.
#define OPSTAMP_GAP_DEPTH 16U

#define OPSTAMP_GAP_KERNEL_BEGIN 1U
#define OPSTAMP_GAP_KERNEL_END 2U
#define OPSTAMP_GAP_AMBIGUOUS 4U      // the times in end_cycles and begin_cycles may be short by whole wraps
#define OPSTAMP_GAP_CORRUPT 8U        // a page held something other than records
#define OPSTAMP_GAP_LACKS_HALVES 16U  // from the stamp unit: it has no end, and no begin whose site is 0

// What remains of a run of discarded pages. The header has the first one's sequence and opening, and
// the last one's close.
struct opstamp_gap {
  struct opstamp_page page;
  uint32_t pages;
  uint32_t slot;     // the ring's head when the first of them was current
  uint32_t slots;    // how many of them had been published
  uint32_t flags;    // OPSTAMP_GAP_*
  uint32_t ends;     // of zones that began before the gap
  uint32_t begins;   // of zones still open after it
  uint64_t markers;  // all in those pages, kept below or not, but for the kernel zone's
  uint64_t record_bytes;
  uint64_t kernel_begin_cycle;
  uint64_t kernel_end_cycle;
  uint64_t end_cycles[OPSTAMP_GAP_DEPTH];    // the last of `ends`: number n is at n % OPSTAMP_GAP_DEPTH
  uint64_t begin_cycles[OPSTAMP_GAP_DEPTH];  // the first of `begins`
  uint32_t begin_sites[OPSTAMP_GAP_DEPTH];
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_gap) == 424);
OPSTAMP_PIN(opstamp_gap, pages, 48);
OPSTAMP_PIN(opstamp_gap, slot, 52);
OPSTAMP_PIN(opstamp_gap, slots, 56);
OPSTAMP_PIN(opstamp_gap, flags, 60);
OPSTAMP_PIN(opstamp_gap, ends, 64);
OPSTAMP_PIN(opstamp_gap, begins, 68);
OPSTAMP_PIN(opstamp_gap, markers, 72);
OPSTAMP_PIN(opstamp_gap, record_bytes, 80);
OPSTAMP_PIN(opstamp_gap, kernel_begin_cycle, 88);
OPSTAMP_PIN(opstamp_gap, kernel_end_cycle, 96);
OPSTAMP_PIN(opstamp_gap, end_cycles, 104);
OPSTAMP_PIN(opstamp_gap, begin_cycles, 232);
OPSTAMP_PIN(opstamp_gap, begin_sites, 360);

// A ring's pages are followed by two gaps. The firmware updates the spare one and then switches, so
// that one is whole wherever the RISC is halted.
#define OPSTAMP_GAP_AREA_BYTES (2 * sizeof(struct opstamp_gap))

// The state of one ring. `head` and `tail` count slots for ever; slot n is page n % pages.
// Each side writes its own 16 bytes, the most that a transfer moves at once.
struct opstamp_ring {
  uint32_t head;    // slots published, and so the slot being filled
  uint32_t sealed;  // the head at the end of the last launch
  uint32_t gap;     // 0, or which of the two gaps is in use, from 1
  uint32_t reserved_for_firmware;
  uint32_t tail;  // slots that the host has read
  uint32_t reserved_for_host[3];
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_ring) == 32);
OPSTAMP_PIN(opstamp_ring, head, 0);
OPSTAMP_PIN(opstamp_ring, sealed, 4);
OPSTAMP_PIN(opstamp_ring, gap, 8);
OPSTAMP_PIN(opstamp_ring, tail, 16);

#define OPSTAMP_ON_FULL_STALL 0U
#define OPSTAMP_ON_FULL_DROP 1U
#define OPSTAMP_ON_FULL_OVERWRITE 2U

#endif
