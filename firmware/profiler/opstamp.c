// The one file that standalone firmware links: the hooks of <opstamp/standalone.h>.
#include <opstamp/profiler.h>

#ifndef OPSTAMP_STANDALONE_H
#error "opstamp_port.h must end with #include <opstamp/standalone.h>"
#endif

#if OPSTAMP_PROFILE

// NOLINTBEGIN(bugprone-suspicious-include)
#include "drain.c"
#include "out_of_line.c"
// NOLINTEND(bugprone-suspicious-include)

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
    PASS_PROBE(OPSTAMP_PROBE_TOTAL);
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
    PASS_PROBE(OPSTAMP_PROBE_SUM_PAUSED);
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
    PASS_PROBE(OPSTAMP_PROBE_PAUSED);
  } else if (writer->strays) {
    count_one(writer->strays);
  }
  // The marker counts itself all the same.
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

// So that a reader knows of buffers that its dump lacks.
static void announce(uint32_t hart, uint32_t levels) {
  struct opstamp_pool* own = harts[hart].hart.pool;
  for (uint32_t other = 0; other < OPSTAMP_PORT_HARTS; ++other) {
    struct opstamp_pool* theirs = *(struct opstamp_pool* volatile*)&harts[other].hart.pool;
    if (!theirs) continue;
    theirs->header.levels[hart] = (uint8_t)levels;
    if (own->header.levels[other] == 0) own->header.levels[other] = 1;
  }
}

static void run_alone(struct hart* hart, struct opstamp_writer* writer) {
  if (IS_IN_TP) write_tp(writer->state.tp.slot);
  writer->state.tp.slot = NULL;
  opstamp_writers[OPSTAMP_PORT_HART()] = hart->task = writer;
}

static void copy_costs(volatile struct opstamp_costs* to, const volatile struct opstamp_costs* from) {
  for (uint32_t i = 0; i < sizeof *to / sizeof(uint32_t); ++i)
    ((volatile uint32_t*)to)[i] = ((const volatile uint32_t*)from)[i];
}

#if HAS_TASKS
OPSTAMP_INLINE struct opstamp_writer* writer_of_task(struct hart* hart, uint32_t task) {
  return USUALLY(task < OPSTAMP_PORT_TASKS) ? hart->tasks[task] : &hart->untracked;
}
#endif

static void start_tasks(struct hart* hart) {
#if HAS_TASKS
  struct opstamp_writer* writer = hart->pool->writers;
  for (uint32_t task = 0; task < OPSTAMP_PORT_TASKS; ++task, ++writer) {
    writer->key = &hart->levels[0]->changes;
    hart->tasks[task] = writer;
  }
  hart->switches = writer;
  init_writer(&hart->untracked, &hart->pool->header.untracked);
  hart->untracked.number = OPSTAMP_NO_STREAM;
  // The caller has stream 0, whatever the scheduler calls it.
  hart->tasks[0] = writer_of_task(hart, hart->first_task);
  if (hart->first_task < OPSTAMP_PORT_TASKS) hart->tasks[hart->first_task] = hart->levels[0];
  for (uint32_t task = 0; task < OPSTAMP_PORT_TASKS; ++task) {
    if (hart->early_names[task]) opstamp_task_name(task, hart->early_names[task]);
    hart->early_names[task] = NULL;
  }
  opstamp_task_switch(hart->first_task);
#else
  (void)hart;
#endif
}

