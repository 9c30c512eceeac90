// The hardware stamp unit: its registers, and what it leaves in memory. C and C++, for firmware and host
// alike. docs/stamp-unit.md describes it, and opstamp_stamp_pkg.sv gives the RTL the same numbers.
#ifndef OPSTAMP_UNIT_FORMAT_H
#define OPSTAMP_UNIT_FORMAT_H

#include <opstamp/format.h>

// Byte offsets in a stream's window.
#define OPSTAMP_UNIT_WINDOW_BYTES 0x40000
#define OPSTAMP_UNIT_STAMP 0x00  // acts as a store to the offset that is written here
#define OPSTAMP_UNIT_END 0x04
#define OPSTAMP_UNIT_VALUE_LOW 0x08  // for data through STAMP
#define OPSTAMP_UNIT_VALUE_HIGH 0x0C
#define OPSTAMP_UNIT_STATE 0x10   // the address of a struct opstamp_ring, of which it uses head and tail
#define OPSTAMP_UNIT_BUFFER 0x14  // the address of a struct opstamp_unit_table, which the ring follows
#define OPSTAMP_UNIT_START 0x18   // the ring's words
#define OPSTAMP_UNIT_SETTLE 0x1C  // any access waits until memory has all that the stream took
#define OPSTAMP_UNIT_CLOCK_LOW 0x20
#define OPSTAMP_UNIT_CLOCK_HIGH 0x24

// Each site has a word for each kind of marker.
#define OPSTAMP_UNIT_SITE_BYTES 16
#define OPSTAMP_UNIT_AT_BEGIN 0
#define OPSTAMP_UNIT_AT_EVENT 4
#define OPSTAMP_UNIT_AT_DATA 8
#define OPSTAMP_UNIT_AT_WIDE_DATA 12

// The first sites are notes, which are no markers. Those from FIRST_TABLE_NOTE keep their latest in the
// table. An even one of those opens something, and an odd one closes it. A marker's site is FIRST_SITE on
// from its address.
#define OPSTAMP_UNIT_FIRST_NOTE 4
#define OPSTAMP_UNIT_FIRST_TABLE_NOTE 8
#define OPSTAMP_UNIT_FIRST_SITE 16
#define OPSTAMP_UNIT_SITES_OFFSET (OPSTAMP_UNIT_FIRST_SITE * OPSTAMP_UNIT_SITE_BYTES)

// What firmware means by them. A sum zone's total is three notes, with these low and high words:
#define OPSTAMP_NOTE_SUM 4        // its site, its count
#define OPSTAMP_NOTE_SUM_TOTAL 5  // its cycles
#define OPSTAMP_NOTE_SUM_RANGE 6  // min, max
// On the tile, in this order:
#define OPSTAMP_NOTE_IMAGE 8
#define OPSTAMP_NOTE_TRACE 11   // trace id, replay
#define OPSTAMP_NOTE_LAUNCH 10  // op id, serial
#define OPSTAMP_NOTE_KERNEL_BEGIN 13
#define OPSTAMP_NOTE_KERNEL_END 15
#define OPSTAMP_NOTE_LAUNCH_END 9  // how many totals came before it
// In standalone firmware, op n uses a pair by turns, so that the table has the last four ops.
#define OPSTAMP_NOTE_OP_BEGIN(n) (8 + (n) % 4 * 2)  // op id, serial
#define OPSTAMP_NOTE_OP_END(n) (9 + (n) % 4 * 2)    // n; the totals that follow, and above those, all so far
#define OPSTAMP_NOTE_TOTALS_BITS 6
#define OPSTAMP_NOTE_NAMED 7  // the site of the OPSTAMP_BEGIN or OPSTAMP_END that follows

// A word with its low bit set is a part of a record, and holds 31 bits of it. Any other is a tag, which ends
// one.
#define OPSTAMP_UNIT_KIND(tag) ((tag) >> 1 & 3U)
#define OPSTAMP_UNIT_SITE(tag) ((tag) >> 3 & 0x3FFFU)
#define OPSTAMP_UNIT_CLOCK(tag) ((tag) >> 17)
#define OPSTAMP_UNIT_TIME_BITS 15
#define OPSTAMP_UNIT_KIND_SYSTEM 0U
#define OPSTAMP_UNIT_KIND_BEGIN 1U
#define OPSTAMP_UNIT_KIND_EVENT 2U
#define OPSTAMP_UNIT_KIND_DATA 3U  // after three parts, with the value from its low bits up
// A system record has one of these, and then 12 bits of depth, in place of a site.
#define OPSTAMP_UNIT_SYSTEM_END 1U
#define OPSTAMP_UNIT_SYSTEM_SYNC 2U
#define OPSTAMP_UNIT_SYSTEM_STALL 3U  // until the next record
#define OPSTAMP_UNIT_MAX_DEPTH 0xFFFU

