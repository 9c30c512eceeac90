// The one file that standalone firmware links: the ring of pages, and the hooks of <opstamp/standalone.h>.
#include <opstamp/profiler.h>

#ifndef OPSTAMP_STANDALONE_H
#error "opstamp_port.h must end with #include <opstamp/standalone.h>"
#endif

#if OPSTAMP_PROFILE

// NOLINTBEGIN(bugprone-suspicious-include)
#include "gap.c"
#include "profiler.c"
#include "turn.c"
// NOLINTEND(bugprone-suspicious-include)

#ifdef OPSTAMP_PORT_CURSOR_IN_TP
#define BUFFER_ALIGNMENT OPSTAMP_DUMP_PAGE_BYTES
#else
#define BUFFER_ALIGNMENT 8U
#endif

#define FRAME_MARKERS 4  // a launch's firmware and kernel zones

// The start of a buffer. Summaries and pages follow it.
struct opstamp_level {
  struct opstamp_dump dump;
  struct opstamp_sum sums[OPSTAMP_PORT_SUMS];
  struct opstamp_stream stream;
  struct opstamp_summary* summaries;
  uint32_t next_summary;
  uint64_t markers_before;
  volatile uint32_t serial;  // of the main line's launch: its own if this is that line, and 0 outside one
};

struct opstamp_hart opstamp_harts[OPSTAMP_PORT_HARTS];

// Null before opstamp_start(), and in an interrupt that has no buffer.
static struct opstamp_level* this_level(void) {
  struct opstamp_hart* hart = opstamp_this_hart();
  if (hart->offset == 0) return NULL;
  return (struct opstamp_level*)((uintptr_t)opstamp_port_cursor() - offsetof(struct opstamp_dump, place));
}

static void switch_to(struct opstamp_hart* hart, struct opstamp_level* level) {
  hart->offset = level ? (uintptr_t)level->dump.place - (uintptr_t)hart->idle : 0;
  hart->sums = level ? level->sums : NULL;
  opstamp_port_fence();
}

static void set_state(struct opstamp_level* level, uint32_t state) {
  opstamp_port_fence();
  level->dump.state = state;
  opstamp_port_fence();
}

struct opstamp_stream* opstamp_port_stream(void) {
  return &this_level()->stream;
}

// Each marker then takes the page turn, which counts it.
static void point_at_scratch(struct opstamp_level* level) {
  struct opstamp_hart* hart = opstamp_this_hart();
#ifdef OPSTAMP_PORT_CURSOR_IN_TP
  if (!level) level = hart->levels[0];  // only a buffer's scratch is aligned
#endif
  opstamp_set_cursor(level ? level->dump.scratch : hart->scratch, NULL);
}

int opstamp_port_diverts(void) {
  struct opstamp_level* level = this_level();
  if (level && level->dump.state != OPSTAMP_DUMP_IDLE) return 0;
  struct opstamp_level* main_line = opstamp_this_hart()->levels[0];
  if (main_line) ++*(level ? &main_line->dump.strays : &main_line->dump.unbuffered);
  point_at_scratch(level);
  return 1;
}

static void summarise(struct opstamp_level* level, const struct opstamp_gap* gap) {
  volatile struct opstamp_summary* summary = &level->summaries[level->next_summary];
  if (++level->next_summary == level->dump.summaries) level->next_summary = 0;
  summary->serial = 0;
  summary->op_id = gap->page.op_id;
  summary->pages = gap->pages;
  summary->flags = gap->flags;
  summary->open_cycle = gap->page.open_cycle;
  summary->close_cycle = gap->page.close_cycle;
  summary->kernel_begin_cycle = gap->kernel_begin_cycle;
  summary->kernel_end_cycle = gap->kernel_end_cycle;
  summary->markers = gap->markers;
  summary->markers_before = level->markers_before;
  summary->serial = gap->page.serial;
  level->markers_before += gap->markers + (level->dump.level == 0 ? FRAME_MARKERS : 0);
}

