// The port for firmware with no host beside it: buffers are read afterwards, from a dump of memory.
// Your opstamp_port.h defines these and then includes this header; opstamp.c is the file to link.
//
//   OPSTAMP_PORT_CLOCK_MHZ      the clock's rate, a whole number
//   OPSTAMP_PORT_CLOCK_ADDRESS  of a 64-bit counter in memory; or
//   OPSTAMP_PORT_CLOCK_CSR      cycle, mcycle or time; or neither, and define the two clock functions below
// and if need be:
//   OPSTAMP_PORT_HARTS          how many there are (1)
//   OPSTAMP_PORT_HART()         this one's number, below that (mhartid)
//   OPSTAMP_PORT_SUMS           room for this many sum zones (16)
//   OPSTAMP_PORT_CURSOR_IN_TP   for cheaper markers, if nothing else uses tp
#ifndef OPSTAMP_STANDALONE_H
#define OPSTAMP_STANDALONE_H

#include <opstamp/dump_format.h>

#ifndef OPSTAMP_PORT_HARTS
#define OPSTAMP_PORT_HARTS 1
#endif
#ifndef OPSTAMP_PORT_SUMS
#define OPSTAMP_PORT_SUMS 16
#endif
#if !defined(OPSTAMP_PORT_CLOCK_MHZ) || OPSTAMP_PORT_CLOCK_MHZ < 1
#error "opstamp_port.h must define OPSTAMP_PORT_CLOCK_MHZ, as a whole number of at least 1"
#endif
#if OPSTAMP_PORT_HARTS > OPSTAMP_DUMP_HARTS || OPSTAMP_PORT_SUMS > OPSTAMP_DUMP_MAX_SUMS
#error "opstamp has room for at most 64 harts and 48 sum zones"
#endif

// With -flto, several source files share one assembly file. The audit's probes are of no use here.
#define OPSTAMP_SITE_LABEL(number, part) \
  "\".Lopstamp_" part "_" #number "_" OPSTAMP_STRING(__LINE__) "_" __FILE__ "\""
#define OPSTAMP_PROBE(kind, site) ""
#define OPSTAMP_SITE_CHECK(name) OPSTAMP_DUMP_CHECK("" name, sizeof("" name), __LINE__)
#define OPSTAMP_PORT_NOT_SITE_MASK 0x80000000U
#include <opstamp/sites.h>

#define OPSTAMP_READ_CSR(reg, csr) ".option push\n.option arch, +zicsr\ncsrr " reg ", " csr "\n.option pop\n"

#if defined(OPSTAMP_PORT_CLOCK_ADDRESS)
#define OPSTAMP_PORT_READ_CLOCK(reg) \
  "li " reg ", " OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_ADDRESS) "\nlw " reg ", 0(" reg ")\n"
OPSTAMP_INLINE uint32_t opstamp_port_clock_low(void) {
  return ((volatile uint32_t*)OPSTAMP_PORT_CLOCK_ADDRESS)[0];
}
OPSTAMP_INLINE uint32_t opstamp_port_clock_high(void) {
  return ((volatile uint32_t*)OPSTAMP_PORT_CLOCK_ADDRESS)[1];
}
#elif defined(OPSTAMP_PORT_CLOCK_CSR)
#define OPSTAMP_PORT_READ_CLOCK(reg) OPSTAMP_READ_CSR(reg, OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR))
OPSTAMP_INLINE uint32_t opstamp_port_clock_low(void) {
  uintptr_t value;
  __asm__ __volatile__(OPSTAMP_PORT_READ_CLOCK("%0") : "=r"(value));
  return (uint32_t)value;
}
OPSTAMP_INLINE uint32_t opstamp_port_clock_high(void) {
  uintptr_t value;
#if __riscv_xlen == 32
  __asm__ __volatile__(OPSTAMP_READ_CSR("%0", OPSTAMP_STRING(OPSTAMP_PORT_CLOCK_CSR) "h") : "=r"(value));
#else
  __asm__ __volatile__(OPSTAMP_PORT_READ_CLOCK("%0") "srli %0, %0, 32" : "=r"(value));
#endif
  return (uint32_t)value;
}
#elif defined(OPSTAMP_PORT_CURSOR_IN_TP)
#error "OPSTAMP_PORT_CURSOR_IN_TP needs OPSTAMP_PORT_CLOCK_ADDRESS or OPSTAMP_PORT_CLOCK_CSR"
#endif
// Otherwise the port has defined uint32_t opstamp_port_clock_low(void), and opstamp_port_clock_high.

