// For opstamp.c: sends what a hart's buffers hold, as frames. `write` may be slow, and other tasks and
// handlers go on recording meanwhile, so each frame is copied first, and sent only if its page was not
// reused.
#include "start.c"  // NOLINT(bugprone-suspicious-include)

static void send_description(struct sender* sender, struct opstamp_pool* pool) {
  pool->header_sum = sum_of(&pool->header, WORDS_OF(struct opstamp_buffer));
  send_header(sender, &pool->header);
}

static void send_state(struct sender* sender, struct opstamp_writer* writer) {
  add(sender, OPSTAMP_FRAME_STATE, &writer->state, WORDS_OF(struct opstamp_stream_state));
  send(sender, OPSTAMP_FRAME_STATE, 0);
  if (writer->state.sums_key != 0) send_sums(sender, writer->sums, writer->sums_bytes);
}

// Summaries let an op keep its row and its time, though the frames with its records are lost.
static void send_summaries(struct sender* sender, struct opstamp_writer* writer) {
  const struct opstamp_pool* pool = writer->pool;
  const uint32_t sent = writer->sent.summaries;
  const volatile struct opstamp_op_summary* const end = pool->summaries + pool->header.summaries.count;
  const volatile struct opstamp_op_summary* summary = pool->summaries + pool->next_summary;
  for (uint32_t left = pool->header.summaries.count; left != 0 && writer->state.ops != sent; --left) {
    summary = (summary == pool->summaries ? end : summary) - 1;
    const uint32_t serial = summary->serial;
    if (summary->stream != writer->number) continue;
    if ((int32_t)(serial - sent) <= 0) break;
    if ((int32_t)(serial - writer->sent.summaries) > 0) writer->sent.summaries = serial;
    add(sender, OPSTAMP_FRAME_SUMMARIES, summary, WORDS_OF(struct opstamp_op_summary));
  }
  send(sender, OPSTAMP_FRAME_SUMMARIES, 0);
}

OPSTAMP_INLINE struct opstamp_slot* last_cursor(struct opstamp_writer* writer) {
  struct opstamp_slot* cursor = cursor_of(writer);
  return is_diverted(writer, cursor) ? writer->state.parked.slot : cursor;
}

// The stream's begins that have outlasted their pages.
static void send_held(struct sender* sender, const struct opstamp_writer* writer) {
  struct opstamp_pool* pool = writer->pool;
  struct opstamp_held held;
  held.uses = 0;
  for (uint32_t number = 0; number < pool->header.held.count; ++number) {
    const uintptr_t before = lock();
    copy_words(&held, &pool->held[number], WORDS_OF(held));
    if (is_held(pool, number)) held.word |= OPSTAMP_SLOT_OPEN;
    unlock(before);
    if (held.offset == 0 || held.stream != writer->number) continue;
    const uint32_t page = (held.offset - pool->header.pages.offset) & -pool->page_bytes;
    const uint32_t state = ((volatile struct opstamp_pool_page*)((char*)pool->first_page + page))->state;
    if ((uint16_t)(state - held.uses) <= 1) add(sender, OPSTAMP_FRAME_HELD, &held, WORDS_OF(held));
  }
  struct opstamp_writer* other = pool->writers;
  for (uint32_t left = pool->header.streams.count; left != 0; --left, ++other) {
    const uintptr_t before = lock();
    struct opstamp_pool_page* page = other->page;
    const struct opstamp_slot* slot = last_cursor(other);
    unlock(before);
    for (; page && (uintptr_t)slot - (uintptr_t)page < pool->page_bytes; ++slot) {
      held.offset = (uint32_t)((uintptr_t)slot - (uintptr_t)pool);
      if (page->old_stream == writer->number &&
          opstamp_is_old_begin(page, slot, OPSTAMP_CLOCK_LOW_MASK, &held))
        add(sender, OPSTAMP_FRAME_HELD, &held, WORDS_OF(held));
    }
  }
  send(sender, OPSTAMP_FRAME_HELD, 0);
}

OPSTAMP_INLINE int is_page(const volatile struct opstamp_pool_page* page, const struct opstamp_writer* writer,
                           uint32_t sequence) {
  return OPSTAMP_PAGE_STREAM(page->state) == writer->number && page->sequence == sequence;
}

// Moves on to the stream's oldest page after the one that was sent. Returns the flags of its first frame.
static uint32_t enter_next_page(struct sender* sender, struct opstamp_writer* writer, int is_after_loss) {
  struct opstamp_pool* pool = writer->pool;
  struct opstamp_sent* sent = &writer->sent;
  const uint32_t wanted = sent->next.sequence + 1;
  struct opstamp_pool_page* page = sent->page ? sent->page : pool->first_page;
  struct opstamp_pool_page* oldest = writer->page;
  for (uint32_t left = pool->header.pages.count; left != 0 && oldest->sequence != wanted; --left) {
    const uint32_t sequence = ((volatile struct opstamp_pool_page*)page)->sequence;
    if (is_page(page, writer, sequence) && sequence - wanted < oldest->sequence - wanted) oldest = page;
    page = (struct opstamp_pool_page*)((char*)page + pool->page_bytes);
    if (page == pool->end) page = pool->first_page;
  }
  const uintptr_t before = lock();
  if (!is_page(oldest, writer, oldest->sequence)) oldest = writer->page;
  sent->page = oldest;
  opstamp_enter_page(&sent->next, oldest, (uint32_t)((uintptr_t)oldest - (uintptr_t)pool));
  unlock(before);
  if (is_after_loss || sent->next.sequence != wanted) send_held(sender, writer);
  return OPSTAMP_FRAME_STARTS_PAGE | oldest->turn_flags;
}

