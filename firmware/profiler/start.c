// For opstamp.c: lays a buffer out, and measures what the markers cost.
#include "pool.c"  // NOLINT(bugprone-suspicious-include)

#define STREAMS (HAS_TASKS ? OPSTAMP_PORT_TASKS + 1 : 1)
// A handler that writes to another's stream can carry the cursor this far past the last page.
#define GUARD_SLOTS 4U

static uintptr_t aligned(uintptr_t address) { return (address + 7) & ~(uintptr_t)7; }

static void clear(void* first, uintptr_t end) {
  for (volatile struct opstamp_slot* slot = (struct opstamp_slot*)first; (uintptr_t)slot < end; ++slot)
    slot->word = slot->value = 0;
}

static void init_writer(struct opstamp_writer* writer, volatile struct opstamp_wide* strays) {
  writer->scratch[3].word = OPSTAMP_SLOT_EDGE;
  writer->state.cursor.slot = &writer->scratch[3];
  if (IS_IN_TP) writer->state.tp.slot = &writer->scratch[3];
  writer->strays = strays;
  writer->changes = 1;
  writer->key = &writer->changes;
}

// Gives its address, and moves `next` past it.
static void* place(struct opstamp_pool* pool, volatile struct opstamp_array* array, uintptr_t* next,
                   uint32_t count, uint32_t stride_bytes) {
  void* first = (void*)*next;
  array->offset = (uint32_t)(*next - (uintptr_t)pool);
  array->count = count;
  array->stride_bytes = stride_bytes;
  // RV32I has no multiply, and firmware may link no library.
  for (volatile uint32_t i = 0; i < count; i = i + 1) *next += stride_bytes;
  return first;
}

// Larger pages turn less often, but a stream's current one is of no use to the rest.
static int place_pages(struct opstamp_pool* pool, uintptr_t next, uintptr_t end, uint32_t streams) {
  if (end < next + 2 * OPSTAMP_BUFFER_MIN_PAGE_BYTES + GUARD_SLOTS * sizeof(struct opstamp_slot)) return -1;
  const uint32_t room = (uint32_t)(end - next - GUARD_SLOTS * sizeof(struct opstamp_slot));
  uint32_t shift = __builtin_ctz(OPSTAMP_BUFFER_MAX_PAGE_BYTES);
  while (1U << shift > OPSTAMP_BUFFER_MIN_PAGE_BYTES && room >> shift < 2 + 4 * streams) --shift;
  if (room >> shift <= streams) return -1;  // a turn must always find a page
  pool->page_bytes = 1U << shift;
  pool->first_page = pool->next_page =
      place(pool, &pool->header.pages, &next, room >> shift, pool->page_bytes);
  pool->end = (struct opstamp_pool_page*)next;
  clear(pool->first_page, next);
  for (char* page = (char*)pool->first_page; page != (char*)next; page += pool->page_bytes) {
    ((volatile struct opstamp_pool_page*)page)->state = OPSTAMP_SLOT_EDGE | OPSTAMP_NO_STREAM
                                                                                << OPSTAMP_PAGE_STREAM_SHIFT;
    ((volatile struct opstamp_slot*)edge_of(pool, (struct opstamp_pool_page*)page))->word = OPSTAMP_SLOT_EDGE;
  }
  for (uint32_t i = 0; i < GUARD_SLOTS; ++i)
    ((volatile struct opstamp_slot*)next)[i].word = OPSTAMP_SLOT_EDGE;
  return 0;
}

// Null if it is too small. A reader does not see it until publish().
static struct opstamp_pool* lay_out(void* buffer, size_t given_bytes, uint32_t level) {
  uintptr_t first = (uintptr_t)buffer;
  __asm__ __volatile__("" : "+r"(first)::"memory");  // whatever its type was, it now has ours
  const uint32_t bytes = given_bytes < 0x7FFFFFFFU ? (uint32_t)given_bytes : 0x7FFFFFFFU;
  if (!buffer || bytes < 2048) return NULL;
  struct opstamp_pool* pool = (struct opstamp_pool*)aligned(first);
  volatile struct opstamp_buffer* header = &pool->header;
  const uint32_t streams = level == 0 ? STREAMS : 1;
  const uint32_t tasks = streams > 1 ? streams - 1 : 1;
  // Many tasks' sums take at most a quarter of it.
  uint32_t sums = OPSTAMP_PORT_SUMS;
  while (tasks > 1 && sums * (4 * OPSTAMP_PORT_TASKS * OPSTAMP_SUM_BYTES) > bytes) sums /= 2;

  uintptr_t next = aligned((uintptr_t)(pool + 1));
  clear(pool, next);
  pool->writers = place(pool, &header->streams, &next, streams, sizeof(struct opstamp_writer));
  char* task_sums = place(pool, &header->sums, &next, tasks, sums * OPSTAMP_SUM_BYTES);
  header->sums.count = sums;
  pool->held = place(pool, &header->held, &next, 14 + 2 * tasks, sizeof(struct opstamp_held));
  pool->summaries = place(pool, &header->summaries, &next, level == 0 ? 2 + bytes / 1024 : 0,
                          sizeof(struct opstamp_op_summary));
  if (place_pages(pool, next, first + bytes, streams) != 0) return NULL;
  clear(pool->writers, next);
  struct opstamp_writer* writer = pool->writers;
  for (uint32_t number = 0; number < streams; ++number, ++writer, task_sums += header->sums.stride_bytes) {
    init_writer(writer, &writer->state.strays);
    writer->pool = pool;
    writer->number = number;
    writer->sums = (struct opstamp_sum*)task_sums;
    writer->sums_bytes = number < tasks ? header->sums.stride_bytes : 0;
  }
  header->bytes = bytes;
  header->level = level;
  return pool;
}

