// The one file that standalone firmware links: the hooks of <opstamp/standalone.h>.
#include <opstamp/profiler.h>

#ifndef OPSTAMP_STANDALONE_H
#error "opstamp_port.h must end with #include <opstamp/standalone.h>"
#endif

#if OPSTAMP_PROFILE && defined(OPSTAMP_PORT_UNIT_ADDRESS)
#include "unit.c"  // NOLINT(bugprone-suspicious-include)
#elif OPSTAMP_PROFILE

// NOLINTBEGIN(bugprone-suspicious-include)
#include "out_of_line.c"
#include "switches.c"
// NOLINTEND(bugprone-suspicious-include)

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
    copy_words(&pool->header.costs, &costs, WORDS_OF(struct opstamp_costs));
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
    copy_words(&pool->header.costs, &hart->pool->header.costs, WORDS_OF(struct opstamp_costs));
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

void opstamp_mark_clock(void) {
  struct opstamp_writer* writer = opstamp_this_writer();
  // A narrow counter is read even if nothing is recorded, so that its wraps are counted.
  if (OPSTAMP_PORT_CLOCK_BITS < 64) now();
  if (!writer->pool || writer->pool->is_paused || lacks_op(writer)) return;
  struct opstamp_slot* slot = make_room(writer, 2);
  if (!slot) return;
  write_control(writer, slot, OPSTAMP_RECORD_CLOCK, now(), 0);
  set_cursor(writer, slot + 2);
}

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
  hart->pool->header.stop_task = hart->task->pool ? hart->task->number : 0;
  note_stop(&hart->pool->header, pc, cause, value, now());
}

#endif
