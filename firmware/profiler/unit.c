// For opstamp.c: the hooks of <opstamp/standalone.h>, for firmware whose markers go through the stamp unit.
#include "sender.c"  // NOLINT(bugprone-suspicious-include)

#define SUMS_BYTES (OPSTAMP_PORT_SUMS * OPSTAMP_SUM_BYTES)
#define TABLE_OFFSET ((sizeof(struct opstamp_unit_buffer) + SUMS_BYTES + 15) / 16 * 16)
#define RING_OFFSET (TABLE_OFFSET + sizeof(struct opstamp_unit_table))

// Its size is a power of two, so that finding a hart's takes no multiply.
static struct __attribute__((aligned(32))) hart {
  volatile struct opstamp_unit_buffer* buffer;  // null before opstamp_start()
  uint32_t ops;
  uint32_t totals;
  volatile uint32_t has_op;
  uint32_t frames;  // that it has sent, in how many drains, and up to which place in the ring
  uint32_t drains;
  uint32_t drained;
  uint32_t since_skip;  // words sent since the last skip, counted up to OPSTAMP_UNIT_LEAD_WORDS
} harts[OPSTAMP_PORT_HARTS];

struct opstamp_unit_sums opstamp_unit_sums[OPSTAMP_PORT_HARTS];
struct opstamp_sum opstamp_spare_sum;
// OPSTAMP_BUFFER_TABLE, by which the testbench link finds them.
__attribute__((used)) volatile void* volatile opstamp_buffers[OPSTAMP_PORT_HARTS][OPSTAMP_DUMP_LEVELS];

OPSTAMP_INLINE struct hart* this_hart(void) { return &harts[OPSTAMP_PORT_HART()]; }
OPSTAMP_INLINE struct opstamp_unit_sums* these_sums(void) { return &opstamp_unit_sums[OPSTAMP_PORT_HART()]; }

OPSTAMP_INLINE volatile struct opstamp_unit_table* table_of(volatile struct opstamp_unit_buffer* buffer) {
  return (volatile struct opstamp_unit_table*)((volatile char*)buffer + TABLE_OFFSET);
}

OPSTAMP_INLINE volatile uint32_t* ring_of(volatile struct opstamp_unit_buffer* buffer) {
  return (volatile uint32_t*)(table_of(buffer) + 1);
}

// A load, since a bus may post a store.
OPSTAMP_INLINE void settle(void) {
  (void)OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_SETTLE);
  OPSTAMP_PORT_FENCE();
}

static void start_stream(volatile struct opstamp_unit_buffer* buffer, uint32_t on_full) {
  settle();
  opstamp_unit_start(&buffer->ring, table_of(buffer), buffer->header.pages.count, on_full);
  settle();
}

static void clear_sums(struct opstamp_unit_sums* sums) {
  for (uint32_t i = 0; i < OPSTAMP_PORT_SUMS; ++i) {
    opstamp_clear_sum(&sums->first[i]);
    ((volatile struct opstamp_sum*)sums->first)[i].padding[0] = 0;
  }
  sums->bytes = sums->passed = 0;
}

OUT_OF_LINE void sample_nothing(void) { __asm__ __volatile__(""); }
OUT_OF_LINE void sample_zone(void) { OPSTAMP_ZONE("calibration"); }
OUT_OF_LINE void sample_event(void) { OPSTAMP_EVENT("calibration"); }
OUT_OF_LINE void sample_data(void) { OPSTAMP_DATA("calibration", 0U); }

OUT_OF_LINE void sample_sum_zone(void) {
  struct opstamp_sum_scope scope;
  scope.sum = opstamp_sum_at(OPSTAMP_LABEL_PLUS("0", OPSTAMP_DUMP_SUM_SITE));
  scope.start = OPSTAMP_SAMPLE_CLOCK(OPSTAMP_PROBE_SUM_START);
  opstamp_leave_sum(&scope);
}