// OPSTAMP_BUFFER_TABLE, by which the testbench link finds them.
__attribute__((used)) struct opstamp_pool* volatile opstamp_buffers[OPSTAMP_PORT_HARTS][OPSTAMP_DUMP_LEVELS];

static void publish(struct opstamp_pool* pool, uint64_t start_cycle) {
  volatile struct opstamp_buffer* header = &pool->header;
  header->cursor_is_in_tp = IS_IN_TP;
  publish_header(header, OPSTAMP_BUFFER_VERSION, start_cycle, (uintptr_t)opstamp_buffers);
  opstamp_buffers[header->hart][header->level] = pool;
}

// Two instructions, as a site's word takes.
OPSTAMP_INLINE uint32_t sample_word(void) {
  uint32_t word;
  __asm__ __volatile__("lui %0, 64\naddi %0, %0, 0" : "=r"(word));
  return word;
}

OUT_OF_LINE void sample_nothing(void) { __asm__ __volatile__(""); }
OUT_OF_LINE void sample_event(void) { OPSTAMP_STAMP_EVENT(OPSTAMP_PROBE_EVENT, "0", sample_word()); }
OUT_OF_LINE void sample_data(void) { OPSTAMP_STAMP_DATA("0", sample_word(), 0); }

OUT_OF_LINE void sample_zone(void) {
  const struct opstamp_zone_scope scope = OPSTAMP_STAMP_BEGIN("0", sample_word());
  opstamp_leave_slots_zone(&scope);
}

OUT_OF_LINE void sample_sum_zone(void) {
  struct opstamp_sum_scope scope;
  scope.sum = opstamp_sum_at(sample_word());
  scope.start = OPSTAMP_SAMPLE_CLOCK(OPSTAMP_PROBE_SUM_START);
  opstamp_leave_sum(&scope);
}

// A page's turn takes long, so it is timed only this fraction as often as a marker.
#define TURN_SHIFT 2U

// The cycles of OPSTAMP_COST_PASSES calls, each with the cursor at that slot of a page. Of two tries, one may
// be interrupted, or find the caches cold. `inside` is what a zone's two markers read.
OUT_OF_LINE uint32_t time_passes(struct opstamp_writer* writer, void (*volatile sample)(void),
                                 uint32_t offset, volatile uint32_t* inside) {
  const uint32_t shift = offset == sizeof(struct opstamp_pool_page) ? 0 : TURN_SHIFT;
  uint32_t least = UINT32_MAX;
  for (uint32_t tries = 0; tries < 2; ++tries) {
    uint32_t inside_cycles = 0;
    const uint32_t start = opstamp_port_clock_low();
    for (uint32_t pass = 0; pass < OPSTAMP_COST_PASSES >> shift; ++pass) {
      volatile struct opstamp_slot* slot = (struct opstamp_slot*)((char*)writer->page + offset);
      set_cursor(writer, (struct opstamp_slot*)slot);
      sample();
      inside_cycles += (slot[1].value - slot[0].value) & OPSTAMP_CLOCK_LOW_MASK;
    }
    const uint32_t cycles = (opstamp_port_clock_low() - start) & OPSTAMP_CLOCK_LOW_MASK;
    if (cycles >= least) continue;
    least = cycles;
    *inside = inside_cycles;
  }
  return least << shift;
}

// The writer is running, and has an op. Its pages are of no use afterwards.
static void measure_costs(struct opstamp_writer* writer, volatile struct opstamp_costs* costs) {
  const uint32_t first = sizeof(struct opstamp_pool_page);
  const uint32_t edge = writer->pool->page_bytes - sizeof(struct opstamp_slot);
  volatile uint32_t unused;
  sample_event();
  const uint32_t base = time_passes(writer, sample_nothing, first, &unused);
  const uint32_t event = time_passes(writer, sample_event, first, &unused);
  costs->event = less(event, base);
  costs->data = less(time_passes(writer, sample_data, first, &unused), base);
  costs->zone = less(time_passes(writer, sample_zone, first, &costs->empty_zone), base);
  costs->sum_zone = less(time_passes(writer, sample_sum_zone, first, &unused), base);
  costs->empty_sum_zone = writer->sums_bytes != 0 ? (uint32_t)writer->sums->total_cycles / 2 : 0;
  costs->page_turn = less(time_passes(writer, sample_event, edge, &unused), event);
  writer->state.drained = INT32_MAX;
  writer->pool->header.keeps_unread = 1 + OPSTAMP_ON_FULL_DROP;
  costs->turn_for_host = less(time_passes(writer, sample_event, edge, &unused), event);
}
