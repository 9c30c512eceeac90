// The tile's page turn, in place of the profiler's turn.c. It does what opstamp_next_page() does, but saves
// only three registers while the ring has room. It returns through t0, and changes only t1, tp and gp.
#include <opstamp/profiler.h>

// Names offsets for the assembler.
#define DEFINE(name, value) __asm__ __volatile__(".set .L" #name ", %0" ::"i"(value))
#define IN_STREAM(name, member) DEFINE(name, kStreamLow + (int)offsetof(struct opstamp_stream, member))
#define IN_PAGE(member) DEFINE(page_##member, offsetof(struct opstamp_page, member))

enum { kStreamLow = (int)((OPSTAMP_PROFILER_STATE_BASE & 0xFFF) ^ 0x800) - 0x800 };

// clang-format off

// t1 reaches the stream throughout.
#define FIND_STREAM "lui t1, %%hi(" OPSTAMP_STRING(OPSTAMP_PROFILER_STATE_BASE) ")\n"

// The three words after the stream hold these.
#define EACH_SCRATCH(instruction)        \
  instruction " a0, .Lsaved(t1)\n"       \
  instruction " a1, .Lsaved + 4(t1)\n"   \
  instruction " a2, .Lsaved + 8(t1)\n"

#define EACH_OTHER(instruction)                                \
  ".set .Loffset, 0\n"                                         \
  ".irp reg, ra, t0, t2, t3, t4, t5, t6, a3, a4, a5, a6, a7\n" \
  instruction " \\reg, .Loffset(sp)\n"                         \
  ".set .Loffset, .Loffset + 4\n"                              \
  ".endr\n"

// Stores opstamp_clock_now().
#define STAMP(place)                \
  "lw a0, .Lclock_high(zero)\n"     \
  OPSTAMP_PORT_READ_CLOCK("a1")     \
  "lw a2, .Lclock_high(zero)\n"     \
  "sw a1, " place "\n"              \
  "srli a1, a1, 31\n"               \
  "sub a0, a2, a0\n"                \
  "and a0, a0, a1\n"                \
  "sub a2, a2, a0\n"                \
  "sw a2, 4 + " place "\n"

#define COPY_ID(member, probe) "lw a0, .L" #member "(t1)\n" probe "sw a0, .Lpage_" #member "(tp)\n"

void opstamp_turn(void);

__attribute__((naked)) void opstamp_turn(void) {
  IN_STREAM(ring, config.ring); IN_STREAM(buffer, config.buffer); IN_STREAM(page_bytes, config.page_bytes);
  IN_STREAM(op_id, launch.op_id); IN_STREAM(serial, launch.serial); IN_STREAM(image, launch.image);
  IN_STREAM(trace_id, launch.trace_id); IN_STREAM(replay, launch.replay);
  IN_STREAM(page, page); IN_STREAM(gaps, gaps); IN_STREAM(head, head); IN_STREAM(sequence, sequence);
  IN_STREAM(flags, page_flags); IN_STREAM(full_at, full_at);
  IN_PAGE(extent); IN_PAGE(sequence); IN_PAGE(op_id); IN_PAGE(serial); IN_PAGE(open_cycle);
  IN_PAGE(close_cycle); IN_PAGE(image); IN_PAGE(stream); IN_PAGE(trace_id); IN_PAGE(replay);
  DEFINE(saved, kStreamLow + (int)sizeof(struct opstamp_stream));
  DEFINE(ring_head, offsetof(struct opstamp_ring, head));
  DEFINE(ring_tail, offsetof(struct opstamp_ring, tail));
  DEFINE(header_bytes, sizeof(struct opstamp_page));
  DEFINE(slack_bytes, OPSTAMP_PAGE_SLACK_BYTES);
  DEFINE(closed, OPSTAMP_PAGE_CLOSED);
  DEFINE(clock_high, (int)OPSTAMP_REG_CLOCK_HIGH);

  __asm__ __volatile__(
      FIND_STREAM
      EACH_SCRATCH("sw")

      // Close the page, which is in gp. From then on the host has no use for tp.
      "lw gp, .Lpage(t1)\n"
      STAMP(".Lpage_close_cycle(gp)")
      "lw a0, .Lflags(t1)\n"
      "sub a1, tp, gp\n"
      "or a0, a0, a1\n"
      OPSTAMP_PROBE(OPSTAMP_PROBE_PAGE_CLOSE, "0") "sw a0, .Lpage_extent(gp)\n"

      // Publish it, if the ring has room.
      "lw tp, .Lring(t1)\n"
      "lw a0, .Lring_tail(tp)\n"
      "lw a1, .Lfull_at(t1)\n"
      "lw a2, .Lhead(t1)\n"
      "sub a0, a2, a0\n"
      "bgeu a0, a1, .Lfull\n"
      "addi a2, a2, 1\n"
      "sw a2, .Lhead(t1)\n"
      "fence\n"
      "sw a2, .Lring_head(tp)\n"

      // Open the next, which is in tp.
      "lw a2, .Lpage_bytes(t1)\n"
      "lw a0, .Lgaps(t1)\n"
      "add tp, gp, a2\n"
      "bne tp, a0, 1f\n"
      "lw tp, .Lbuffer(t1)\n"
      "1: sw tp, .Lpage(t1)\n"
      "li a0, .Lclosed\n"
      "sw a0, .Lflags(t1)\n"
      OPSTAMP_PROBE(OPSTAMP_PROBE_PAGE_FLAGS, "0") "sw zero, .Lpage_extent(tp)\n"
      ".Lopen:\n"
      "add gp, tp, a2\n"
      "addi gp, gp, -.Lslack_bytes\n"
      COPY_ID(op_id, OPSTAMP_PROBE(OPSTAMP_PROBE_OP_ID, "0"))
      COPY_ID(image, OPSTAMP_PROBE(OPSTAMP_PROBE_IMAGE, "0"))
      COPY_ID(serial, "")
      COPY_ID(trace_id, "")
      COPY_ID(replay, "")
      "sw zero, .Lpage_stream(tp)\n"
      STAMP(".Lpage_open_cycle(tp)")
      "addi tp, tp, .Lheader_bytes\n"
      "lw a0, .Lsequence(t1)\n"
      "addi a0, a0, 1\n"
      "sw a0, .Lsequence(t1)\n"
      OPSTAMP_PROBE(OPSTAMP_PROBE_PAGE_OPEN, "0") "sw a0, .Lpage_sequence - .Lheader_bytes(tp)\n"
      EACH_SCRATCH("lw")
      "jr t0\n"

      // All of this lies between the two stamps, so one calibrated cost corrects either kind of turn.
      ".Lfull:\n"
      "addi sp, sp, -48\n"
      EACH_OTHER("sw")
      "call opstamp_make_room_in_ring\n"
      EACH_OTHER("lw")
      "addi sp, sp, 48\n"
      FIND_STREAM
      "lw tp, .Lpage(t1)\n"
      "lw a2, .Lpage_bytes(t1)\n"
      "j .Lopen" ::);
}

// clang-format on
