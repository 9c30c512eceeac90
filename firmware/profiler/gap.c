// Reduces pages that must be discarded to a count of their markers, and the halves of zones whose
// other half lies outside them. An end has no site, so without these it would pair with the wrong begin.
#include "gap.h"

#ifndef OPSTAMP_PORT_NOT_SITE_MASK
#define OPSTAMP_PORT_NOT_SITE_MASK OPSTAMP_NOT_SITE_MASK
#endif

typedef uint32_t __attribute__((may_alias)) word_t;

static void copy_words(void* to, const void* from, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(word_t); ++i) ((volatile word_t*)to)[i] = ((const word_t*)from)[i];
}

static uint32_t kept(uint32_t count) { return count < OPSTAMP_GAP_DEPTH ? count : OPSTAMP_GAP_DEPTH; }

void opstamp_gap_copy(struct opstamp_gap* to, const struct opstamp_gap* from) {
  copy_words(to, from, offsetof(struct opstamp_gap, end_cycles));
  copy_words(to->end_cycles, from->end_cycles, kept(from->ends) * sizeof(uint64_t));
  copy_words(to->begin_cycles, from->begin_cycles, kept(from->begins) * sizeof(uint64_t));
  copy_words(to->begin_sites, from->begin_sites, kept(from->begins) * sizeof(uint32_t));
}

static void start(struct opstamp_gap* gap, const struct opstamp_page* page) {
  volatile word_t* words = (volatile word_t*)gap;
  for (size_t i = 0; i < offsetof(struct opstamp_gap, end_cycles) / sizeof(word_t); ++i) words[i] = 0;
  copy_words(gap, page, sizeof *page);
  gap->page.extent =
      (page->extent & OPSTAMP_PAGE_FIRST) | OPSTAMP_PAGE_GAP | OPSTAMP_PAGE_CLOSED | sizeof *gap;
}

static uint64_t extend(uint64_t from, uint32_t low) {
  return from + ((low - (uint32_t)from) & OPSTAMP_CLOCK_MASK);
}

// Folds the markers up to the next record that has all 64 bits of the clock, and returns that record.
// Loads are slow, so it reads one word of each marker, and the rest of only the few that it keeps.
static const uint32_t* fold_markers(struct opstamp_gap* gap, uint64_t from, const uint32_t* record,
                                    const uint32_t* end) {
  const uint32_t* opened[OPSTAMP_GAP_DEPTH];
  const uint32_t* pairs_end = end - 2;
  uint32_t depth = 0;
  uint32_t markers = 0;
  for (; record < end; ++markers) {
    const uint32_t first = *record;
    if ((first & (OPSTAMP_PORT_NOT_SITE_MASK | OPSTAMP_KIND_MASK)) == OPSTAMP_KIND_BEGIN) {
      // Most zones have nothing inside them, and so need no place on the stack.
      if (record < pairs_end && (record[2] & 1) == 0) {
        markers += 1;
        record += 3;
        continue;
      }
      if (depth < OPSTAMP_GAP_DEPTH) opened[depth] = record;
      depth += 1;
      record += 2;
    } else if ((first & 1) == 0) {
      if (__builtin_expect(depth > 0, 1)) {
        depth -= 1;
      } else if (gap->begins > 0) {
        gap->begins -= 1;
      } else {
        gap->end_cycles[gap->ends++ % OPSTAMP_GAP_DEPTH] = extend(from, first >> 1);
      }
      record += 1;
    } else if ((first & OPSTAMP_PORT_NOT_SITE_MASK) == 0 &&
               ((first & OPSTAMP_KIND_MASK) != OPSTAMP_KIND_CONTROL || first == OPSTAMP_TOTAL)) {
      record += opstamp_record_words(first);
    } else {
      break;
    }
  }
  const uint32_t below = kept(gap->begins);
  for (uint32_t i = 0; record <= end && i < depth && below + i < OPSTAMP_GAP_DEPTH; ++i) {
    gap->begin_sites[below + i] = opened[i][0] & ~OPSTAMP_KIND_MASK;
    gap->begin_cycles[below + i] = extend(from, opened[i][1]);
  }
  gap->begins += depth;
  gap->markers += markers;
  return record;
}

static void fold_records(struct opstamp_gap* gap, const struct opstamp_page* page, const uint32_t* end) {
  const uint32_t* record = (const uint32_t*)(page + 1);
  for (uint64_t from = page->open_cycle;;) {
    const uint32_t* anchor = fold_markers(gap, from, record, end);
    if (anchor != end && (end - anchor < 3 || opstamp_record_words(*anchor) != 3)) {
      gap->flags |= OPSTAMP_GAP_CORRUPT;
      return;
    }
    const uint64_t to = anchor == end ? page->close_cycle : (uint64_t)anchor[2] << 32 | anchor[1];
    if (anchor != record && to - from > OPSTAMP_CLOCK_MASK) gap->flags |= OPSTAMP_GAP_AMBIGUOUS;
    if (anchor == end) return;
    if (*anchor == OPSTAMP_KERNEL_BEGIN) {
      gap->flags |= OPSTAMP_GAP_KERNEL_BEGIN;
      gap->kernel_begin_cycle = to;
    } else if (*anchor == OPSTAMP_KERNEL_END) {
      gap->flags |= OPSTAMP_GAP_KERNEL_END;
      gap->kernel_end_cycle = to;
    }
    from = to;
    record = anchor + 3;
  }
}

void opstamp_gap_fold(struct opstamp_gap* gap, const struct opstamp_gap* earlier,
                      const struct opstamp_page* page, uint32_t page_bytes) {
  if (earlier) {
    opstamp_gap_copy(gap, earlier);
  } else {
    start(gap, page);
  }
  gap->pages += 1;
  gap->page.close_cycle = page->close_cycle;
  const uint32_t bytes = page->extent & OPSTAMP_PAGE_BYTES_MASK;
  if (bytes < sizeof *page || bytes > page_bytes) {
    gap->flags |= OPSTAMP_GAP_CORRUPT;
    return;
  }
  gap->record_bytes += bytes - sizeof *page;
  fold_records(gap, page, (const uint32_t*)((const char*)page + (bytes & ~3U)));
}
