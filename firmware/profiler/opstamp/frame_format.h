// What is taken from a standalone buffer, as frames. opstamp_drain() sends them, each with a checksum. The
// testbench link and the reader of dumps make the same ones, and a capture holds them. docs/formats.md.
#ifndef OPSTAMP_FRAME_FORMAT_H
#define OPSTAMP_FRAME_FORMAT_H

#include <opstamp/buffer_format.h>

#define OPSTAMP_FRAME_MAGIC 0x46504FC7U  // "\xC7OPF"
#define OPSTAMP_FRAME_MAX_BYTES 332U     // of one that firmware sends, with its checksum

// What follows a frame's header:
#define OPSTAMP_FRAME_BUFFER 1U     // a struct opstamp_buffer, less its magic
#define OPSTAMP_FRAME_STATE 2U      // a struct opstamp_stream_state. It voids the stream's earlier sums
#define OPSTAMP_FRAME_SUMS 3U       // struct opstamp_unwritten_sum, for those that no total has yet
#define OPSTAMP_FRAME_SUMMARIES 4U  // struct opstamp_op_summary
#define OPSTAMP_FRAME_HELD 5U   // struct opstamp_held, for the next slots. A word may have OPSTAMP_SLOT_OPEN
#define OPSTAMP_FRAME_SLOTS 6U  // a struct opstamp_slots_frame, and whole records from one page
#define OPSTAMP_FRAME_END 7U    // a struct opstamp_end_frame: the hart's frames so far agree with each other
#define OPSTAMP_FRAME_UNIT_TABLE 8U  // an offset in words, and the stamp unit's table from there
#define OPSTAMP_FRAME_UNIT_WORDS 9U  // the next words of its ring

// Flags of slots, beside their page's OPSTAMP_TURN_FLAGS:
#define OPSTAMP_FRAME_STARTS_PAGE 1U
#define OPSTAMP_FRAME_FOLLOWS_DAMAGE 4U  // which the host has reported
// Of a state. The host could not find the stream's last markers, and has reported it.
#define OPSTAMP_FRAME_IS_CUT 1U
// Of the unit's words. The ring had overtaken the reader.
#define OPSTAMP_FRAME_FOLLOWS_SKIP 1U

struct opstamp_frame {
  uint32_t magic;
  uint8_t version;  // of the buffer
  uint8_t kind;
  uint8_t flags;
  uint8_t hart;
  uint8_t level;
  uint8_t stream;
  uint16_t bytes;   // that follow; a multiple of 4
  uint32_t number;  // among those that the hart has sent, from 0
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_frame) == 16);

// Where its first slot lies, and the stream's counts until there.
struct opstamp_slots_frame {
  uint32_t sequence;  // of the page
  uint32_t offset;    // in the buffer
  uint32_t ops_before;
  uint32_t stamped_before;
  struct opstamp_wide markers_before;
  struct opstamp_wide open_cycle;  // these two are the page's
  uint32_t stall_cycles;
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_slots_frame) == 36);

// The start of a struct opstamp_sum.
struct opstamp_unwritten_sum {
  struct opstamp_wide total_cycles;
  uint32_t count;
  uint32_t min_cycles;
  uint32_t max_cycles;
  uint32_t site;
};
OPSTAMP_PIN(opstamp_unwritten_sum, site, OPSTAMP_DUMP_SUM_SITE_OFFSET);

// Times, or 0 from a host, which reads while the hart stands still.
struct opstamp_end_frame {
  struct opstamp_wide first_cycle;  // the frames have all that was recorded before this
  struct opstamp_wide last_cycle;   // and nothing that was after this
};

// The slots of the record that starts with this word, or 0 if none does.
static inline uint32_t opstamp_record_slots(uint32_t word) {
  const uint32_t kind = word & OPSTAMP_KIND_MASK;
  if (kind == OPSTAMP_SLOT_MORE || (word & ~(OPSTAMP_SLOT_OPEN | OPSTAMP_SLOT_STOP)) >> 24 != 0) return 0;
  if (kind != OPSTAMP_SLOT_CONTROL) return kind == OPSTAMP_SLOT_DATA ? 3 : 1;
  word &= ~OPSTAMP_SLOT_FLAGS;
  if (word == OPSTAMP_RECORD_TOTAL) return OPSTAMP_RECORD_TOTAL_SLOTS;
  if (word == OPSTAMP_RECORD_LAUNCH) return 3;
  return word >= OPSTAMP_RECORD_OP_BEGIN && word <= OPSTAMP_RECORD_SKIPPED ? 2 : 0;
}

// Moves a place on past the slot that has this word.
static inline void opstamp_pass_slot(struct opstamp_slots_frame* place, uint32_t word) {
  const uint32_t kind = word & OPSTAMP_KIND_MASK;
  const int is_marker = kind <= OPSTAMP_SLOT_EVENT || kind == OPSTAMP_SLOT_DATA;
  word &= ~OPSTAMP_SLOT_FLAGS;
  place->offset += sizeof(struct opstamp_slot);
  if (word == OPSTAMP_RECORD_OP_BEGIN || word == OPSTAMP_RECORD_LAUNCH) ++place->ops_before;
  if (is_marker && kind != OPSTAMP_SLOT_BEGIN) ++place->stamped_before;
  if ((is_marker || word == OPSTAMP_RECORD_TOTAL) && ++place->markers_before.low == 0)
    ++place->markers_before.high;
}

// The place of a page's first slot. `offset` is the page's.
static inline void opstamp_enter_page(struct opstamp_slots_frame* place,
                                      const volatile struct opstamp_pool_page* page, uint32_t offset) {
  place->sequence = page->sequence;
  place->offset = offset + (uint32_t)sizeof *page;
  place->ops_before = page->ops_before;
  place->stamped_before = page->stamped_before;
  place->markers_before.low = page->markers_before.low;
  place->markers_before.high = page->markers_before.high;
  place->open_cycle.low = page->open_cycle.low;
  place->open_cycle.high = page->open_cycle.high;
  place->stall_cycles = page->stall_cycles;
}

// Whether the slot is an open begin from its page's last use, which the ring has yet to go around. If so,
// this fills in its word and time. `mask` has the bits of the clock that a marker holds.
static inline int opstamp_is_old_begin(const volatile struct opstamp_pool_page* page,
                                       const volatile struct opstamp_slot* slot, uint32_t mask,
                                       volatile struct opstamp_held* held) {
  const uint32_t word = slot->word & ~OPSTAMP_SLOT_STOP;
  const uint32_t age = (slot->value - page->old_open_cycle.low) & mask;
  if ((word & (OPSTAMP_SLOT_FLAGS | OPSTAMP_KIND_MASK)) != OPSTAMP_SLOT_OPEN + OPSTAMP_SLOT_BEGIN ||
      page->old_stream == OPSTAMP_NO_STREAM || age > page->old_cycles)
    return 0;
  held->word = page->old_cycles >= mask ? word | OPSTAMP_SLOT_STOP : word;
  held->cycle.low = page->old_open_cycle.low + age;
  held->cycle.high = page->old_open_cycle.high + (held->cycle.low < age ? 1 : 0);
  held->stream = page->old_stream;
  return 1;
}

// What stands in the slot of a held begin, while its zone is open.
static inline uint32_t opstamp_open_hole(uint32_t number) {
  return OPSTAMP_SLOT_OPEN | number << 3 | OPSTAMP_SLOT_HOLE;
}

#endif
