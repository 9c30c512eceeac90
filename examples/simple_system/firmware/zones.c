// Marks CoreMark's ops and zones from outside. With --wrap=NAME, the linker sends each call of NAME from
// another file to __wrap_NAME, and gives the original the name __real_NAME.
#include <opstamp/profiler.h>

// Declares real_NAME, and starts the definition of the function that takes its place.
#define WRAP(type, name, ...)                                \
  type real_##name(__VA_ARGS__) __asm__("__real_" #name);    \
  type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
  type wrapped_##name(__VA_ARGS__)

// Less than one iteration's markers, so the link has to drain it as CoreMark runs.
static char buffer[4096];
static uint32_t op_id = 1;

static void next_op(void) {
  opstamp_op_end();
  opstamp_op_begin(++op_id);
}

WRAP(void, portable_init, void* port, int* argc, char** argv) {
  opstamp_start(buffer, sizeof buffer);
  opstamp_op_begin(op_id);
  real_portable_init(port, argc, argv);
}

// An iteration calls this twice, and the first time with a positive index.
WRAP(uint16_t, core_bench_list, void* results, int16_t index) {
  if (index > 0) next_op();
  OPSTAMP_ZONE("list");
  const uint16_t crc = real_core_bench_list(results, index);
  OPSTAMP_DATA("list crc", crc);
  return crc;
}

WRAP(uint16_t, core_bench_matrix, void* matrices, int16_t seed, uint16_t crc) {
  OPSTAMP_ZONE("matrix");
  return real_core_bench_matrix(matrices, seed, crc);
}

WRAP(uint16_t, core_bench_state, uint32_t bytes, uint8_t* text, int16_t seed1, int16_t seed2, int16_t step,
     uint16_t crc) {
  OPSTAMP_ZONE("state");
  return real_core_bench_state(bytes, text, seed1, seed2, step, crc);
}

WRAP(uint16_t, crc16, int16_t value, uint16_t crc) {
  OPSTAMP_ZONE("crc16");
  return real_crc16(value, crc);
}

WRAP(uint16_t, crcu16, uint16_t value, uint16_t crc) {
  OPSTAMP_ZONE("crcu16");
  return real_crcu16(value, crc);
}

WRAP(uint16_t, crcu32, uint32_t value, uint16_t crc) {
  OPSTAMP_ZONE("crcu32");
  return real_crcu32(value, crc);
}

WRAP(void, stop_time, void) {
  real_stop_time();
  next_op();
}

// The original is not called. It only prints counters and a score, and a run with markers has no valid score.
WRAP(void, portable_fini, void* port) {
  (void)port;
  opstamp_op_end();
}