// It keeps its symbol under -flto, for the host to check.
__attribute__((used, noinline)) int opstamp_start(void* buffer, size_t bytes) {
  if ((uintptr_t)OPSTAMP_PORT_HART() >= OPSTAMP_PORT_HARTS) return -1;
  struct hart* hart = this_hart();
  const uintptr_t before = lock();
  struct opstamp_pool* pool = lay_out(buffer, bytes, 0);
  if (pool) {
    volatile struct opstamp_costs costs;
    for (uint32_t level = 0; level < OPSTAMP_DUMP_LEVELS; ++level) hart->levels[level] = NULL;
    init_writer(&hart->unbuffered, NULL);
    run_alone(hart, pool->writers);
    measure_costs(pool->writers, &costs);
    // No marker of a handler's may come between these two.
    init_writer(&hart->unbuffered, NULL);
    run_alone(hart, &hart->unbuffered);
    lay_out(buffer, bytes, 0);
    copy_costs(&pool->header.costs, &costs);
    hart->levels[0] = pool->writers;
    hart->pool = pool;
    run_alone(hart, pool->writers);
    init_writer(&hart->unbuffered, &pool->header.unbuffered);
    start_tasks(hart);
    hart->frames = hart->drains = 0;
    for (uint32_t level = 1; level < OPSTAMP_DUMP_LEVELS; ++level)
      opstamp_buffers[OPSTAMP_PORT_HART()][level] = NULL;
    publish(pool, PROBED_NOW(OPSTAMP_PROBE_START));
    announce(pool->header.hart, 1);
  }
  unlock(before);
  return pool ? 0 : -1;
}

int opstamp_add_interrupt_buffer(void* buffer, size_t bytes) {
  struct hart* hart = this_hart();
  for (uint32_t level = 1; hart->pool && level < OPSTAMP_DUMP_LEVELS; ++level) {
    if (hart->levels[level]) continue;
    struct opstamp_pool* pool = lay_out(buffer, bytes, level);
    if (!pool) return -1;
    pool->writers->key = &hart->levels[0]->changes;
    pool->is_paused = hart->pool->is_paused;
    copy_costs(&pool->header.costs, &hart->pool->header.costs);
    // So that the first interrupt costs no more than the rest.
    make_room(pool->writers, 1);
    publish(pool, load(&hart->pool->header.start_cycle));
    *(struct opstamp_writer* volatile*)&hart->levels[level] = pool->writers;
    announce(pool->header.hart, level + 1);
    return 0;
  }
  return -1;
}

// A launch that is still open ends here. With no room for its record, an op still gets its summary.
OPSTAMP_INLINE void begin_op(uint32_t op_id, int has_serial, uint32_t serial) {
  struct opstamp_writer* writer = opstamp_this_writer();
  if (!writer->pool || this_hart()->depth != 0) return;
  if (RARELY(writer->state.has_op)) opstamp_op_end();
  if (RARELY(writer->pool->is_paused)) return;
  if (RARELY(writer->state.sums_key != 0)) write_totals(writer);
  struct opstamp_slot* slot = cursor_of(writer);
  if (is_diverted(writer, slot) && writer->page) slot = writer->state.parked.slot;
  if (!has_serial) {
    slot = room_for_control(writer, slot);
  } else if (RARELY(!are_free(slot, 3))) {
    slot = make_room(writer, 3);
  }
  const uint64_t cycle = PROBED_NOW(OPSTAMP_PROBE_KERNEL_BEGIN);
  OPSTAMP_PROBED_STORE(OPSTAMP_PROBE_OP_ID, writer->state.op_id, op_id);
  writer->state.launch_serial = serial;
  store(&writer->state.op_cycle, cycle);
  if (USUALLY(slot != NULL)) {
    store(&writer->state.op_markers_before, markers_until(writer, slot));
    write_control(writer, slot, has_serial ? OPSTAMP_RECORD_LAUNCH : OPSTAMP_RECORD_OP_BEGIN, cycle, op_id);
  } else {
    store(&writer->state.op_markers_before, markers_when_full(writer));
  }
  if (has_serial && slot) {
    ((volatile struct opstamp_slot*)slot)[2].word = OPSTAMP_SLOT_MORE;
    ((volatile struct opstamp_slot*)slot)[2].value = serial;
    writer->first_slot += 1;
  }
  if (HAS_TASKS) writer->key = &writer->changes;
  writer->changes = writer->changes + 1;
  writer->state.ops = writer->state.ops + 1;
  writer->state.has_op = 1;
  if (USUALLY(slot != NULL)) set_cursor(writer, slot + (has_serial ? 3 : 2));
}

