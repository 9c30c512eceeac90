// A port of the profiler to the test process itself. fake_chip.cpp defines it.
#ifndef OPSTAMP_PORT_H
#define OPSTAMP_PORT_H

#ifdef __cplusplus
extern "C" {
#endif

struct opstamp_stream* opstamp_port_stream(void);
volatile struct opstamp_place* opstamp_port_cursor(void);
uint32_t opstamp_port_clock_low(void);
uint32_t opstamp_port_clock_high(void);
void opstamp_port_fence(void);
void opstamp_port_prepare_wait(void);
void opstamp_port_wait(void);
struct opstamp_sum* opstamp_fake_sum(void);
uint32_t opstamp_sum_site(const struct opstamp_sum* sum);

#ifdef __cplusplus
}
#endif

// A site is known by its name's first letter.
#define OPSTAMP_PORT_SITE(number, name) ((uint32_t)(name)[0] * OPSTAMP_SITE_BYTES)
#define OPSTAMP_PORT_SUM(number, name) opstamp_fake_sum()

#include <opstamp/markers_memory.h>

#endif
