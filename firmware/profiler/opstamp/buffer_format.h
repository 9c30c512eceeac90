// A standalone buffer, which says all that a reader of a raw memory dump needs. docs/formats.md describes it.
// Version 2 lacks the fields that say so. dump_format.h has version 1, and the constants that they share.
#ifndef OPSTAMP_BUFFER_FORMAT_H
#define OPSTAMP_BUFFER_FORMAT_H

#include <opstamp/dump_format.h>
#include <opstamp/unit_format.h>

#define OPSTAMP_BUFFER_VERSION 3
#define OPSTAMP_UNIT_BUFFER_VERSION 4
#define OPSTAMP_BUFFER_TASKS 64
#define OPSTAMP_BUFFER_NAME_BYTES 24
#define OPSTAMP_BUFFER_MIN_PAGE_BYTES 256U
#define OPSTAMP_BUFFER_MAX_PAGE_BYTES 2048U

// A record is one or more slots. The first one's value is the clock's low word.
struct __attribute__((may_alias)) opstamp_slot {
  uint32_t word;
  uint32_t value;
};

// A word's top byte is its flags. A marker writes only over a slot that has none.
#define OPSTAMP_SLOT_FLAGS_BYTE 3
#define OPSTAMP_SLOT_OPEN 0x01000000U  // a begin whose zone has not ended, so the ring goes around it
#define OPSTAMP_SLOT_EDGE 0x40000000U  // of a page
#define OPSTAMP_SLOT_STOP 0x80000000U  // recording has been switched off
#define OPSTAMP_SLOT_FLAGS 0xFF000000U

// Its low three bits are its kind. Above those, a marker has its site's address and then a check of the site.
#define OPSTAMP_SLOT_END 0U    // the low 16 bits are those of its begin's address, and the next 8 are stale
#define OPSTAMP_SLOT_BEGIN 1U  // these three are as in version 1
#define OPSTAMP_SLOT_EVENT 3U  //
#define OPSTAMP_SLOT_DATA 5U   // then two more slots: the value's low and high words
#define OPSTAMP_SLOT_NAMED_END 2U  // an OPSTAMP_END whose begin the firmware does not have at hand
#define OPSTAMP_SLOT_HOLE 4U     // no record. An open one has the number of a struct opstamp_held above this
#define OPSTAMP_SLOT_MORE 6U     // a further slot of a record
#define OPSTAMP_SLOT_CONTROL 7U  // no marker, but for a total. Its number is above this

// A control record's second slot has the clock's next 21 bits above its kind, and this as its value:
#define OPSTAMP_RECORD_OP_BEGIN OPSTAMP_CONTROL(1U)   // the op id
#define OPSTAMP_RECORD_OP_END OPSTAMP_CONTROL(2U)     // nothing
#define OPSTAMP_RECORD_CLOCK OPSTAMP_CONTROL(3U)      // nothing
#define OPSTAMP_RECORD_TOTAL OPSTAMP_CONTROL(4U)      // a sum zone's site; then its other words, as below
#define OPSTAMP_RECORD_SWITCH OPSTAMP_CONTROL(5U)     // the task that runs from here
#define OPSTAMP_RECORD_INTERRUPT OPSTAMP_CONTROL(6U)  // the cycles since the handler began, at most 2^32 - 1
#define OPSTAMP_RECORD_SKIPPED OPSTAMP_CONTROL(7U)    // nothing. Some of the last two were not recorded
#define OPSTAMP_RECORD_LAUNCH OPSTAMP_CONTROL(8U)     // the op id; a third slot has its launch's serial
#define OPSTAMP_RECORD_CLOCK_BITS 53
// After the first two: count, total (two), min, max, and when the first of the op's sum zones began (two).
#define OPSTAMP_RECORD_TOTAL_SLOTS 9U

#define OPSTAMP_NO_STREAM 0xFFU
// The stream's number in a pool page's `state`.
#define OPSTAMP_PAGE_STREAM_SHIFT 16
#define OPSTAMP_PAGE_STREAM(state) ((state) >> OPSTAMP_PAGE_STREAM_SHIFT & 0xFF)

