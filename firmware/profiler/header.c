// For opstamp.c: a buffer's header, and what else software markers and the stamp unit both need.
#include <opstamp/profiler.h>

#define HAS_TASKS (OPSTAMP_PORT_TASKS > 1)
#define OUT_OF_LINE static __attribute__((noinline))
#define USUALLY(condition) __builtin_expect((condition), 1)
#define RARELY(condition) __builtin_expect((condition), 0)

OPSTAMP_INLINE uintptr_t lock(void) { return HAS_TASKS ? OPSTAMP_PORT_MASK() : 0; }
OPSTAMP_INLINE void unlock(uintptr_t before) {
  if (HAS_TASKS) OPSTAMP_PORT_UNMASK(before);
}

OPSTAMP_INLINE uint64_t load(const volatile struct opstamp_wide* from) {
  return (uint64_t)from->high << 32 | from->low;
}

OPSTAMP_INLINE void store(volatile struct opstamp_wide* to, uint64_t value) {
  to->low = (uint32_t)value;
  to->high = (uint32_t)(value >> 32);
}

static uint32_t less(uint32_t cycles, uint32_t base) { return cycles > base ? cycles - base : 0; }

static void copy_name(volatile char* to, const char* name) {
  for (uint32_t i = 0; i < OPSTAMP_BUFFER_NAME_BYTES - 1; ++i) {
    to[i] = name ? *name : '\0';
    if (name && *name != '\0') ++name;
  }
}

// Fills in the rest of it. A reader sees the buffer from here on.
static void publish_header(volatile struct opstamp_buffer* header, uint32_t version, uint64_t start_cycle,
                           uintptr_t table_address) {
  header->clock_bits = OPSTAMP_PORT_CLOCK_BITS;
  header->site_bits = OPSTAMP_SITE_BITS;
  header->version = version;
  store(&header->address, (uintptr_t)header);
  store(&header->code_address, (uintptr_t)opstamp_start);
  store(&header->clock_hz, (uint64_t)(OPSTAMP_PORT_CLOCK_HZ));
  header->hart = (uint32_t)OPSTAMP_PORT_HART();
  copy_name(header->name, OPSTAMP_PORT_HART_NAME(header->hart));
  header->harts = OPSTAMP_PORT_HARTS;
  store(&header->start_cycle, start_cycle);
  store(&header->table_address, table_address);
  OPSTAMP_PORT_FENCE();
  header->magic[2] = OPSTAMP_DUMP_MAGIC_2;
  header->magic[1] = OPSTAMP_DUMP_MAGIC_1;
  header->magic[0] = OPSTAMP_DUMP_MAGIC_0;
}

static void note_stop(volatile struct opstamp_buffer* header, uintptr_t pc, uintptr_t cause, uintptr_t value,
                      uint64_t cycle) {
  header->stop_cause = (intptr_t)cause < 0 ? OPSTAMP_DUMP_NO_CAUSE : (uint32_t)cause;
  header->stop_value = (uint32_t)value;
  store(&header->stop_pc, pc);
  store(&header->stop_cycle, cycle);
}
