// For opstamp.c: which stream each hart is writing, and the answer to a marker that has gone out of line.
#include "drain.c"  // NOLINT(bugprone-suspicious-include)

struct hart {
  struct opstamp_writer* task;  // that is running, or was interrupted. Null before opstamp_start()
  struct opstamp_writer* levels[OPSTAMP_DUMP_LEVELS];  // from 1, those of interrupts
  struct opstamp_writer* switches;
  struct opstamp_pool* pool;
  uint32_t depth;
  uint32_t first_task;  // the scheduler's number for the caller of opstamp_start()
  uint32_t new_tasks;
  uint32_t frames;  // that it has sent, and in how many drains
  uint32_t drains;
  struct opstamp_writer unbuffered;
#if HAS_TASKS
  struct opstamp_writer untracked;
  struct opstamp_writer* tasks[OPSTAMP_PORT_TASKS];
  const char* early_names[OPSTAMP_PORT_TASKS];
#endif
};

// Its size is a power of two, so that finding a hart's takes no multiply.
static union {
  struct hart hart;
  char bytes[OPSTAMP_PORT_HARTS == 1 ? 1 : 2U << (31 - __builtin_clz(sizeof(struct hart) - 1))];
} harts[OPSTAMP_PORT_HARTS];

// Where a hart's markers go until it starts.
static struct opstamp_writer idle = {.state = {.cursor = {.slot = &idle.scratch[3]}},
                                     .scratch = {[3] = {.word = OPSTAMP_SLOT_EDGE}}};

__extension__ struct opstamp_writer* volatile opstamp_writers[OPSTAMP_PORT_HARTS] = {
    [0 ... OPSTAMP_PORT_HARTS - 1] = &idle};
struct opstamp_sum opstamp_spare_sum;

OPSTAMP_INLINE struct hart* this_hart(void) { return &harts[OPSTAMP_PORT_HART()].hart; }

// Makes it the running stream.
OPSTAMP_INLINE void hand_over(struct opstamp_writer* next) {
  if (IS_IN_TP) {
    opstamp_this_writer()->state.tp.slot = read_tp();
    write_tp(next->state.tp.slot);
    next->state.tp.slot = NULL;
  }
  opstamp_writers[OPSTAMP_PORT_HART()] = next;
}

// Task 0 records only inside an op.
OPSTAMP_INLINE int lacks_op(const struct opstamp_writer* writer) {
  return !writer->state.has_op && writer == this_hart()->levels[0];
}

// Sends its next marker out of line. One that it was preempted in may write over the first three of these.
static void stop(struct opstamp_writer* writer, struct opstamp_slot* slot) {
  if (is_diverted(writer, slot)) return;
  for (uint32_t i = 0; i < 4 && (((volatile struct opstamp_slot*)slot)[i].word & OPSTAMP_SLOT_EDGE) == 0; ++i)
    *opstamp_flags_of(slot + i) = *opstamp_flags_of(slot + i) | OPSTAMP_SLOT_STOP >> 24;
}

OPSTAMP_INLINE void count_one(volatile struct opstamp_wide* count) { store(count, load(count) + 1); }

OUT_OF_LINE void write_totals(struct opstamp_writer* writer) {
  volatile struct opstamp_sum* const end = (struct opstamp_sum*)((char*)writer->sums + writer->sums_bytes);
  for (volatile struct opstamp_sum* sum = writer->sums; sum < end; ++sum) {
    if (sum->count == 0) continue;
    struct opstamp_slot* slot = make_room(writer, OPSTAMP_RECORD_TOTAL_SLOTS);
    OPSTAMP_PASS_PROBE(OPSTAMP_PROBE_TOTAL);
    if (!slot) {
      count_one(&writer->state.dropped);
      sum->count = 0;
      continue;
    }
    write_control(writer, slot, OPSTAMP_RECORD_TOTAL, now(), sum->padding[0]);
    volatile struct opstamp_slot* more = slot + 2;
    for (uint32_t i = 0; i < OPSTAMP_RECORD_TOTAL_SLOTS - 2; ++i) more[i].word = OPSTAMP_SLOT_MORE;
    more[0].value = sum->count;
    more[1].value = ((volatile struct opstamp_slot*)&sum->total_cycles)->word;
    more[2].value = ((volatile struct opstamp_slot*)&sum->total_cycles)->value;
    more[3].value = sum->min_cycles;
    more[4].value = sum->max_cycles;
    more[5].value = writer->state.sums_cycle.low;
    more[6].value = writer->state.sums_cycle.high;
    writer->first_slot += OPSTAMP_RECORD_TOTAL_SLOTS - 3;
    set_cursor(writer, slot + OPSTAMP_RECORD_TOTAL_SLOTS);
    sum->count = 0;
  }
  writer->state.sums_key = 0;
}