// For OPSTAMP_COST_PASSES calls: the least of a few, each of which finds the unit idle.
OUT_OF_LINE uint32_t time_sample(volatile struct opstamp_unit_buffer* buffer, void (*volatile sample)(void)) {
  uint32_t least = UINT32_MAX;
  start_stream(buffer, OPSTAMP_ON_FULL_DROP);
  for (uint32_t tries = 0; tries < 4; ++tries) {
    settle();
    const uint32_t start = opstamp_port_clock_low();
    sample();
    const uint32_t cycles = opstamp_port_clock_low() - start;
    if (cycles < least) least = cycles;
  }
  settle();
  return least * OPSTAMP_COST_PASSES;
}

static void measure_costs(volatile struct opstamp_unit_buffer* buffer) {
  volatile struct opstamp_costs* costs = &buffer->header.costs;
  const uint32_t base = time_sample(buffer, sample_nothing);
  costs->event = less(time_sample(buffer, sample_event), base);
  costs->data = less(time_sample(buffer, sample_data), base);
  costs->zone = less(time_sample(buffer, sample_zone), base);
  costs->empty_zone = opstamp_unit_last_cycles(&buffer->ring, table_of(buffer)) * OPSTAMP_COST_PASSES;
  struct opstamp_unit_sums* sums = these_sums();
  clear_sums(sums);
  sums->bytes = SUMS_BYTES;
  costs->sum_zone = less(time_sample(buffer, sample_sum_zone), base);
  if (SUMS_BYTES != 0) costs->empty_sum_zone = sums->first->min_cycles * OPSTAMP_COST_PASSES;
  clear_sums(sums);
}

static void set_array(volatile struct opstamp_array* array, uint32_t offset, uint32_t count,
                      uint32_t stride_bytes) {
  array->offset = offset;
  array->count = count;
  array->stride_bytes = stride_bytes;
}

// It keeps its symbol under -flto, for the host to check.
__attribute__((used, noinline)) int opstamp_start(void* memory, size_t bytes) {
  uintptr_t first = (uintptr_t)memory;
  __asm__ __volatile__("" : "+r"(first)::"memory");  // whatever its type was, it now has ours
  const uintptr_t padding = -first & 15;
  if ((uintptr_t)OPSTAMP_PORT_HART() >= OPSTAMP_PORT_HARTS || !memory ||
      bytes < padding + RING_OFFSET + 4 * OPSTAMP_UNIT_MIN_RING_WORDS || (uint64_t)first + bytes > 1ULL << 32)
    return -1;
  volatile struct opstamp_unit_buffer* buffer = (struct opstamp_unit_buffer*)(first + padding);
  const size_t room = (bytes - padding - RING_OFFSET) / 4;
  const uint32_t words = room < OPSTAMP_UNIT_INDEX_MASK ? (uint32_t)room : OPSTAMP_UNIT_INDEX_MASK;
  struct hart* hart = this_hart();
  hart->buffer = NULL;
  hart->ops = hart->totals = hart->has_op = hart->frames = hart->drains = hart->drained = 0;
  hart->since_skip = OPSTAMP_UNIT_LEAD_WORDS;
  settle();
  OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_START) = 0;
  for (volatile uint32_t* word = (volatile uint32_t*)buffer; word != ring_of(buffer); ++word) *word = 0;

  volatile struct opstamp_buffer* header = &buffer->header;
  header->bytes = RING_OFFSET + 4 * words;
  set_array(&header->streams, offsetof(struct opstamp_unit_buffer, state), 1, sizeof buffer->state);
  set_array(&header->sums, sizeof *buffer, OPSTAMP_PORT_SUMS, SUMS_BYTES);
  set_array(&header->pages, RING_OFFSET, words, 4);
  these_sums()->first = (struct opstamp_sum*)(buffer + 1);
  measure_costs(buffer);

  // The audit ties its clock to this stamp, which the ring then forgets.
  OPSTAMP_UNIT_NOTE(OPSTAMP_PROBE_START, OPSTAMP_UNIT_FIRST_TABLE_NOTE, OPSTAMP_UNIT_AT_EVENT, 0);
  settle();
  const uint64_t start_cycle = opstamp_unit_cycle(table_of(buffer)->notes[0]);
  start_stream(buffer, OPSTAMP_ON_FULL_OVERWRITE);
  hart->buffer = buffer;
  publish_header(header, OPSTAMP_UNIT_BUFFER_VERSION, start_cycle, (uintptr_t)opstamp_buffers);
  opstamp_buffers[OPSTAMP_PORT_HART()][0] = buffer;
  // So that a reader knows of buffers that its dump lacks.
  for (uint32_t other = 0; other < OPSTAMP_PORT_HARTS; ++other) {
    volatile struct opstamp_buffer* theirs = (volatile struct opstamp_buffer*)opstamp_buffers[other][0];
    if (theirs) theirs->levels[header->hart] = header->levels[other] = 1;
  }
  return 0;
}

