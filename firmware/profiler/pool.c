// For opstamp.c: a buffer's pool of pages, which its streams take in turn, the oldest first. Every step
// leaves memory in a state that the host can read, because a hart may be halted between any two instructions.
#include "sender.c"  // NOLINT(bugprone-suspicious-include)

#ifdef OPSTAMP_PORT_CURSOR_IN_TP
#define IS_IN_TP 1
#else
#define IS_IN_TP 0
#endif

// The start of a buffer. Its arrays follow.
struct opstamp_pool {
  volatile struct opstamp_buffer header;
  struct opstamp_writer* writers;
  volatile struct opstamp_held* held;
  volatile struct opstamp_op_summary* summaries;
  struct opstamp_pool_page* first_page;
  struct opstamp_pool_page* next_page;
  struct opstamp_pool_page* end;
  uint32_t page_bytes;
  uint32_t next_held;
  uint32_t next_summary;
  volatile uint32_t is_paused;
  uint32_t header_sum;  // as opstamp_drain() last sent it
};

#if OPSTAMP_PORT_CLOCK_BITS == 64
#define last_wrap() 0
#define unwrapped(since, clock) ((void)(since), (clock))
#else
// Each hart has a `cycle` and an `mcycle` of its own, but they share `time` and any counter in memory.
#ifdef OPSTAMP_PORT_CLOCK_CSR
#define HAS_OWN_CLOCK (sizeof OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR) != sizeof "time")
#else
#define HAS_OWN_CLOCK 0
#endif

// The time, in sixteenths of the counter's wrap. It is one word, so that harts and handlers can share it.
static volatile uint32_t sixteenths_of[OPSTAMP_PORT_HARTS];

OPSTAMP_INLINE uint32_t last_wrap(void) { return sixteenths_of[HAS_OWN_CLOCK ? OPSTAMP_PORT_HART() : 0]; }

// last_wrap() must have been read before the clock.
static uint64_t unwrapped(uint32_t wrap, uint64_t clock) {
  volatile uint32_t* sixteenths = &sixteenths_of[HAS_OWN_CLOCK ? OPSTAMP_PORT_HART() : 0];
  const uint64_t since = (uint64_t)wrap << (OPSTAMP_PORT_CLOCK_BITS - 4);
  const uint64_t cycle = since + ((clock - since) & (UINT64_MAX >> (64 - OPSTAMP_PORT_CLOCK_BITS)));
  // A task that was preempted here must not set it back.
  const uint32_t later = (uint32_t)(cycle >> (OPSTAMP_PORT_CLOCK_BITS - 4));
  if (later > *sixteenths) *sixteenths = later;
  return cycle;
}
#endif

// The full time, from that way to read the clock's low word.
#define NOW_BY(read_low)                                  \
  __extension__({                                         \
    const uint32_t wrap = last_wrap();                    \
    const uint32_t high = opstamp_port_clock_high();      \
    unwrapped(wrap, opstamp_whole_clock(high, read_low)); \
  })
#define PROBED_NOW(kind) NOW_BY(OPSTAMP_SAMPLE_CLOCK(kind))
OPSTAMP_INLINE uint64_t now(void) { return NOW_BY(opstamp_port_clock_low()); }

OPSTAMP_INLINE uint32_t at_most_32_bits(uint64_t cycles) {
  return cycles >> 32 != 0 ? UINT32_MAX : (uint32_t)cycles;
}

OPSTAMP_INLINE struct opstamp_slot* read_tp(void) {
  struct opstamp_slot* slot;
  __asm__ __volatile__("mv %0, tp" : "=r"(slot)::"memory");
  return slot;
}

OPSTAMP_INLINE void write_tp(struct opstamp_slot* slot) {
  __asm__ __volatile__("mv tp, %0" ::"r"(slot) : "memory");
}

// A stream's cursor is in tp only while the stream runs.
OPSTAMP_INLINE struct opstamp_slot* cursor_of(struct opstamp_writer* writer) {
  if (!IS_IN_TP) return writer->state.cursor.slot;
  struct opstamp_slot* resting = writer->state.tp.slot;
  return resting ? resting : read_tp();
}