// The ring is full and no host will come, so this gives up the oldest page, which is the next to be filled.
void opstamp_port_wait(void) {
  struct opstamp_level* level = this_level();
  volatile struct opstamp_ring* ring = &level->dump.ring;
  const struct opstamp_page* page = level->stream.page;
  const struct opstamp_gap* earlier = ring->gap == 0 ? NULL : &level->dump.gaps[ring->gap - 1];
  if (earlier && (earlier->page.extent & OPSTAMP_PAGE_LAST) != 0) {
    summarise(level, earlier);
    earlier = NULL;
  }
  const uint32_t spare = ring->gap == 1 ? 2 : 1;
  struct opstamp_gap* gap = &level->dump.gaps[spare - 1];
  opstamp_gap_fold(gap, earlier, page, OPSTAMP_DUMP_PAGE_BYTES);
  gap->page.extent |= page->extent & OPSTAMP_PAGE_LAST;
  if (!earlier) gap->slot = ring->tail;
  gap->slots += 1;
  opstamp_port_fence();
  ring->gap = spare;
  ring->tail = gap->slot + gap->slots;
}

static uintptr_t aligned(uintptr_t address) {
  return (address + BUFFER_ALIGNMENT - 1) & -(uintptr_t)BUFFER_ALIGNMENT;
}

// So that a reader knows of buffers that its dump lacks.
static void announce(uint32_t hart, uint32_t levels) {
  struct opstamp_level* own = opstamp_harts[hart].levels[0];
  for (uint32_t other = 0; other < OPSTAMP_PORT_HARTS; ++other) {
    struct opstamp_level* theirs = *(struct opstamp_level* volatile*)&opstamp_harts[other].levels[0];
    if (!theirs) continue;
    ((volatile uint8_t*)theirs->dump.levels)[hart] = (uint8_t)levels;
    if (own->dump.levels[other] == 0) own->dump.levels[other] = 1;
  }
}

static int add_buffer(uint32_t number, void* buffer, size_t bytes) {
  uintptr_t first = (uintptr_t)buffer;
  __asm__ __volatile__("" : "+r"(first)::"memory");  // whatever its type was, it now has ours
  const uintptr_t end = first + (bytes < 0x7FFFFFFFU ? bytes : 0x7FFFFFFFU);
  const uint32_t summaries = (uint32_t)(end - first) / 1024;
  struct opstamp_level* level = (struct opstamp_level*)aligned(first);
  const uintptr_t pages = aligned((uintptr_t)(level + 1) + summaries * sizeof(struct opstamp_summary));
  if (!buffer || end < pages + (uintptr_t)2 * OPSTAMP_DUMP_PAGE_BYTES) return -1;
  for (volatile word_t* word = (volatile word_t*)level; (uintptr_t)word < pages; ++word) *word = 0;
  opstamp_port_fence();

  struct opstamp_dump* dump = &level->dump;
  level->summaries = (struct opstamp_summary*)(level + 1);
  dump->version = OPSTAMP_FORMAT_VERSION;
  dump->address = (uintptr_t)level;
  dump->code_address = (uintptr_t)opstamp_start;
  dump->hart = (uint32_t)OPSTAMP_PORT_HART();
  dump->level = number;
  dump->clock_mhz = OPSTAMP_PORT_CLOCK_MHZ;
  dump->sums = OPSTAMP_PORT_SUMS;
  dump->summaries = summaries;
  dump->pages = (uint32_t)(end - pages) / OPSTAMP_DUMP_PAGE_BYTES;
  dump->sums_offset = offsetof(struct opstamp_level, sums);
  dump->summaries_offset = sizeof *level;
  dump->pages_offset = (uint32_t)(pages - (uintptr_t)level);
  const struct opstamp_config config = {&dump->ring, (void*)pages,          OPSTAMP_DUMP_PAGE_BYTES,
                                        dump->pages, OPSTAMP_ON_FULL_STALL, 0};
  init_stream(&level->stream, &config);
  ((volatile uint32_t*)dump->magic)[2] = OPSTAMP_DUMP_MAGIC_2;
  ((volatile uint32_t*)dump->magic)[1] = OPSTAMP_DUMP_MAGIC_1;
  ((volatile uint32_t*)dump->magic)[0] = OPSTAMP_DUMP_MAGIC_0;
  opstamp_port_fence();
  opstamp_this_hart()->levels[number] = level;
  announce(dump->hart, number + 1);
  return 0;
}

// It keeps its symbol under -flto, for the host to check.
__attribute__((used, noinline)) int opstamp_start(void* buffer, size_t bytes) {
  if ((uintptr_t)OPSTAMP_PORT_HART() >= OPSTAMP_PORT_HARTS || add_buffer(0, buffer, bytes) != 0) return -1;
  struct opstamp_hart* hart = opstamp_this_hart();
  switch_to(hart, hart->levels[0]);
  point_at_scratch(hart->levels[0]);
  return 0;
}

