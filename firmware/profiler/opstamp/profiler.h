// Markers, and the hooks that firmware calls around a launch. C and C++.
//
//   OPSTAMP_ZONE("name");         a zone, to the end of the scope
//   OPSTAMP_FUNCTION_ZONE();      likewise, named after its function
//   OPSTAMP_BEGIN("name");        a zone that lasts until OPSTAMP_END("name")
//   OPSTAMP_SUM_ZONE("name");     a scope's total, count, min and max, recorded once a launch
//   OPSTAMP_DATA("name", value);  a timestamped integer of up to 64 bits
//   OPSTAMP_EVENT("name");        a timestamp
//   OPSTAMP_WAIT("name", key);    a wait, to the end of the scope, for a signal of that name and key
//   OPSTAMP_SIGNAL("name", key);  just before whatever ends such waits
//
// Names are string literals. With OPSTAMP_PROFILE defined as 0, markers leave no code and evaluate nothing.
#ifndef OPSTAMP_PROFILER_H
#define OPSTAMP_PROFILER_H

#include <opstamp/format.h>
#include <opstamp/sections.h>

#ifndef OPSTAMP_PROFILE
#define OPSTAMP_PROFILE 1
#endif

#define OPSTAMP_INLINE static inline __attribute__((always_inline))

#ifdef __cplusplus
extern "C" {
#endif

struct opstamp_launch {
  uint32_t op_id;
  uint32_t serial;
  uint32_t image;
  uint32_t trace_id;
  uint32_t replay;
};

struct opstamp_config {
  volatile struct opstamp_ring* ring;
  void* buffer;  // aligned to 8: `pages` pages, then OPSTAMP_GAP_AREA_BYTES
  uint32_t page_bytes;
  uint32_t pages;  // at least 2
  uint32_t on_full;
  uint32_t starts_empty;  // if set, a launch waits until the host has read all of the last one
};

// One RISC's private state. The port says where it lives.
struct opstamp_stream {
  struct opstamp_config config;
  struct opstamp_launch launch;
  struct opstamp_page* page;
  struct opstamp_gap* gaps;
  // Copies of what is published in the ring, where a stray store could change it.
  uint32_t head;
  uint32_t gap;
  uint32_t sequence;
  uint32_t page_flags;
  uint32_t full_at;  // with this many slots unread, a turn must make room; 0 while there is a gap
};

// The running figures of one sum zone.
struct opstamp_sum {
  uint64_t total_cycles;
  uint32_t count;
  uint32_t min_cycles;
  uint32_t max_cycles;
  uint32_t padding[3];
};
OPSTAMP_STATIC_ASSERT(sizeof(struct opstamp_sum) == OPSTAMP_SUM_BYTES);

OPSTAMP_INLINE void opstamp_clear_sum(struct opstamp_sum* sum) {
  sum->total_cycles = 0;
  sum->count = 0;
  sum->min_cycles = UINT32_MAX;
  sum->max_cycles = 0;
}

// Forgets whatever an earlier run left in the ring. Each RISC calls it once, before the rest.
void opstamp_init(const struct opstamp_config* config);

// These two bound the firmware zone. Markers may come only between them. The first waits, before the
// zone starts, until the host has left room. After the second, the host can read every marker.
void opstamp_launch_begin(const struct opstamp_launch* launch);
void opstamp_launch_end(void);
// opstamp_launch_begin(), for a caller that has filled in the stream's `launch` itself.
void opstamp_launch_open(void);

// These two bound the kernel zone, which survives any loss.
void opstamp_kernel_begin(void);
void opstamp_kernel_end(void);

// Call these before and after a kernel that has sum zones.
void opstamp_sums_reset(struct opstamp_sum* first, const struct opstamp_sum* end);
void opstamp_sums_flush(const struct opstamp_sum* first, const struct opstamp_sum* end);

// Markers hold 31 bits of the clock. Calling this on both sides of a longer silence keeps them exact.
void opstamp_mark_clock(void);

// For markers only: moves to the next page.
void opstamp_next_page(void);
// For a port's own turn, once it has closed a page and found the ring full: applies the policy, and gives
// the stream's next page its flags.
void opstamp_make_room_in_ring(void);

#ifdef __cplusplus
}
#endif

// The port supplies the clock, the fence and the stream, and includes one of the markers_*.h headers.
#include <opstamp_port.h>

// A plain pair of reads tears at the wrap, and a retry would change the timing there.
OPSTAMP_INLINE uint64_t opstamp_whole_clock(uint32_t high_before, uint32_t low) {
  const uint32_t high = opstamp_port_clock_high();
  return (uint64_t)(high - ((high - high_before) & low >> 31)) << 32 | low;
}

OPSTAMP_INLINE uint64_t opstamp_clock_now(void) {
  const uint32_t before = opstamp_port_clock_high();
  return opstamp_whole_clock(before, opstamp_port_clock_low());
}

struct opstamp_sum_scope {
  struct opstamp_sum* sum;
  uint32_t start;
};

#ifndef OPSTAMP_CLOCK_LOW_MASK
#define OPSTAMP_CLOCK_LOW_MASK 0xFFFFFFFFU
#endif