void opstamp_op_begin_serial(uint32_t op_id, uint32_t serial) {
  struct hart* hart = this_hart();
  if (!hart->buffer) return;
  if (RARELY(hart->has_op)) opstamp_op_end();
  OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_KERNEL_BEGIN, OPSTAMP_NOTE_OP_BEGIN(++hart->ops), op_id, serial);
  OPSTAMP_PROBED_STORE(OPSTAMP_PROBE_OP_ID, hart->buffer->state.op_id, op_id);
  these_sums()->bytes = SUMS_BYTES;
  hart->has_op = 1;
}

void opstamp_op_begin(uint32_t op_id) { opstamp_op_begin_serial(op_id, 0); }

OUT_OF_LINE void write_totals(struct opstamp_unit_sums* sums) {
  for (struct opstamp_sum* sum = sums->first; sums->passed != 0 && sum < sums->first + OPSTAMP_PORT_SUMS;
       ++sum) {
    if (sum->padding[0] == 0) continue;
    opstamp_unit_total(sum->padding[0], sum);
    opstamp_clear_sum(sum);
    sum->padding[0] = 0;
  }
  sums->passed = 0;
}

// Afterwards, memory has all of the op.
void opstamp_op_end(void) {
  struct hart* hart = this_hart();
  struct opstamp_unit_sums* sums = these_sums();
  if (!hart->has_op) return;
  hart->has_op = sums->bytes = 0;
  const uint32_t totals = sums->passed;
  hart->totals += totals;
  OPSTAMP_UNIT_WIDE_NOTE(OPSTAMP_PROBE_KERNEL_END, OPSTAMP_NOTE_OP_END(hart->ops), hart->ops,
                         hart->totals << OPSTAMP_NOTE_TOTALS_BITS | totals);
  if (RARELY(totals != 0)) write_totals(sums);
  settle();
}

// A marker is one store, so a handler's markers need no buffer of their own. They lie in this zone.
void opstamp_interrupt_enter(struct opstamp_interrupted* saved) {
  const struct hart* hart = this_hart();
  saved->offset = hart->has_op;
  if (!saved->offset) return;
  hart->buffer->state.has_skipped = 1;
  OPSTAMP_NUMBERED(OPSTAMP_EMIT_BEGIN, __COUNTER__, "interrupt");
}

void opstamp_interrupt_leave(const struct opstamp_interrupted* saved) {
  if (saved->offset) opstamp_zone_end();
}

int opstamp_add_interrupt_buffer(void* buffer, size_t bytes) { return (void)buffer, (void)bytes, 0; }
void opstamp_mark_clock(void) {}

void opstamp_stopped_at(uintptr_t pc, uintptr_t cause, uintptr_t value) {
  if (!this_hart()->buffer) return;
  settle();
  note_stop(&this_hart()->buffer->header, pc, cause, value, opstamp_clock_now());
}