// Times and addresses, as words, so that firmware never moves one through a floating-point register.
struct opstamp_wide {
  uint32_t low;
  uint32_t high;
};

#define OPSTAMP_TURN_FOLLOWS_DROP 2U  // no page was free, so markers or ops were dropped
#define OPSTAMP_TURN_FOR_HOST 8U
#define OPSTAMP_TURN_FLAGS (OPSTAMP_TURN_FOLLOWS_DROP | OPSTAMP_TURN_FOR_HOST)

// A page of the pool belongs to one stream at a time. Slots follow this, and the last is an edge.
struct opstamp_pool_page {
  uint32_t state;     // an edge, with the stream's number in bits 16 to 23, and the count of its uses below
  uint32_t sequence;  // among the stream's pages, from 1
  struct opstamp_wide open_cycle;
  struct opstamp_wide markers_before;  // in the stream
  uint32_t ops_before;
  uint32_t stamped_before;  // the stream's `stamped`
  uint32_t cycles;          // until the stream's next page opened, at most 2^32 - 1
  // Of its last use. Open begins from then may still lie beyond the cursor.
  uint32_t old_cycles;
  struct opstamp_wide old_open_cycle;
  uint16_t old_stream;
  // Of a turn while a host kept unread pages: OPSTAMP_TURN_*, and how long the stream waited for this one.
  uint16_t turn_flags;
  uint32_t stall_cycles;
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_pool_page) == 56);

// An open begin that the ring has gone around.
struct opstamp_held {
  uint32_t offset;  // of its slot in the buffer; 0 while this is being written
  uint32_t word;    // with OPSTAMP_SLOT_STOP if its time may be short by whole wraps
  struct opstamp_wide cycle;
  uint32_t stream;
  uint32_t uses;  // of the slot's page, when the ring last came by
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_held) == 24);

// An op, which outlasts its pages.
struct opstamp_op_summary {
  uint32_t serial;  // among its stream's ops, from 1; 0 while this is being written
  uint32_t op_id;
  uint32_t stream;
  uint32_t launch_serial;  // from its launch message, or 0
  struct opstamp_wide begin_cycle;
  struct opstamp_wide end_cycle;
  struct opstamp_wide markers_before;  // in the stream, at its begin and at its end
  struct opstamp_wide markers_after;
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_op_summary) == 48);

// The state of one task's markers, of an interrupt level's, or of a hart's task switches. It starts with
// pointers, each in 8 bytes, of which a reader takes the low word.
union opstamp_pointer {
  struct opstamp_slot* slot;
  struct opstamp_pool_page* page;
  struct opstamp_wide address;
};

struct opstamp_stream_state {
  union opstamp_pointer cursor;  // outside the pool while markers are not recorded; stale while it is in tp
  union opstamp_pointer parked;  // where the cursor then was
  union opstamp_pointer tp;      // the cursor that was in tp, or null if it still is
  uint32_t stamped;              // markers but begins, counted apart from the cursor, unless that is in tp
  uint32_t clashes;              // signs that a handler wrote to this stream
  uint32_t ops;                  // how many have begun. The next four are of the last
  uint32_t has_op;
  uint32_t op_id;
  uint32_t has_skipped;  // a switch or an interrupt. For task 0: one that no stream could record
  struct opstamp_wide op_cycle;
  struct opstamp_wide op_markers_before;
  struct opstamp_wide handler_cycle;  // when the running handler began
  uint32_t is_in_handler;
  uint32_t sums_key;  // 0 unless its sum zones have passes that no total has yet
  struct opstamp_wide sums_cycle;
  struct opstamp_wide strays;  // markers outside an op
  char name[OPSTAMP_BUFFER_NAME_BYTES];
  // From version 3:
  uint32_t launch_serial;       // of the last op
  uint32_t drained;             // a host writes here the sequence of the last page that it has read
  struct opstamp_wide dropped;  // markers since its page was full, which its next page will count
  uint32_t has_dropped;         // likewise, but of any record
  uint32_t reserved;
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_stream_state) == 144);
OPSTAMP_PIN(opstamp_stream_state, launch_serial, 120);

