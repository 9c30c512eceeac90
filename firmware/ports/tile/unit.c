// The hooks of <opstamp/profiler.h> for a tile whose markers go through the stamp unit, in place of
// profiler.c.
#include <opstamp/profiler.h>

// With this much room, a launch's first notes are stored even under "drop".
enum { kLaunchRoomWords = OPSTAMP_UNIT_DROP_ROOM + 48 };

// Its only state beyond the stream's: how many totals this launch has stamped.
#define TOTALS(stream) ((stream)->sequence)

OPSTAMP_INLINE uint32_t ring_words(const struct opstamp_config* config) {
  return config->pages * config->page_bytes / sizeof(uint32_t);
}

OPSTAMP_INLINE void settle(void) { OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_SETTLE) = 0; }

void opstamp_init(const struct opstamp_config* config) {
  struct opstamp_stream* stream = opstamp_port_stream();
  stream->config = *config;
  stream->config.starts_empty = config->starts_empty || config->on_full == OPSTAMP_ON_FULL_OVERWRITE;
  OPSTAMP_REGISTER(STAMP_ENABLE) = 1;
  __asm__ __volatile__(
      ".option push\n.option norelax\nli gp, %0\n.option pop" ::"i"(OPSTAMP_STAMP_BASE + 0x800));
  settle();
  opstamp_unit_start(config->ring, (struct opstamp_unit_table*)config->buffer, ring_words(config),
                     config->on_full);
  settle();
}

// A launch never writes over another's records, and never loses its own ids.
static __attribute__((noinline)) void wait_for_room(const struct opstamp_config* config) {
  const uint32_t most = config->starts_empty ? 0 : ring_words(config) - kLaunchRoomWords;
  while (opstamp_port_prepare_wait(),
         opstamp_unit_distance(config->ring->tail, config->ring->head, ring_words(config)) > most)
    opstamp_port_wait();
}

void opstamp_launch_open(void) {
  struct opstamp_stream* stream = opstamp_port_stream();
  const struct opstamp_launch* launch = &stream->launch;
  if (stream->config.on_full != OPSTAMP_ON_FULL_STALL) wait_for_room(&stream->config);
  TOTALS(stream) = 0;
  OPSTAMP_UNIT_NOTE(OPSTAMP_PROBE_UNIT_IMAGE, OPSTAMP_NOTE_IMAGE, OPSTAMP_UNIT_AT_DATA, launch->image);
  if (launch->trace_id != 0)
    OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_UNIT_NOTE, OPSTAMP_NOTE_TRACE, launch->trace_id, launch->replay);
  OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_UNIT_LAUNCH, OPSTAMP_NOTE_LAUNCH, launch->op_id, launch->serial);
}

void opstamp_launch_begin(const struct opstamp_launch* launch) {
  opstamp_port_stream()->launch = *launch;
  opstamp_launch_open();
}

void opstamp_launch_end(void) {
  OPSTAMP_UNIT_NOTE(OPSTAMP_PROBE_UNIT_LAUNCH_END, OPSTAMP_NOTE_LAUNCH_END, OPSTAMP_UNIT_AT_DATA,
                    TOTALS(opstamp_port_stream()));
  settle();
}

// It waits for the launch's notes, so that the kernel's first markers do not have to.
void opstamp_kernel_begin(void) {
  settle();
  OPSTAMP_UNIT_NOTE(OPSTAMP_PROBE_KERNEL_BEGIN, OPSTAMP_NOTE_KERNEL_BEGIN, OPSTAMP_UNIT_AT_EVENT, 0);
}

void opstamp_kernel_end(void) {
  OPSTAMP_UNIT_NOTE(OPSTAMP_PROBE_KERNEL_END, OPSTAMP_NOTE_KERNEL_END, OPSTAMP_UNIT_AT_EVENT, 0);
}

// Every record has all of its time.
void opstamp_mark_clock(void) {}

void opstamp_sums_reset(struct opstamp_sum* first, const struct opstamp_sum* end) {
  for (struct opstamp_sum* sum = first; sum < end; ++sum) opstamp_clear_sum(sum);
}

void opstamp_sums_flush(const struct opstamp_sum* first, const struct opstamp_sum* end) {
  for (const struct opstamp_sum* sum = first; sum < end; ++sum) {
    if (sum->count == 0) continue;
    opstamp_unit_total(opstamp_sum_site(sum), sum);
    ++TOTALS(opstamp_port_stream());
  }
}