void opstamp_op_begin(uint32_t op_id) { begin_op(op_id, 0, 0); }
void opstamp_op_begin_serial(uint32_t op_id, uint32_t serial) { begin_op(op_id, 1, serial); }

OPSTAMP_INLINE void summarise(struct opstamp_writer* writer, uint64_t cycle, uint64_t markers) {
  struct opstamp_pool* pool = writer->pool;
  const uintptr_t before = lock();
  volatile struct opstamp_op_summary* summary = &pool->summaries[pool->next_summary];
  if (++pool->next_summary == pool->header.summaries.count) pool->next_summary = 0;
  summary->serial = 0;
  summary->op_id = writer->state.op_id;
  summary->launch_serial = writer->state.launch_serial;
  if (HAS_TASKS) summary->stream = writer->number;
  store(&summary->begin_cycle, load(&writer->state.op_cycle));
  store(&summary->end_cycle, cycle);
  store(&summary->markers_before, load(&writer->state.op_markers_before));
  store(&summary->markers_after, markers);
  summary->serial = writer->state.ops;
  store(&writer->op_end_cycle, cycle);
  unlock(before);
}

void opstamp_op_end(void) {
  struct opstamp_writer* writer = opstamp_this_writer();
  if (!writer->state.has_op) return;
  const uint64_t cycle = PROBED_NOW(OPSTAMP_PROBE_KERNEL_END);
  if (RARELY(writer->state.sums_key != 0)) write_totals(writer);
  struct opstamp_slot* slot = room_for_control(writer, cursor_of(writer));
  summarise(writer, cycle, USUALLY(slot != NULL) ? markers_until(writer, slot) : markers_when_full(writer));
  if (USUALLY(slot != NULL)) {
    write_control(writer, slot, OPSTAMP_RECORD_OP_END, cycle, 0);
    OPSTAMP_PORT_FENCE();
    writer->state.parked.slot = slot + 2;
    set_cursor(writer, &writer->scratch[3]);
  } else {
    divert(writer, 0);
  }
  writer->state.has_op = 0;
  writer->named_depth = 0;
  writer->changes = writer->changes + 1;
  if (HAS_TASKS) writer->key = &this_hart()->levels[0]->changes;
}

// While recording is off, or there is no page, a note is kept that records are missing.
OUT_OF_LINE struct opstamp_slot* room_after_skip(struct opstamp_writer* writer) {
  struct opstamp_slot* slot = writer->pool->is_paused ? NULL : make_room(writer, 4);
  if (!slot) {
    writer->state.has_skipped = 1;
  } else if (writer->state.has_skipped) {
    write_control(writer, slot, OPSTAMP_RECORD_SKIPPED, now(), 0);
    set_cursor(writer, slot += 2);
    writer->state.has_skipped = 0;
  }
  return slot;
}

// For a stream of switches or of interrupts, which is written with interrupts masked.
OPSTAMP_INLINE struct opstamp_slot* room_when_masked(struct opstamp_writer* writer) {
  struct opstamp_slot* slot = cursor_of(writer);
  if (USUALLY((*opstamp_flags_of(slot) | *opstamp_flags_of(slot + 1) | writer->state.has_skipped) == 0))
    return slot;
  if (writer->page && slot == edge_of(writer->pool, writer->page) &&
      (writer->pool->is_paused | writer->state.has_skipped) == 0) {
    slot = turn(writer);
    if (slot && (*opstamp_flags_of(slot) | *opstamp_flags_of(slot + 1)) == 0) return slot;
  }
  return room_after_skip(writer);
}

