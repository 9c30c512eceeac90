// Reduces pages that must be discarded to a count of their markers, and the halves of zones whose
// other half lies outside them. An end has no site, so without these it would pair with a stranger.
#include "gap.h"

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

struct scan {
  uint64_t cycle;
  uint32_t markers;
  uint32_t markers_at_anchor;
};

static void extend(struct scan* scan, uint32_t low) {
  scan->cycle += (low - (uint32_t)scan->cycle) & OPSTAMP_CLOCK_MASK;
  scan->markers += 1;
}

static void arrive(struct opstamp_gap* gap, struct scan* scan, uint64_t anchor) {
  if (scan->markers != scan->markers_at_anchor && anchor - scan->cycle > OPSTAMP_CLOCK_MASK) {
    gap->flags |= OPSTAMP_GAP_AMBIGUOUS;
  }
  scan->cycle = anchor;
  scan->markers_at_anchor = scan->markers;
}

static void fold_anchor(struct opstamp_gap* gap, struct scan* scan, const uint32_t* record) {
  arrive(gap, scan, (uint64_t)record[2] << 32 | record[1]);
  if (record[0] == OPSTAMP_KERNEL_BEGIN) {
    gap->flags |= OPSTAMP_GAP_KERNEL_BEGIN;
    gap->kernel_begin_cycle = scan->cycle;
  } else if (record[0] == OPSTAMP_KERNEL_END) {
    gap->flags |= OPSTAMP_GAP_KERNEL_END;
    gap->kernel_end_cycle = scan->cycle;
  }
}

static void fold_records(struct opstamp_gap* gap, const struct opstamp_page* page, const uint32_t* end) {
  struct scan scan = {page->open_cycle, 0, 0};
  uint32_t begins = gap->begins;
  for (const uint32_t* record = (const uint32_t*)(page + 1); record < end;) {
    const uint32_t first = record[0];
    const uint32_t words = opstamp_record_words(first);
    if (words == 0 || record + words > end) {
      gap->flags |= OPSTAMP_GAP_CORRUPT;
      break;
    }
    if (words == 1) {
      extend(&scan, first >> 1);
      if (begins > 0) {
        begins -= 1;
      } else {
        gap->end_cycles[gap->ends++ % OPSTAMP_GAP_DEPTH] = scan.cycle;
      }
    } else if (words == 3) {
      fold_anchor(gap, &scan, record);
    } else {
      extend(&scan, record[1]);
      if ((first & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_BEGIN && begins++ < OPSTAMP_GAP_DEPTH) {
        gap->begin_sites[begins - 1] = first & ~OPSTAMP_KIND_MASK;
        gap->begin_cycles[begins - 1] = scan.cycle;
      }
    }
    record += words;
  }
  arrive(gap, &scan, page->close_cycle);
  gap->begins = begins;
  gap->markers += scan.markers;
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
  fold_records(gap, page, (const uint32_t*)page + bytes / sizeof(uint32_t));
}