#ifndef OPSTAMP_PORT_HART
#define OPSTAMP_PORT_HART() opstamp_mhartid()
OPSTAMP_INLINE uintptr_t opstamp_mhartid(void) {
  uintptr_t hart = 0;
  if (OPSTAMP_PORT_HARTS > 1) __asm__(OPSTAMP_READ_CSR("%0", "mhartid") : "=r"(hart));
  return hart;
}
#endif

#ifdef __cplusplus
extern "C" {
#endif

// What an interrupt's markers have displaced.
struct opstamp_interrupted {
  uintptr_t offset;
  uint32_t* cursor;
};

#if OPSTAMP_PROFILE
// Each hart calls this once, with a buffer of its own of at least 4 KiB. Returns 0, or -1 if the buffer is
// too small or the hart's number too large. Earlier markers are ignored; with the cursor in tp, there may be
// none.
int opstamp_start(void* buffer, size_t bytes);
// A further buffer, for the markers of interrupt handlers. Add one for each level of nesting, up to three.
int opstamp_add_interrupt_buffer(void* buffer, size_t bytes);

// These bound a launch. Markers outside one are counted as lost.
void opstamp_op_begin(uint32_t op_id);
void opstamp_op_end(void);

// These bound a handler's markers. Interrupts must be masked during both.
void opstamp_interrupt_enter(struct opstamp_interrupted* saved);
void opstamp_interrupt_leave(const struct opstamp_interrupted* saved);

// For a trap handler or a watchdog that will not return: notes mepc, mcause and mtval for the report.
void opstamp_stopped_at(uintptr_t pc, uintptr_t cause, uintptr_t value);
#else
#define opstamp_start(buffer, bytes) ((void)(buffer), (void)(bytes), opstamp_unused(0))
#define opstamp_add_interrupt_buffer opstamp_start
#define opstamp_op_begin(op_id) ((void)(op_id))
#define opstamp_op_end() ((void)0)
#define opstamp_interrupt_enter(saved) ((void)(saved))
#define opstamp_interrupt_leave(saved) ((void)(saved))
#define opstamp_stopped_at(pc, cause, value) ((void)(pc), (void)(cause), (void)(value))
OPSTAMP_INLINE int opstamp_unused(int result) { return result; }
#endif

// The rest is for the markers and opstamp.c.

// All zeros is a hart that has not started: `idle` then sends every marker to the page turn.
struct __attribute__((aligned(128))) opstamp_hart {
  uint32_t* idle[2];
  uintptr_t offset;  // from `idle` to the place that markers use now
  uint32_t scratch[4];
  struct opstamp_sum spare_sum;
  struct opstamp_sum* sums;  // null where there is no buffer
  struct opstamp_level* levels[OPSTAMP_DUMP_LEVELS];
  uint32_t depth;
};
extern struct opstamp_hart opstamp_harts[OPSTAMP_PORT_HARTS];

int opstamp_port_diverts(void);
void opstamp_port_wait(void);
struct opstamp_stream* opstamp_port_stream(void);

#ifdef __cplusplus
}
#endif

// Unlike a C call, this leaves a function with markers a leaf.
#define OPSTAMP_PORT_TURN() __asm__ __volatile__("call t0, opstamp_turn" ::: "t0", "t1", "memory")
#define OPSTAMP_PORT_DIVERTS() opstamp_port_diverts()