int opstamp_add_interrupt_buffer(void* buffer, size_t bytes) {
  const struct opstamp_hart* hart = opstamp_this_hart();
  for (uint32_t number = 1; hart->levels[0] && number < OPSTAMP_DUMP_LEVELS; ++number) {
    if (!hart->levels[number]) return add_buffer(number, buffer, bytes);
  }
  return -1;
}

static void open_launch(struct opstamp_level* level, uint32_t op_id) {
  const struct opstamp_launch launch = {op_id, level->stream.launch.serial + 1, 1, 0, 0};
  opstamp_sums_reset(level->sums, level->sums + OPSTAMP_PORT_SUMS);
  set_state(level, OPSTAMP_DUMP_RUNNING);
  opstamp_launch_begin(&launch);
}

static void close_launch(struct opstamp_level* level) {
  set_state(level, OPSTAMP_DUMP_ENDING);
  for (const struct opstamp_sum* sum = level->sums; sum < level->sums + OPSTAMP_PORT_SUMS; ++sum) {
    if (sum->count != 0) opstamp_sums_flush(sum, sum + 1);
  }
  opstamp_launch_end();
  set_state(level, OPSTAMP_DUMP_IDLE);
  point_at_scratch(level);
}

// A launch that is still open ends here.
void opstamp_op_begin(uint32_t op_id) {
  struct opstamp_level* level = this_level();
  if (!level || level->dump.level != 0) return;
  opstamp_op_end();
  open_launch(level, op_id);
  level->serial = level->stream.launch.serial;
  opstamp_kernel_begin();
}

void opstamp_op_end(void) {
  struct opstamp_level* level = this_level();
  if (!level || level->dump.level != 0 || level->dump.state == OPSTAMP_DUMP_IDLE) return;
  opstamp_kernel_end();
  level->serial = 0;
  close_launch(level);
}

// The cursor of a level that is not running is kept in its buffer, even if it is otherwise in tp.
static void park_cursor(void) { opstamp_port_cursor()->next = opstamp_cursor(); }

static void resume_cursor(uint32_t* cursor) {
  opstamp_set_cursor(cursor, opstamp_limit());
#ifdef OPSTAMP_PORT_CURSOR_IN_TP
  opstamp_port_cursor()->next = NULL;
#endif
}

// A level's launches follow the main line's, so that one page serves many interrupts. The full clock is
// written on both sides of the silence between them.
void opstamp_interrupt_enter(struct opstamp_interrupted* saved) {
  struct opstamp_hart* hart = opstamp_this_hart();
  saved->offset = hart->offset;
  saved->cursor = opstamp_cursor();
  park_cursor();
  struct opstamp_level* level = ++hart->depth < OPSTAMP_DUMP_LEVELS ? hart->levels[hart->depth] : NULL;
  switch_to(hart, level);
  if (!level) {
    point_at_scratch(NULL);
    return;
  }
  resume_cursor(opstamp_port_cursor()->next);
  const struct opstamp_level* main_line = hart->levels[0];
  const uint32_t serial = main_line->serial;
  if (level->dump.state != OPSTAMP_DUMP_IDLE && level->serial != serial) {
    opstamp_mark_clock();
    close_launch(level);
  }
  if (level->dump.state == OPSTAMP_DUMP_IDLE)
    open_launch(level, serial == 0 ? 0 : main_line->stream.launch.op_id);
  level->serial = serial;
  set_state(level, OPSTAMP_DUMP_RUNNING);
  opstamp_mark_clock();
}

void opstamp_interrupt_leave(const struct opstamp_interrupted* saved) {
  struct opstamp_hart* hart = opstamp_this_hart();
  struct opstamp_level* level = this_level();
  if (level) {
    opstamp_mark_clock();
    park_cursor();
    set_state(level, OPSTAMP_DUMP_RESTING);
  }
  hart->depth -= 1;
  hart->offset = saved->offset;
  opstamp_port_fence();
  switch_to(hart, this_level());
  resume_cursor(saved->cursor);
}

void opstamp_stopped_at(uintptr_t pc, uintptr_t cause, uintptr_t value) {
  struct opstamp_level* main_line = opstamp_this_hart()->levels[0];
  if (!main_line) return;
  park_cursor();
  main_line->dump.stop_cause = (intptr_t)cause < 0 ? OPSTAMP_DUMP_NO_CAUSE : (uint32_t)cause;
  main_line->dump.stop_value = (uint32_t)value;
  main_line->dump.stop_pc = pc;
  main_line->dump.stop_cycle = opstamp_clock_now();
  opstamp_port_fence();
}

#endif