OPSTAMP_INLINE void opstamp_leave_sum(const struct opstamp_sum_scope* scope) {
  const uint32_t cycles =
      (OPSTAMP_SAMPLE_CLOCK(OPSTAMP_PROBE_SUM_STOP) - scope->start) & OPSTAMP_CLOCK_LOW_MASK;
  struct opstamp_sum* sum = scope->sum;
  sum->total_cycles += cycles;
  sum->count += 1;
  if (__builtin_expect(cycles < sum->min_cycles, 0)) sum->min_cycles = cycles;
  if (__builtin_expect(cycles > sum->max_cycles, 0)) sum->max_cycles = cycles;
}

// A pointer cast straight to 64 bits would have its top bit extended.
#ifdef __cplusplus
template <typename T>
OPSTAMP_INLINE uint64_t opstamp_widen(T* value) {
  return reinterpret_cast<uintptr_t>(value);
}
template <typename T>
OPSTAMP_INLINE uint64_t opstamp_widen(T value) {
  static_assert(!__is_same(T, float) && !__is_same(T, double) && !__is_same(T, long double),
                "OPSTAMP_DATA takes an integer or a pointer; scale the number, or pass its bits");
  return static_cast<uint64_t>(value);
}
#else
// A pointer, or an array or function that decays to one, goes through uintptr_t. `value` is evaluated once.
#define OPSTAMP_IS_POINTER(value) (__builtin_classify_type(value) == __builtin_classify_type((void*)0))
#define opstamp_widen(value) \
  ((uint64_t)(__typeof__(__builtin_choose_expr(OPSTAMP_IS_POINTER(value), (uintptr_t)0, (uint64_t)0)))(value))
#endif

// In a ring that a host drains, an end names no zone, and so ends the innermost one.
#ifndef OPSTAMP_ZONE_AT
OPSTAMP_INLINE void opstamp_leave_zone(const char* scope) {
  (void)scope;
  opstamp_zone_end();
}

#define OPSTAMP_ZONE_AT(number, name)                                               \
  __attribute__((cleanup(opstamp_leave_zone), unused)) char opstamp_zone_##number = \
      (OPSTAMP_EMIT_BEGIN(number, name), 0)
#define OPSTAMP_FUNCTION_ZONE_AT(number)                                            \
  __attribute__((cleanup(opstamp_leave_zone), unused)) char opstamp_zone_##number = \
      (OPSTAMP_EMIT_FUNCTION_BEGIN(number), 0)
#endif
#ifndef OPSTAMP_BEGIN_AT
#define OPSTAMP_BEGIN_AT(number, name) OPSTAMP_EMIT_BEGIN(number, name)
#define OPSTAMP_END_AT(number, name) ((void)sizeof("" name), opstamp_zone_end())
#endif

#if OPSTAMP_PROFILE

#define OPSTAMP_ZONE(name) OPSTAMP_NUMBERED(OPSTAMP_ZONE_AT, __COUNTER__, name)
#define OPSTAMP_FUNCTION_ZONE() OPSTAMP_NUMBERED(OPSTAMP_FUNCTION_ZONE_AT, __COUNTER__)
#define OPSTAMP_BEGIN(name) OPSTAMP_NUMBERED(OPSTAMP_BEGIN_AT, __COUNTER__, name)
#define OPSTAMP_END(name) OPSTAMP_NUMBERED(OPSTAMP_END_AT, __COUNTER__, name)
#define OPSTAMP_SUM_ZONE(name) OPSTAMP_NUMBERED(OPSTAMP_SUM_ZONE_AT, __COUNTER__, name)
#define OPSTAMP_EVENT(name) OPSTAMP_NUMBERED(OPSTAMP_EMIT_EVENT, __COUNTER__, name)
#define OPSTAMP_DATA(name, ...) \
  OPSTAMP_NUMBERED(OPSTAMP_EMIT_DATA, __COUNTER__, name, opstamp_widen((__VA_ARGS__)))

#define OPSTAMP_NUMBERED(macro, ...) macro(__VA_ARGS__)
// Each is one declaration, so that it means the same after an `if` without braces as it does compiled out.
#define OPSTAMP_SUM_ZONE_AT(number, name)                                                             \
  __attribute__((cleanup(opstamp_leave_sum), unused)) struct opstamp_sum_scope opstamp_sum_##number = \
      OPSTAMP_START_SUM(number, name)

#else

#define OPSTAMP_ZONE(name) ((void)sizeof("" name))
#define OPSTAMP_FUNCTION_ZONE() ((void)0)
#define OPSTAMP_BEGIN(name) ((void)sizeof("" name))
#define OPSTAMP_END(name) ((void)sizeof("" name))
#define OPSTAMP_SUM_ZONE(name) ((void)sizeof("" name))
#define OPSTAMP_EVENT(name) ((void)sizeof("" name))
#define OPSTAMP_DATA(name, ...) ((void)sizeof("" name), (void)sizeof(opstamp_widen((__VA_ARGS__))))

#endif

#define OPSTAMP_WAIT(name, ...)           \
  OPSTAMP_ZONE(OPSTAMP_WAIT_PREFIX name); \
  OPSTAMP_DATA(OPSTAMP_KEY_PREFIX name, __VA_ARGS__)
#define OPSTAMP_SIGNAL(name, ...) OPSTAMP_DATA(OPSTAMP_SIGNAL_PREFIX name, __VA_ARGS__)

#endif