// One frame, of the slots before `end`. Returns 0, having sent nothing, if their page has been reused.
static int send_slots(struct sender* sender, struct opstamp_writer* writer, const struct opstamp_slot* end,
                      uint32_t flags) {
  struct opstamp_slots_frame* next = &writer->sent.next;
  const volatile struct opstamp_slot* first = (struct opstamp_slot*)((char*)writer->pool + next->offset);
  uint32_t slots = (FRAME_WORDS - WORDS_OF(*next)) / 2;
  if (first + slots >= end) {
    slots = (uint32_t)(end - first);
  } else {
    while (slots > 1 && (first[slots].word & OPSTAMP_KIND_MASK) == OPSTAMP_SLOT_MORE) --slots;
  }
  any_word* copy = sender->payload + WORDS_OF(*next);
  copy_words(sender->payload, next, WORDS_OF(*next));
  copy_words(copy, first, 2 * slots);
  if (!is_page(writer->sent.page, writer, next->sequence)) return 0;
  for (size_t i = 0; i < slots; ++i) opstamp_pass_slot(next, copy[2 * i]);
  sender->words = WORDS_OF(*next) + 2 * slots;
  send(sender, OPSTAMP_FRAME_SLOTS, flags);
  return 1;
}

// As far as the cursor is now. What is recorded meanwhile waits for the next drain.
static void send_stream(struct sender* sender, struct opstamp_writer* writer) {
  struct opstamp_sent* sent = &writer->sent;
  const uintptr_t before = lock();
  const struct opstamp_pool_page* last_page = ((volatile struct opstamp_writer*)writer)->page;
  const uint32_t last_sequence =
      last_page ? ((const volatile struct opstamp_pool_page*)last_page)->sequence : 0;
  const struct opstamp_slot* cursor = last_cursor(writer);
  const uint32_t state_sum =
      sum_of(&writer->state, WORDS_OF(struct opstamp_stream_state)) + (uintptr_t)cursor;
  unlock(before);
  if (state_sum == sent->state_sum && sent->next.sequence == last_sequence) return;
  sent->state_sum = state_sum;
  sender->header.stream = (uint8_t)writer->number;
  send_state(sender, writer);
  send_summaries(sender, writer);
  uint32_t flags = 0;
  for (int is_reused = 0; last_page && (int32_t)(last_sequence - sent->next.sequence) >= 0;) {
    const int is_last = sent->next.sequence == last_sequence;
    const struct opstamp_slot* end = sent->page ? edge_of(writer->pool, sent->page) : NULL;
    // A handler may have come between a turn's steps, when the cursor is in the next page already.
    if (is_last && (uintptr_t)cursor - (uintptr_t)last_page < writer->pool->page_bytes) end = cursor;
    if (sent->page && !is_reused && (flags != 0 || (char*)writer->pool + sent->next.offset < (char*)end)) {
      is_reused = !send_slots(sender, writer, end, flags);
      flags = 0;
    } else if (is_last) {
      return;
    } else {
      flags = enter_next_page(sender, writer, is_reused);
      is_reused = 0;
    }
  }
}

static void send_descriptions(struct sender* sender, struct opstamp_pool* volatile* pools, int is_due) {
  for (uint32_t level = 0; level < OPSTAMP_DUMP_LEVELS && pools[level]; ++level) {
    sender->header.level = (uint8_t)level;
    if (is_due || pools[level]->header_sum != sum_of(&pools[level]->header, WORDS_OF(struct opstamp_buffer)))
      send_description(sender, pools[level]);
  }
}

// `pools` are a hart's, by level.
static void drain(struct opstamp_pool* volatile* pools, uint32_t* frames, uint32_t* drains,
                  void (*write)(void* context, const void* bytes, size_t count), void* context) {
  struct sender sender;
  open_sender(&sender, write, context, frames);
  const uint32_t first_frame = *frames;
  const uint64_t first_cycle = now();
  send_descriptions(&sender, pools, 0);
  for (uint32_t level = 0; level < OPSTAMP_DUMP_LEVELS && pools[level]; ++level) {
    sender.header.level = (uint8_t)level;
    struct opstamp_writer* writer = pools[level]->writers;
    for (uint32_t left = pools[level]->header.streams.count; left != 0; --left)
      send_stream(&sender, writer++);
  }
  if (*frames == first_frame) return;
  const uint64_t last_cycle = now();
  sender.header.stream = 0;
  if ((*drains)++ % DRAINS_FOR_A_DESCRIPTION == 0) send_descriptions(&sender, pools, 1);
  send_end(&sender, first_cycle, last_cycle);
}