// A record's place among the stream's markers, and all of its time. The parts hold 44 bits of the count of
// markers before it, and then the clock's upper 49.
struct opstamp_unit_entry {
  uint32_t parts[3];
  uint32_t tag;
};

static inline uint64_t opstamp_unit_cycle(const volatile struct opstamp_unit_entry* entry) {
  return ((uint64_t)(entry->parts[2] >> 1) << 18 | entry->parts[1] >> 14) << OPSTAMP_UNIT_TIME_BITS |
         OPSTAMP_UNIT_CLOCK(entry->tag);
}

// All that a reader needs to start at the record that follows. The first two parts hold each depth's bank, in
// 32 bits; the least depth since the last stored record, in 12; whether any was lost since; and the count of
// table notes, in 16.
struct opstamp_unit_sync {
  uint32_t parts[2];
  struct opstamp_unit_entry entry;
};

#define OPSTAMP_UNIT_TABLE_DEPTH 16
#define OPSTAMP_UNIT_BANKS 4

// What outlasts the ring. Firmware clears its notes and its status before it starts the stream.
struct opstamp_unit_table {
  struct opstamp_unit_entry begins[OPSTAMP_UNIT_TABLE_DEPTH][OPSTAMP_UNIT_BANKS];
  struct opstamp_unit_entry notes[8][2];  // the second has a value in place of the place and the time
  struct opstamp_unit_sync status;        // after loss that no record follows yet; it has no time
  uint32_t padding[2];
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_unit_table) == 1312);
OPSTAMP_PIN(opstamp_unit_table, notes, 1024);
OPSTAMP_PIN(opstamp_unit_table, status, 1280);

// The head and the tail are places in the ring: a word's index, and above that, a count of laps.
#define OPSTAMP_UNIT_INDEX_BITS 18
#define OPSTAMP_UNIT_INDEX_MASK 0x3FFFFU
#define OPSTAMP_UNIT_PLACE_MASK 0x3FFFFFFFU
#define OPSTAMP_UNIT_HEAD_HAS_LOST 0x40000000U
#define OPSTAMP_UNIT_HEAD_IS_BUSY 0x80000000U  // it may be writing over this many words beyond:
#define OPSTAMP_UNIT_LEAD_WORDS 160U
#define OPSTAMP_UNIT_TAIL_ON_FULL_SHIFT 30

// The words from one place to another, in a ring of that size. It multiplies by adding, as RV32I must.
static inline uint32_t opstamp_unit_distance(uint32_t from, uint32_t to, uint32_t ring_words) {
  const uint32_t from_index = from & OPSTAMP_UNIT_INDEX_MASK;
  const uint32_t to_index = to & OPSTAMP_UNIT_INDEX_MASK;
  const uint32_t is_lower = to_index < from_index ? 1 : 0;
  uint32_t words = to_index - from_index + (is_lower ? ring_words : 0);
  uint32_t laps = ((to >> OPSTAMP_UNIT_INDEX_BITS) - (from >> OPSTAMP_UNIT_INDEX_BITS) - is_lower) &
                  OPSTAMP_UNIT_PLACE_MASK >> OPSTAMP_UNIT_INDEX_BITS;
  for (; laps != 0; laps >>= 1, ring_words <<= 1) words += (laps & 1) != 0 ? ring_words : 0;
  return words;
}

#define OPSTAMP_UNIT_MIN_RING_WORDS 256U
// Under "drop", these last words are kept for the ends of kept zones, for totals and for closing notes.
#define OPSTAMP_UNIT_DROP_ROOM 160U

// An ELF file has this symbol if its markers go through the unit.
#define OPSTAMP_UNIT_SYMBOL "opstamp_uses_stamp_unit"

#endif
