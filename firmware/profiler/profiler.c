// The ring of pages behind the markers. Every step leaves memory in a state that the host can read,
// because a RISC may be halted between any two instructions.
#include <opstamp/profiler.h>

#include "gap.h"

OPSTAMP_INLINE struct opstamp_page* following(const struct opstamp_stream* stream,
                                              struct opstamp_page* page) {
  char* next = (char*)page + stream->config.page_bytes;
  return (struct opstamp_page*)(next == (char*)stream->gaps ? stream->config.buffer : next);
}

OPSTAMP_INLINE void set_flags(struct opstamp_stream* stream, struct opstamp_page* page, uint32_t flags) {
  stream->page_flags = flags | OPSTAMP_PAGE_CLOSED;
  OPSTAMP_STORE(OPSTAMP_PROBE_PAGE_FLAGS, page->extent, flags);
}

// The sequence number is stored last: until then the host takes the slot for an old page.
OPSTAMP_INLINE void open_page(struct opstamp_stream* stream, uint32_t flags) {
  struct opstamp_page* page = stream->page;
  char* limit = (char*)page + stream->config.page_bytes - OPSTAMP_PAGE_SLACK_BYTES;
  opstamp_set_cursor((uint32_t*)(page + 1), (uint32_t*)limit);
  set_flags(stream, page, flags);
  OPSTAMP_STORE(OPSTAMP_PROBE_OP_ID, page->op_id, stream->launch.op_id);
  OPSTAMP_STORE(OPSTAMP_PROBE_IMAGE, page->image, stream->launch.image);
  page->serial = stream->launch.serial;
  page->stream = 0;
  page->trace_id = stream->launch.trace_id;
  page->replay = stream->launch.replay;
  page->open_cycle = opstamp_clock_now();
  OPSTAMP_STORE(OPSTAMP_PROBE_PAGE_OPEN, page->sequence, ++stream->sequence);
}

OPSTAMP_INLINE void close_page(struct opstamp_stream* stream, uint32_t flags) {
  struct opstamp_page* page = stream->page;
  const uint32_t bytes = (uint32_t)((char*)opstamp_cursor() - (char*)page);
  page->close_cycle = opstamp_clock_now();
  OPSTAMP_STORE(OPSTAMP_PROBE_PAGE_CLOSE, page->extent, stream->page_flags | flags | bytes);
}

OPSTAMP_INLINE void publish(struct opstamp_stream* stream) {
  volatile struct opstamp_ring* ring = stream->config.ring;
  const uint32_t head = ++stream->head;
  stream->page = following(stream, stream->page);
  opstamp_port_fence();
  ring->head = head;
}

OPSTAMP_INLINE uint32_t unread(const struct opstamp_stream* stream) {
  return stream->head - stream->config.ring->tail;
}

static __attribute__((noinline)) void wait_for_host(const struct opstamp_stream* stream,
                                                    uint32_t max_unread) {
  while (opstamp_port_prepare_wait(), unread(stream) > max_unread) opstamp_port_wait();
}

static void set_gap(struct opstamp_stream* stream, uint32_t gap) {
  opstamp_port_fence();
  stream->config.ring->gap = stream->gap = gap;
  stream->full_at = gap == 0 ? stream->config.pages - 1 : 0;
  opstamp_port_fence();
}

// Adds the page at stream->page to the gap. `slot` is its place in the ring.
static void discard(struct opstamp_stream* stream, uint32_t slot, uint32_t was_published) {
  const uint32_t spare = stream->gap == 1 ? 2 : 1;
  struct opstamp_gap* gap = &stream->gaps[spare - 1];
  const int is_first = stream->gap == 0;
  const struct opstamp_gap* earlier = is_first ? NULL : &stream->gaps[stream->gap - 1];
  opstamp_gap_fold(gap, earlier, stream->page, stream->config.page_bytes);
  if (is_first) gap->slot = slot;
  gap->slots += was_published;
  set_gap(stream, spare);
}