OPSTAMP_INLINE void set_cursor(struct opstamp_writer* writer, struct opstamp_slot* slot) {
  if (IS_IN_TP && writer->state.tp.slot) {
    writer->state.tp.slot = slot;
  } else if (IS_IN_TP) {
    write_tp(slot);
  }
  writer->state.cursor.slot = slot;
}

OPSTAMP_INLINE int is_diverted(const struct opstamp_writer* writer, const struct opstamp_slot* cursor) {
  return (uintptr_t)cursor - (uintptr_t)writer->scratch < sizeof writer->scratch;
}

// Gives scratch slots, after which the next marker comes out of line again.
OPSTAMP_INLINE struct opstamp_slot* divert(struct opstamp_writer* writer, uint32_t slots) {
  struct opstamp_slot* cursor = cursor_of(writer);
  if (!is_diverted(writer, cursor)) writer->state.parked.slot = cursor;
  set_cursor(writer, &writer->scratch[3 - slots]);
  return &writer->scratch[3 - slots];
}

OPSTAMP_INLINE uint64_t markers_until(const struct opstamp_writer* writer, const struct opstamp_slot* slot) {
  return load(&writer->page->markers_before) + (uint32_t)(slot - writer->first_slot);
}

OPSTAMP_INLINE struct opstamp_slot* edge_of(const struct opstamp_pool* pool, struct opstamp_pool_page* page) {
  return (struct opstamp_slot*)((char*)page + pool->page_bytes) - 1;
}

// The oldest page that no stream is writing. There are more pages than streams.
OPSTAMP_INLINE struct opstamp_pool_page* take_page(struct opstamp_pool* pool) {
  for (;;) {
    struct opstamp_pool_page* page = pool->next_page;
    struct opstamp_pool_page* next = (struct opstamp_pool_page*)((char*)page + pool->page_bytes);
    pool->next_page = next == pool->end ? pool->first_page : next;
    if (!HAS_TASKS) return page;
    const uint32_t owner = OPSTAMP_PAGE_STREAM(page->state);
    if (owner == OPSTAMP_NO_STREAM || pool->writers[owner].page != page) return page;
  }
}

// The stream's page, if it has one, is full. Gives the new one's first slot.
OPSTAMP_INLINE struct opstamp_slot* open_page(struct opstamp_writer* writer,
                                              volatile struct opstamp_pool_page* page, uint64_t dropped) {
  struct opstamp_pool* pool = writer->pool;
  const uint32_t old_state = page->state;
  const uint32_t state = OPSTAMP_SLOT_EDGE | (uint16_t)(old_state + 1);
  page->old_stream = (uint8_t)OPSTAMP_PAGE_STREAM(old_state);
  page->old_cycles = page->cycles;
  page->old_open_cycle.low = page->open_cycle.low;
  page->old_open_cycle.high = page->open_cycle.high;
  page->state = state | OPSTAMP_NO_STREAM << OPSTAMP_PAGE_STREAM_SHIFT;

  const uint64_t cycle = now();
  store(&page->open_cycle, cycle);
  struct opstamp_pool_page* last = writer->page;
  if (USUALLY(last != NULL)) {
    last->cycles = at_most_32_bits(cycle - load(&last->open_cycle));
    store(&page->markers_before, markers_until(writer, edge_of(pool, last)) + dropped);
    page->sequence = last->sequence + 1;
  } else {
    store(&page->markers_before, dropped);
    page->sequence = 1;
  }
  page->ops_before = writer->state.ops;
  if (!IS_IN_TP) page->stamped_before = writer->state.stamped;
  struct opstamp_slot* first = (struct opstamp_slot*)(page + 1);
  set_cursor(writer, first);
  OPSTAMP_PORT_FENCE();
  page->state = state | writer->number << OPSTAMP_PAGE_STREAM_SHIFT;
  writer->page = (struct opstamp_pool_page*)page;
  writer->first_slot = first;
  return first;
}

