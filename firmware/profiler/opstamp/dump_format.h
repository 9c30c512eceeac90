// Version 1 of a standalone buffer, which the host still reads. docs/formats.md describes it.
#ifndef OPSTAMP_DUMP_FORMAT_H
#define OPSTAMP_DUMP_FORMAT_H

#include <opstamp/format.h>

// "\x89OPSTAMP-BUF"
#define OPSTAMP_DUMP_MAGIC_0 0x53504F89U
#define OPSTAMP_DUMP_MAGIC_1 0x504D4154U
#define OPSTAMP_DUMP_MAGIC_2 0x4655422DU

#define OPSTAMP_DUMP_PAGE_BYTES OPSTAMP_MIN_PAGE_BYTES
#define OPSTAMP_DUMP_HARTS 64
#define OPSTAMP_DUMP_LEVELS 4  // a hart's main line, and three levels of interrupt
#define OPSTAMP_DUMP_MAX_SUMS 48

// Above a site's address, a marker has 12 bits that depend on the site's name and line. So an ELF whose code
// is the same, but whose names are not, is still found out. A sum zone's address has the one further bit.
#define OPSTAMP_DUMP_SUM_SITE 0x40000U
#define OPSTAMP_DUMP_CHECK_SHIFT 19
#if defined(__cplusplus) || defined(__OPTIMIZE__) || defined(__clang__)
#define OPSTAMP_DUMP_CODE(text, i) ((unsigned char)(text)[i])
#else
// At -O0, GCC takes no letter of a string for a constant in C, but it turns this into the difference of two.
#define OPSTAMP_DUMP_CODE(text, i) ((unsigned char)__builtin_strncmp((text) + (i), "", 1))
#endif
#define OPSTAMP_DUMP_LETTER(text, bytes, i) \
  (OPSTAMP_DUMP_CODE(text, (i) % (bytes)) * (977U * (i) * (i) + 131U * (i) + 1))
#define OPSTAMP_DUMP_LETTERS_4(t, b, i)                                                                     \
  (OPSTAMP_DUMP_LETTER(t, b, i) + OPSTAMP_DUMP_LETTER(t, b, (i) + 1) + OPSTAMP_DUMP_LETTER(t, b, (i) + 2) + \
   OPSTAMP_DUMP_LETTER(t, b, (i) + 3))
#define OPSTAMP_DUMP_LETTERS_16(t, b, i)                                     \
  (OPSTAMP_DUMP_LETTERS_4(t, b, i) + OPSTAMP_DUMP_LETTERS_4(t, b, (i) + 4) + \
   OPSTAMP_DUMP_LETTERS_4(t, b, (i) + 8) + OPSTAMP_DUMP_LETTERS_4(t, b, (i) + 12))
// `bytes` counts the name's zero. Its first 32 letters and its last 16 are used.
#define OPSTAMP_DUMP_HASH(text, bytes, line)                                                          \
  ((uint32_t)((OPSTAMP_DUMP_LETTERS_16(text, bytes, 0U) + OPSTAMP_DUMP_LETTERS_16(text, bytes, 16U) + \
               OPSTAMP_DUMP_LETTERS_16(text, bytes, (uint32_t)(bytes)*17U - 16U) + 7919U * (line)) *  \
              0x9E3779B1U))
#define OPSTAMP_DUMP_CHECK(text, bytes, line) \
  (OPSTAMP_DUMP_HASH(text, bytes, line) >> 20 << OPSTAMP_DUMP_CHECK_SHIFT)

#define OPSTAMP_DUMP_IDLE 0U     // no launch is open
#define OPSTAMP_DUMP_RUNNING 1U  // one is, and its sums are still in their slots
#define OPSTAMP_DUMP_RESTING 2U  // likewise, on an interrupt's level whose handler has returned
#define OPSTAMP_DUMP_ENDING 3U   // its sums are being written to its pages

#define OPSTAMP_DUMP_NO_CAUSE 0xFFFFFFFFU

// The running figures of one sum zone are a struct opstamp_sum, which has its site here.
#define OPSTAMP_DUMP_SUM_SITE_OFFSET 20

// What is left of a launch once all its pages have been reused.
struct opstamp_summary {
  uint32_t serial;  // 0 while it is being written
  uint32_t op_id;
  uint32_t pages;
  uint32_t flags;  // OPSTAMP_GAP_*
  uint64_t open_cycle;
  uint64_t close_cycle;
  uint64_t kernel_begin_cycle;
  uint64_t kernel_end_cycle;
  uint64_t markers;
  uint64_t markers_before;  // in all earlier launches, their firmware and kernel zones included
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_summary) == 64);

// Nobody drains this ring. Its oldest page is folded into the gap and reused, so the gap is the start of the
// oldest launch that has a page left, or all of the one before. Slot n holds page number n + 1.
struct opstamp_dump {
  uint32_t scratch[4];  // where markers outside a launch go
  uint32_t magic[3];
  uint32_t version;
  uint64_t address;       // of this struct
  uint64_t code_address;  // of opstamp_start
  uint32_t hart;
  uint32_t level;
  uint32_t clock_mhz;
  uint32_t state;
  uint32_t sums;  // these three are counts, and the next three are offsets from this struct
  uint32_t summaries;
  uint32_t pages;
  uint32_t sums_offset;
  uint32_t summaries_offset;
  uint32_t pages_offset;
  uint32_t stop_cause;  // these four are from opstamp_stopped_at(), if stop_cycle is not 0
  uint32_t stop_value;
  uint64_t stop_pc;
  uint64_t stop_cycle;
  uint64_t strays;      // markers outside a launch
  uint64_t unbuffered;  // markers in interrupts that had no buffer
  uint32_t place[4];    // the cursor and its limit, as pointers; no cursor while it is in tp
  struct opstamp_ring ring;
  uint8_t levels[OPSTAMP_DUMP_HARTS];  // how many buffers each hart is known to have
  struct opstamp_gap gaps[2];
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_dump) == 1088);
OPSTAMP_PIN(opstamp_dump, magic, 16);
OPSTAMP_PIN(opstamp_dump, address, 32);
OPSTAMP_PIN(opstamp_dump, hart, 48);
OPSTAMP_PIN(opstamp_dump, sums, 64);
OPSTAMP_PIN(opstamp_dump, stop_pc, 96);
OPSTAMP_PIN(opstamp_dump, place, 128);
OPSTAMP_PIN(opstamp_dump, ring, 144);
OPSTAMP_PIN(opstamp_dump, gaps, 240);

#endif