// The ring is full, or has been during this launch. Returns the next page's flags.
static __attribute__((noinline)) uint32_t make_room(struct opstamp_stream* stream) {
  const uint32_t pages = stream->config.pages;
  if (stream->config.on_full == OPSTAMP_ON_FULL_STALL) {
    publish(stream);
    wait_for_host(stream, pages - 1);
    return OPSTAMP_PAGE_STALLED;
  }
  if (stream->config.on_full == OPSTAMP_ON_FULL_OVERWRITE) {
    // From here to the launch's end the host reads nothing, so that there is only one gap.
    publish(stream);
    discard(stream, stream->head - pages, 1);
    return 0;
  }
  discard(stream, stream->head, 0);
  if (unread(stream) < pages - 1) {
    opstamp_gap_copy((struct opstamp_gap*)stream->page, &stream->gaps[stream->gap - 1]);
    publish(stream);
    set_gap(stream, 0);
  }
  return 0;
}

void opstamp_make_room_in_ring(void) {
  struct opstamp_stream* stream = opstamp_port_stream();
  const uint32_t flags = make_room(stream);
  set_flags(stream, stream->page, flags);
}

// Assembly calls it, which -flto cannot see. Inlining a part of it would split it into two calls.
__attribute__((used, noinline)) void opstamp_next_page(void) {
#ifdef OPSTAMP_PORT_DIVERTS
  if (OPSTAMP_PORT_DIVERTS()) return;
#endif
  struct opstamp_stream* stream = opstamp_port_stream();
  uint32_t flags = 0;
  close_page(stream, 0);
  if (__builtin_expect(unread(stream) < stream->full_at, 1)) {
    publish(stream);
  } else {
    flags = make_room(stream);
  }
  open_page(stream, flags);
}

// Structs are copied a member at a time, since the firmware may have no memcpy.
OPSTAMP_INLINE void init_stream(struct opstamp_stream* stream, const struct opstamp_config* config) {
  stream->config.ring = config->ring;
  stream->config.buffer = config->buffer;
  stream->config.page_bytes = config->page_bytes;
  stream->config.pages = config->pages;
  stream->config.on_full = config->on_full;
  stream->config.starts_empty = config->starts_empty || config->on_full == OPSTAMP_ON_FULL_OVERWRITE;
  stream->page = (struct opstamp_page*)config->buffer;
  stream->gaps = (struct opstamp_gap*)((char*)config->buffer + (size_t)config->pages * config->page_bytes);
  stream->head = stream->gap = stream->sequence = 0;
  for (uint32_t i = 0; i < config->pages; ++i) {
    stream->page->sequence = 0;
    stream->page = following(stream, stream->page);
  }
  config->ring->head = 0;
  config->ring->sealed = 0;
  config->ring->tail = 0;
  set_gap(stream, 0);
}

void opstamp_init(const struct opstamp_config* config) { init_stream(opstamp_port_stream(), config); }

// Out of line and called last, so that the usual case needs no stack frame.
static __attribute__((noinline)) void open_launch_when_free(struct opstamp_stream* stream) {
  // A launch never discards another's pages or gap.
  if (stream->gap != 0 || stream->config.starts_empty) {
    wait_for_host(stream, 0);
    set_gap(stream, 0);
  } else {
    wait_for_host(stream, stream->config.pages - 1);
  }
  open_page(stream, OPSTAMP_PAGE_FIRST);
}

void opstamp_launch_open(void) {
  struct opstamp_stream* stream = opstamp_port_stream();
  const uint32_t max_unread = stream->config.starts_empty ? 0 : stream->full_at;
  if (__builtin_expect(stream->gap != 0 || unread(stream) > max_unread, 0)) {
    open_launch_when_free(stream);
  } else {
    open_page(stream, OPSTAMP_PAGE_FIRST);
  }
}