static int is_unread(const struct opstamp_pool* pool, const volatile struct opstamp_pool_page* page) {
  const uint32_t owner = OPSTAMP_PAGE_STREAM(page->state);
  return owner != OPSTAMP_NO_STREAM && (int32_t)(page->sequence - pool->writers[owner].state.drained) > 0;
}

// A turn while a host wants no page reused before it has read it. Null if the record is to be dropped.
OUT_OF_LINE struct opstamp_slot* turn_for_host(struct opstamp_writer* writer) {
  struct opstamp_pool* pool = writer->pool;
  struct opstamp_pool_page* const next = pool->next_page;
  volatile struct opstamp_pool_page* page = take_page(pool);
  uint32_t stall_cycles = 0;
  if (RARELY(is_unread(pool, page))) {
    if (pool->header.keeps_unread == 1 + OPSTAMP_ON_FULL_DROP) {
      pool->next_page = next;
      writer->state.has_dropped = 1;
      return NULL;
    }
    const uint64_t since = now();
    // A narrow counter must be read in each of its wraps.
    while (is_unread(pool, page) && pool->header.keeps_unread != 0) now();
    stall_cycles = at_most_32_bits(now() - since);
  }
  OPSTAMP_PORT_FENCE();
  page->stall_cycles = stall_cycles;
  page->turn_flags = OPSTAMP_TURN_FOR_HOST;
  uint64_t dropped = 0;
  if (RARELY(writer->state.has_dropped)) {
    page->turn_flags = OPSTAMP_TURN_FLAGS;
    dropped = load(&writer->state.dropped);
    store(&writer->state.dropped, 0);
    writer->state.has_dropped = 0;
  }
  return open_page(writer, page, dropped);
}

// Gives the new page's first slot, or null.
OUT_OF_LINE struct opstamp_slot* turn(struct opstamp_writer* writer) {
  if (RARELY(writer->pool->header.keeps_unread != 0)) return turn_for_host(writer);
  return open_page(writer, take_page(writer->pool), 0);
}

// A zone that was left open when its op ended will never have an end.
OPSTAMP_INLINE int may_still_end(const struct opstamp_pool* pool, uint32_t stream, uint64_t cycle,
                                 uint32_t word) {
  return (word & OPSTAMP_SLOT_STOP) != 0 || cycle >= load(&pool->writers[stream].op_end_cycle);
}

static int is_held(const struct opstamp_pool* pool, uint32_t number) {
  const volatile struct opstamp_held* held = &pool->held[number];
  const volatile struct opstamp_slot* slot = (const struct opstamp_slot*)((const char*)pool + held->offset);
  return held->offset != 0 && (slot->word & ~OPSTAMP_SLOT_STOP) == opstamp_open_hole(number) &&
         may_still_end(pool, held->stream, load(&held->cycle), held->word);
}

// The slot is an open begin from the page's last use, or the hole that one left. Returns 0 if it may be
// written over after all.
OUT_OF_LINE int hold(struct opstamp_writer* writer, volatile struct opstamp_slot* slot) {
  struct opstamp_pool* pool = writer->pool;
  const struct opstamp_pool_page* page = writer->page;
  const uint32_t offset = (uint32_t)((uintptr_t)slot - (uintptr_t)pool);
  const uint32_t count = pool->header.held.count;
  uint32_t word = slot->word & ~OPSTAMP_SLOT_FLAGS;
  if ((word & OPSTAMP_KIND_MASK) == OPSTAMP_SLOT_HOLE) {
    const uint32_t number = word >> 3;
    if (number >= count || pool->held[number].offset != offset || !is_held(pool, number)) return 0;
    pool->held[number].uses = (uint16_t)page->state;
    return 1;
  }
  struct opstamp_held old;
  if (!opstamp_is_old_begin(page, slot, OPSTAMP_CLOCK_LOW_MASK, &old)) {
    writer->state.clashes = writer->state.clashes + 1;
    return 0;
  }
  word = old.word & ~OPSTAMP_SLOT_OPEN;
  const uint64_t cycle = load(&old.cycle);
  if (!may_still_end(pool, page->old_stream, cycle, word)) return 0;
  for (uint32_t tries = 0; tries < count; ++tries) {
    const uint32_t number = pool->next_held;
    pool->next_held = number + 1 == count ? 0 : number + 1;
    if (is_held(pool, number)) continue;
    volatile struct opstamp_held* held = &pool->held[number];
    held->offset = 0;
    held->word = word;
    store(&held->cycle, cycle);
    held->stream = page->old_stream;
    held->uses = (uint16_t)page->state;
    held->offset = offset;
    slot->word = opstamp_open_hole(number);
    return 1;
  }
  return 0;
}