void opstamp_mark_clock(void) {
  struct opstamp_writer* writer = opstamp_this_writer();
  // Even so, a narrow counter's wrap has been seen.
  if (OPSTAMP_PORT_CLOCK_BITS < 64) now();
  if (!writer->pool || writer->pool->is_paused || lacks_op(writer)) return;
  struct opstamp_slot* slot = make_room(writer, 2);
  if (!slot) return;
  write_control(writer, slot, OPSTAMP_RECORD_CLOCK, now(), 0);
  set_cursor(writer, slot + 2);
}

OPSTAMP_INLINE struct opstamp_writer* writer_at(struct hart* hart, uint32_t depth) {
  struct opstamp_writer* writer = depth < OPSTAMP_DUMP_LEVELS ? hart->levels[depth] : NULL;
  return writer ? writer : &hart->unbuffered;
}

void opstamp_interrupt_enter(struct opstamp_interrupted* saved) {
  (void)saved;
  struct hart* hart = this_hart();
  if (RARELY(!hart->task)) return;
  struct opstamp_writer* writer = writer_at(hart, ++hart->depth);
  // Handlers that have no buffer share a writer.
  if (IS_IN_TP && writer == opstamp_this_writer()) return;
  store(&writer->state.handler_cycle, now());
  writer->state.is_in_handler = 1;
  hand_over(writer);
}

void opstamp_interrupt_leave(const struct opstamp_interrupted* saved) {
  (void)saved;
  struct hart* hart = this_hart();
  if (RARELY(hart->depth == 0)) return;
  struct opstamp_writer* writer = opstamp_this_writer();
  struct opstamp_slot* slot = writer->pool ? room_when_masked(writer) : NULL;
  if (slot) {
    const uint64_t cycle = now();
    write_control(writer, slot, OPSTAMP_RECORD_INTERRUPT, cycle,
                  at_most_32_bits(cycle - load(&writer->state.handler_cycle)));
    set_cursor(writer, slot + 2);
  } else if (!writer->pool) {
    hart->levels[0]->state.has_skipped = 1;
  }
  writer->state.is_in_handler = 0;
  struct opstamp_writer* next = --hart->depth == 0 ? hart->task : writer_at(hart, hart->depth);
  if (!IS_IN_TP || next != writer) hand_over(next);
}

#if HAS_TASKS
void opstamp_task_switch(uint32_t task) {
  struct hart* hart = this_hart();
  struct opstamp_writer* switches = hart->switches;
  if (RARELY(!switches)) {
    hart->first_task = task;
    return;
  }
  struct opstamp_writer* next = writer_of_task(hart, task);
  if (RARELY(task >= OPSTAMP_PORT_TASKS) && task == hart->first_task) next = hart->levels[0];
  if (USUALLY(next != hart->task)) {
    // Inside OPSTAMP_INTERRUPT(), the task runs once the handler has left.
    if (USUALLY(hart->depth == 0)) hand_over(next);
    hart->task = next;
  } else if (switches->page && !switches->state.has_skipped) {
    return;
  }
  struct opstamp_slot* slot = room_when_masked(switches);
  if (!slot) return;
  write_control(switches, slot, OPSTAMP_RECORD_SWITCH, PROBED_NOW(OPSTAMP_PROBE_SWITCH), next->number);
  set_cursor(switches, slot + 2);
}

void opstamp_task_name(uint32_t task, const char* name) {
  struct hart* hart = this_hart();
  if (task >= OPSTAMP_PORT_TASKS) return;
  if (hart->switches) {
    copy_name(hart->tasks[task]->state.name, name);
  } else {
    hart->early_names[task] = name;
  }
}
#else
// Any other task's markers are counted as lost.
void opstamp_task_switch(uint32_t task) {
  static struct opstamp_writer untracked[OPSTAMP_PORT_HARTS];
  struct hart* hart = this_hart();
  if (!hart->pool) return;
  struct opstamp_writer* next = task == 0 ? hart->levels[0] : &untracked[OPSTAMP_PORT_HART()];
  if (next == hart->task) return;
  hart->levels[0]->state.has_skipped = 1;
  if (!next->strays) init_writer(next, &hart->pool->header.untracked);
  if (hart->depth == 0) hand_over(next);
  hart->task = next;
}

