// tt-metal's profiler macros, as opstamp's markers. Include it in place of kernel_profiler.hpp.
#ifndef OPSTAMP_TT_METAL_H
#define OPSTAMP_TT_METAL_H

#include <opstamp/profiler.h>

// tt-metal's take no semicolon, but allow one.
#define DeviceZoneScopedN(name) OPSTAMP_ZONE(name);
// It has two slots for sums. Here each site has its own.
#define DeviceZoneScopedSumN1(name) OPSTAMP_SUM_ZONE(name);
#define DeviceZoneScopedSumN2(name) OPSTAMP_SUM_ZONE(name);
#define DeviceTimestampedData(name, data) OPSTAMP_DATA(name, data);
// Its events have a number, which may be known only at run time. That becomes the marker's value.
#define DeviceRecordEvent(event_id) OPSTAMP_DATA("event " #event_id, event_id);

#endif