// A dump is taken of a hart that stands still, so only the compiler could reorder what it shows.
OPSTAMP_INLINE void opstamp_port_fence(void) { __asm__ __volatile__("" ::: "memory"); }
OPSTAMP_INLINE void opstamp_port_prepare_wait(void) {}

OPSTAMP_INLINE struct opstamp_hart* opstamp_this_hart(void) { return &opstamp_harts[OPSTAMP_PORT_HART()]; }

OPSTAMP_INLINE volatile struct opstamp_place* opstamp_port_cursor(void) {
  struct opstamp_hart* hart = opstamp_this_hart();
  __asm__("" : "+r"(hart));  // the sum points into another object
  return (volatile struct opstamp_place*)((uintptr_t)hart->idle + hart->offset);
}

// A site's address, plus `extra` and the check.
// clang-format off
#define OPSTAMP_SITE_WORD(section, bytes, number, name, extra) __extension__({           \
  uint32_t opstamp_word;                                                                 \
  OPSTAMP_DEFINE_SITE(section, bytes, number, name);                                     \
  __asm__ __inline__ __volatile__(                                                       \
      "lui %0, %%hi(" OPSTAMP_SITE(number) " + %1)\n"                                    \
      "addi %0, %0, %%lo(" OPSTAMP_SITE(number) " + %1)"                                 \
      : "=r"(opstamp_word) : "i"((extra) + OPSTAMP_SITE_CHECK(name)));                   \
  opstamp_word;                                                                          \
})
// clang-format on

// A sum zone that has no slot adds to a spare one, and the host says so.
OPSTAMP_INLINE struct opstamp_sum* opstamp_sum_at(uint32_t site) {
  struct opstamp_hart* hart = opstamp_this_hart();
  const uint32_t offset = site & (OPSTAMP_DUMP_SUM_SITE - 1);
  if (offset >= OPSTAMP_PORT_SUMS * sizeof(struct opstamp_sum) || !hart->sums) return &hart->spare_sum;
  struct opstamp_sum* sum = (struct opstamp_sum*)((char*)hart->sums + offset);
  sum->padding[0] = site;
  return sum;
}
OPSTAMP_PIN(opstamp_sum, padding, OPSTAMP_DUMP_SUM_SITE_OFFSET);

OPSTAMP_INLINE uint32_t opstamp_sum_site(const struct opstamp_sum* sum) { return sum->padding[0]; }

#define OPSTAMP_PORT_SUM(number, name) \
  opstamp_sum_at(                      \
      OPSTAMP_SITE_WORD(OPSTAMP_SUMS_SECTION, OPSTAMP_SUM_BYTES, number, name, OPSTAMP_DUMP_SUM_SITE))

#ifdef OPSTAMP_PORT_CURSOR_IN_TP
#include <opstamp/markers_tp.h>
#else
#define OPSTAMP_PORT_FIRST_WORD(number, name, kind) \
  OPSTAMP_SITE_WORD(OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES, number, name, kind)
#include <opstamp/markers_memory.h>
#endif

OPSTAMP_INLINE void opstamp_leave_op(const char* scope) {
  (void)scope;
  opstamp_op_end();
}

OPSTAMP_INLINE void opstamp_leave_interrupt(const struct opstamp_interrupted* scope) {
  opstamp_interrupt_leave(scope);
}

// The hooks above, to the end of the scope.
#define OPSTAMP_OP(op_id) \
  __attribute__((cleanup(opstamp_leave_op), unused)) char opstamp_op_scope = (opstamp_op_begin(op_id), 0)
#define OPSTAMP_INTERRUPT()                                                                             \
  __attribute__((cleanup(opstamp_leave_interrupt))) struct opstamp_interrupted opstamp_interrupt_scope; \
  opstamp_interrupt_enter(&opstamp_interrupt_scope)

#endif
