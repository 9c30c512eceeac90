// For opstamp.c: hands a hart from one stream to another, at an interrupt or a task switch.
#include "harts.c"  // NOLINT(bugprone-suspicious-include)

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