// A piece is copied again if a handler's markers changed it meanwhile.
static void send_table(struct sender* sender, volatile struct opstamp_unit_table* table) {
  enum { kPieceWords = 72 };  // whole entries
  for (uint32_t first = 0; first < WORDS_OF(struct opstamp_unit_table); first += kPieceWords) {
    const volatile uint32_t* piece = (volatile uint32_t*)table + first;
    const uint32_t left = WORDS_OF(struct opstamp_unit_table) - first;
    const uint32_t words = left < kPieceWords ? left : kPieceWords;
    do {
      sender->words = 0;
      add(sender, OPSTAMP_FRAME_UNIT_TABLE, &first, 1);
      add(sender, OPSTAMP_FRAME_UNIT_TABLE, piece, words);
      settle();
    } while (sum_of(piece, words) != sum_of(sender->payload + 1, words));
    send(sender, OPSTAMP_FRAME_UNIT_TABLE, 0);
  }
}

// Handlers may go on stamping while `write` runs, so each frame is copied first, and skipped if it was
// overtaken.
static void send_words(struct sender* sender, struct hart* hart, uint32_t head) {
  volatile struct opstamp_unit_buffer* buffer = hart->buffer;
  const uint32_t size = buffer->header.pages.count;
  int has_sent_table = 0;
  if (opstamp_unit_distance(hart->drained, head, size) > size) {
    hart->drained = (head - (OPSTAMP_UNIT_INDEX_MASK + 1)) & OPSTAMP_UNIT_PLACE_MASK;
    hart->since_skip = 0;
  }
  while (hart->drained != head) {
    // After a skip, a reader needs the table when it meets the next sync.
    if (hart->since_skip < OPSTAMP_UNIT_LEAD_WORDS && !has_sent_table++) send_table(sender, table_of(buffer));
    const uint32_t index = hart->drained & OPSTAMP_UNIT_INDEX_MASK;
    uint32_t words = opstamp_unit_distance(hart->drained, head, size);
    if (words > size - index) words = size - index;
    if (words > FRAME_WORDS) words = FRAME_WORDS;
    add(sender, OPSTAMP_FRAME_UNIT_WORDS, ring_of(buffer) + index, words);
    settle();
    if (opstamp_unit_distance(hart->drained, buffer->ring.head, size) > size) {
      sender->words = hart->since_skip = 0;
    } else {
      send(sender, OPSTAMP_FRAME_UNIT_WORDS, hart->since_skip == 0 ? OPSTAMP_FRAME_FOLLOWS_SKIP : 0);
      if (hart->since_skip < OPSTAMP_UNIT_LEAD_WORDS) hart->since_skip += words;
    }
    hart->drained += index + words == size ? OPSTAMP_UNIT_INDEX_MASK + 1 - index : words;
    hart->drained &= OPSTAMP_UNIT_PLACE_MASK;
  }
}

void opstamp_drain(void (*write)(void* context, const void* bytes, size_t count), void* context) {
  struct hart* hart = this_hart();
  volatile struct opstamp_unit_buffer* buffer = hart->buffer;
  if (!buffer) return;
  const uint64_t first_cycle = opstamp_clock_now();
  settle();
  const uint32_t head = buffer->ring.head & OPSTAMP_UNIT_PLACE_MASK;
  const int has_stopped = (buffer->header.stop_cycle.low | buffer->header.stop_cycle.high) != 0;
  if (head == hart->drained && hart->drains != 0 && !has_stopped) return;
  struct sender sender;
  open_sender(&sender, write, context, &hart->frames);
  if (hart->drains++ % DRAINS_FOR_A_DESCRIPTION == 0 || has_stopped) send_header(&sender, &buffer->header);
  add(&sender, OPSTAMP_FRAME_STATE, &buffer->state, offsetof(struct opstamp_stream_state, op_cycle) / 4);
  send(&sender, OPSTAMP_FRAME_STATE, 0);
  send_sums(&sender, these_sums()->first, these_sums()->bytes);
  send_words(&sender, hart, head);
  send_end(&sender, first_cycle, opstamp_clock_now());
}