// What one marker adds to the zones around it, in cycles for OPSTAMP_COST_PASSES of them.
#define OPSTAMP_COST_PASSES 32U
struct opstamp_costs {
  uint32_t zone;
  uint32_t event;
  uint32_t data;
  uint32_t sum_zone;
  uint32_t page_turn;
  uint32_t empty_zone;  // what an empty one reads
  uint32_t empty_sum_zone;
  uint32_t turn_for_host;  // from version 3
};

// An array in the buffer.
struct opstamp_array {
  uint32_t offset;
  uint32_t count;
  uint32_t stride_bytes;
};

struct opstamp_buffer {
  uint32_t bytes;  // that the firmware gave it
  uint32_t clock_bits;
  uint32_t site_bits;  // of a marker's word, its kind included. The check has the rest, up to 24
  uint32_t cursor_is_in_tp;
  uint32_t magic[3];  // from here to `level`, as in version 1
  uint32_t version;
  struct opstamp_wide address;
  struct opstamp_wide code_address;  // of opstamp_start
  uint32_t hart;
  uint32_t level;
  struct opstamp_wide clock_hz;
  struct opstamp_array streams;  // a task's number is its stream's. With several, the last has the switches
  struct opstamp_array sums;     // `count` slots of 32 bytes for each task, a stride apart
  struct opstamp_array held;
  struct opstamp_array summaries;
  struct opstamp_array pages;
  uint32_t stop_cause;  // these four are from opstamp_stopped_at(), if stop_cycle is not 0
  uint32_t stop_value;
  uint32_t stop_task;
  struct opstamp_wide stop_pc;
  struct opstamp_wide stop_cycle;
  struct opstamp_wide unbuffered;  // markers in interrupts that had no buffer
  struct opstamp_wide untracked;   // markers in tasks past OPSTAMP_PORT_TASKS
  struct opstamp_costs costs;
  char name[OPSTAMP_BUFFER_NAME_BYTES];  // of the hart, or empty
  uint8_t levels[OPSTAMP_DUMP_HARTS];    // how many buffers each hart is known to have
  // From version 3:
  uint32_t keeps_unread;  // a host writes 1 + OPSTAMP_ON_FULL_STALL or _DROP here, or 0 to overwrite
  uint32_t harts;         // OPSTAMP_PORT_HARTS
  struct opstamp_wide start_cycle;    // of the hart's opstamp_start
  struct opstamp_wide table_address;  // of OPSTAMP_BUFFER_TABLE
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_buffer) == 312);
OPSTAMP_PIN(opstamp_buffer, keeps_unread, 288);
OPSTAMP_PIN(opstamp_buffer, magic, 16);
OPSTAMP_PIN(opstamp_buffer, address, 32);
OPSTAMP_PIN(opstamp_buffer, hart, 48);
OPSTAMP_PIN(opstamp_buffer, streams, 64);
OPSTAMP_PIN(opstamp_buffer, pages, 112);

// The start of a buffer that the stamp unit fills. Its sums follow, and then the unit's table and ring. Its
// `pages` are the ring's words, and it has no held begins and no summaries.
struct opstamp_unit_buffer {
  struct opstamp_buffer header;
  uint32_t padding[2];
  struct opstamp_ring ring;
  struct opstamp_stream_state state;  // a reader uses only has_skipped, which any interrupt sets
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_unit_buffer) == 496);
OPSTAMP_PIN(opstamp_unit_buffer, ring, 320);

// The symbol of an array with OPSTAMP_DUMP_LEVELS pointers for each hart: its buffers, or null.
#define OPSTAMP_BUFFER_TABLE "opstamp_buffers"

// A site's check is the top of the 12 bits that version 1 has.
#define OPSTAMP_SLOT_CHECK(check, site_bits) ((check) >> (7 + (site_bits)) << (site_bits))

#endif