void opstamp_task_name(uint32_t task, const char* name) {
  if (task == 0 && this_hart()->pool) copy_name(this_hart()->levels[0]->state.name, name);
}
#endif

uint32_t opstamp_new_task(void) { return ++this_hart()->new_tasks; }

static void set_paused(uint32_t is_paused) {
  struct hart* hart = this_hart();
  for (uint32_t level = 0; level < OPSTAMP_DUMP_LEVELS && hart->levels[level]; ++level) {
    struct opstamp_pool* pool = hart->levels[level]->pool;
    pool->is_paused = is_paused;
    struct opstamp_writer* writer = pool->writers;
    for (uint32_t i = 0; is_paused && i < pool->header.streams.count; ++i, ++writer) {
      const uintptr_t before = lock();
      writer->changes = writer->changes + 1;
      stop(writer, cursor_of(writer));
      unlock(before);
    }
  }
}

void opstamp_pause(void) { set_paused(1); }
void opstamp_resume(void) { set_paused(0); }

// The outermost few are open begins, so that they outlast their pages. The host pairs the rest by name.
void opstamp_named_begin(uint32_t word, uint32_t name) {
  struct opstamp_writer* writer = opstamp_this_writer();
  const uint32_t depth = writer->named_depth;
  const struct opstamp_zone_scope scope =
      OPSTAMP_STAMP_BEGIN("0", depth < OPSTAMP_NAMED_DEPTH ? word | OPSTAMP_SLOT_OPEN : word);
  if (!writer->pool) return;
  writer->named_depth = depth + 1;
  if (depth >= OPSTAMP_NAMED_DEPTH) return;
  writer->named_begins[depth] = scope.begin;
  writer->names[depth] = name;
}

void opstamp_named_end(uint32_t word, uint32_t name) {
  struct opstamp_writer* writer = opstamp_this_writer();
  uint32_t place = writer->named_depth;
  while (place - 1 < OPSTAMP_NAMED_DEPTH && writer->names[place - 1] != name) --place;
  if (place != 0) writer->named_depth -= 1;
  if (place - 1 >= OPSTAMP_NAMED_DEPTH) {
    OPSTAMP_STAMP_EVENT(OPSTAMP_PROBE_END, "0", word);
    return;
  }
  struct opstamp_zone_scope scope;
  scope.begin = writer->named_begins[place - 1];
  scope.writer = writer;
  opstamp_leave_slots_zone(&scope);
  for (volatile struct opstamp_writer* stack = writer; place <= writer->named_depth; ++place) {
    stack->named_begins[place - 1] = stack->named_begins[place];
    stack->names[place - 1] = stack->names[place];
  }
}

void opstamp_drain(void (*write)(void* context, const void* bytes, size_t count), void* context) {
  struct hart* hart = this_hart();
  if (hart->pool) drain(opstamp_buffers[OPSTAMP_PORT_HART()], &hart->frames, &hart->drains, write, context);
}

void opstamp_stopped_at(uintptr_t pc, uintptr_t cause, uintptr_t value) {
  const struct hart* hart = this_hart();
  if (!hart->pool) return;
  if (IS_IN_TP) opstamp_this_writer()->state.tp.slot = read_tp();
  volatile struct opstamp_buffer* header = &hart->pool->header;
  header->stop_cause = (intptr_t)cause < 0 ? OPSTAMP_DUMP_NO_CAUSE : (uint32_t)cause;
  header->stop_value = (uint32_t)value;
  header->stop_task = hart->task->pool ? hart->task->number : 0;
  store(&header->stop_pc, pc);
  store(&header->stop_cycle, now());
}

#endif