void opstamp_launch_begin(const struct opstamp_launch* launch) {
  struct opstamp_stream* stream = opstamp_port_stream();
  stream->launch.op_id = launch->op_id;
  stream->launch.serial = launch->serial;
  stream->launch.image = launch->image;
  stream->launch.trace_id = launch->trace_id;
  stream->launch.replay = launch->replay;
  opstamp_launch_open();
}

void opstamp_launch_end(void) {
  struct opstamp_stream* stream = opstamp_port_stream();
  close_page(stream, OPSTAMP_PAGE_LAST);
  stream->config.ring->sealed = stream->head + 1;
  publish(stream);
  opstamp_port_fence();
}

OPSTAMP_INLINE void write_anchor(uint32_t kind) {
  uint32_t* record = opstamp_cursor();
  record[0] = kind;
  const uint64_t cycle = opstamp_clock_now();
  record[1] = (uint32_t)cycle;
  record[2] = (uint32_t)(cycle >> 32);
}

static inline void write_kernel_begin(void) {
  write_anchor(OPSTAMP_KERNEL_BEGIN);
  OPSTAMP_ADVANCE(OPSTAMP_PROBE_KERNEL_BEGIN, 12);
}

static inline void write_kernel_end(void) {
  write_anchor(OPSTAMP_KERNEL_END);
  OPSTAMP_ADVANCE(OPSTAMP_PROBE_KERNEL_END, 12);
}

static inline void write_clock(void) {
  write_anchor(OPSTAMP_CLOCK);
  opstamp_set_cursor(opstamp_cursor() + 3, opstamp_limit());
}

// Out of line and called last, for the same reason as open_launch_when_free().
static __attribute__((noinline)) void write_on_next_page(void (*write)(void)) {
  opstamp_next_page();
  write();
}

OPSTAMP_INLINE void write_with_room(void (*write)(void)) {
  if (__builtin_expect(opstamp_cursor() >= opstamp_limit(), 0)) {
    write_on_next_page(write);
  } else {
    write();
  }
}

void opstamp_kernel_begin(void) { write_with_room(write_kernel_begin); }
void opstamp_kernel_end(void) { write_with_room(write_kernel_end); }
void opstamp_mark_clock(void) { write_with_room(write_clock); }

void opstamp_sums_reset(struct opstamp_sum* first, const struct opstamp_sum* end) {
  for (struct opstamp_sum* sum = first; sum < end; ++sum) opstamp_clear_sum(sum);
}

OPSTAMP_INLINE size_t room_bytes(void) {
  return (size_t)((char*)opstamp_limit() + OPSTAMP_PAGE_SLACK_BYTES - (char*)opstamp_cursor());
}

void opstamp_sums_flush(const struct opstamp_sum* first, const struct opstamp_sum* end) {
  // Every policy keeps a launch's last page, so the totals start on one that has room for them.
  if (room_bytes() < (size_t)(end - first) * sizeof(struct opstamp_total)) opstamp_next_page();
  for (const struct opstamp_sum* sum = first; sum < end; ++sum) {
    if (sum->count == 0) continue;
    if (room_bytes() < sizeof(struct opstamp_total)) opstamp_next_page();
    struct opstamp_total* total = (struct opstamp_total*)opstamp_cursor();
    total->kind = OPSTAMP_TOTAL;
    total->clock_low = opstamp_port_clock_low();
    OPSTAMP_STORE(OPSTAMP_PROBE_TOTAL_SITE, total->site, opstamp_sum_site(sum));
    total->count = sum->count;
    total->total_low_cycles = (uint32_t)sum->total_cycles;
    total->total_high_cycles = (uint32_t)(sum->total_cycles >> 32);
    total->min_cycles = sum->min_cycles;
    total->max_cycles = sum->max_cycles;
    OPSTAMP_ADVANCE(OPSTAMP_PROBE_TOTAL, sizeof *total);
  }
}