// Before the first pass through a sum zone in each op. Returns 0 if sums are not being recorded.
OUT_OF_LINE int open_sums(struct opstamp_writer* writer) {
  if (writer->pool->is_paused || lacks_op(writer)) {
    OPSTAMP_PASS_PROBE(OPSTAMP_PROBE_SUM_PAUSED);
    return 0;
  }
  if (writer->state.sums_key != 0) write_totals(writer);
  volatile struct opstamp_sum* const end = (struct opstamp_sum*)((char*)writer->sums + writer->sums_bytes);
  for (volatile struct opstamp_sum* sum = writer->sums; sum < end; ++sum) {
    ((volatile struct opstamp_slot*)&sum->total_cycles)->word = 0;
    ((volatile struct opstamp_slot*)&sum->total_cycles)->value = 0;
    sum->count = sum->max_cycles = 0;
    sum->min_cycles = UINT32_MAX;
  }
  const uint32_t key = *writer->key;
  store(&writer->state.sums_cycle, now());
  writer->state.sums_key = key;
  return 1;
}

// All but the usual turn of a page.
OUT_OF_LINE struct opstamp_slot* answer_slowly(struct opstamp_writer* writer, uintptr_t request) {
  if (request == OPSTAMP_FOR_SUMS) return open_sums(writer) ? writer->scratch : NULL;
  const uint32_t slots = request == OPSTAMP_FOR_DATA ? 3 : 1;
  const struct opstamp_pool* pool = writer->pool;
  const int is_paused = this_hart()->pool && this_hart()->pool->is_paused;
  const int ends_recorded_zone =
      pool && request >= (uintptr_t)pool->first_page && request < (uintptr_t)pool->end;
  const int is_wanted = pool && !lacks_op(writer) && (!is_paused || ends_recorded_zone);
  struct opstamp_slot* slot = is_wanted ? make_room(writer, slots) : NULL;
  if (slot) {
    if (is_paused) stop(writer, slot + slots);
    return slot;
  }
  if (is_wanted) {
    count_one(&writer->state.dropped);
  } else if (is_paused) {
    OPSTAMP_PASS_PROBE(OPSTAMP_PROBE_PAUSED);
  } else if (writer->strays) {
    count_one(writer->strays);
  }
  // The caller adds 1 to `stamped`, though nothing was recorded.
  if (request != OPSTAMP_FOR_BEGIN) writer->state.stamped = writer->state.stamped - 1;
  writer->first_slot -= slots - 1;
  return divert(writer, slots);
}

// Assembly calls it, which -flto cannot see.
struct opstamp_slot* opstamp_answer(struct opstamp_writer* writer, uintptr_t request);
__attribute__((used, noinline)) struct opstamp_slot* opstamp_answer(struct opstamp_writer* writer,
                                                                    uintptr_t request) {
  if (IS_IN_TP) writer = opstamp_this_writer();
  if (request - OPSTAMP_FOR_DATA > 1 && writer->page && !writer->pool->is_paused &&
      cursor_of(writer) == edge_of(writer->pool, writer->page)) {
    const uintptr_t before = lock();
    struct opstamp_slot* slot = turn(writer);
    unlock(before);
    if (slot && *opstamp_flags_of(slot) == 0) return slot;
  }
  return answer_slowly(writer, request);
}