// Takes one step from a slot that has flags, or that lies too near one. Null if there is no page.
OPSTAMP_INLINE struct opstamp_slot* step(struct opstamp_writer* writer, struct opstamp_slot* slot,
                                         int may_hold) {
  const uint32_t word = ((volatile struct opstamp_slot*)slot)->word;
  if (RARELY((uintptr_t)slot - (uintptr_t)writer->page >= writer->pool->page_bytes)) {
    if (writer->page) writer->state.clashes = writer->state.clashes + 1;
    return turn(writer);
  }
  if (USUALLY((word & OPSTAMP_SLOT_EDGE) != 0)) return turn(writer);
  if ((word & OPSTAMP_SLOT_FLAGS) == 0) {
    ((volatile struct opstamp_slot*)slot)->word = OPSTAMP_SLOT_HOLE;
  } else if ((word & OPSTAMP_SLOT_OPEN) == 0 || !may_hold || !hold(writer, slot)) {
    *opstamp_flags_of(slot) = 0;
    return slot;
  }
  writer->first_slot += 1;
  set_cursor(writer, slot + 1);
  return slot + 1;
}

OPSTAMP_INLINE int are_free(struct opstamp_slot* first, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (*opstamp_flags_of(first + i) != 0) return 0;
  }
  return 1;
}

// Moves the cursor to `count` free slots in a row, and gives it. Null if there is no page. Interrupts are let
// in between the steps.
OUT_OF_LINE struct opstamp_slot* make_room(struct opstamp_writer* writer, uint32_t count) {
  struct opstamp_slot* slot = cursor_of(writer);
  if (is_diverted(writer, slot) && writer->page) set_cursor(writer, slot = writer->state.parked.slot);
  // Only a pool that is nearly all open zones takes this many steps.
  for (uint32_t steps = 0; slot && !are_free(slot, count); ++steps) {
    const uintptr_t before = lock();
    slot = step(writer, slot, steps < 1000);
    unlock(before);
  }
  return slot;
}

// A control record's first two slots. The caller has made room for `count`, and then moves the cursor.
OPSTAMP_INLINE void write_control(struct opstamp_writer* writer, volatile struct opstamp_slot* record,
                                  uint32_t word, uint64_t cycle, uint32_t value) {
  record[0].word = word;
  record[0].value = (uint32_t)cycle;
  // The clock's bits 32 to 52, above the 3 bits of the kind.
  record[1].word = (uint32_t)(cycle >> 32) << 11 >> 8 | OPSTAMP_SLOT_MORE;
  record[1].value = value;
  writer->first_slot += 2;
}

// The stream's markers so far, when it has no room for a record.
OUT_OF_LINE uint64_t markers_when_full(const struct opstamp_writer* writer) {
  return (writer->page ? markers_until(writer, edge_of(writer->pool, writer->page)) : 0) +
         load(&writer->state.dropped);
}

// Room for a control record of two slots.
OPSTAMP_INLINE struct opstamp_slot* room_for_control(struct opstamp_writer* writer,
                                                     struct opstamp_slot* slot) {
  if (USUALLY((*opstamp_flags_of(slot) | *opstamp_flags_of(slot + 1)) == 0)) return slot;
  return make_room(writer, 2);
}
