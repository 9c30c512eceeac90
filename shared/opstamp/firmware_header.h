// The first words of a firmware image, as offsets from OPSTAMP_L1_BASE. Kernels are linked apart from
// the firmware, and call it through the jumps here.
#ifndef OPSTAMP_FIRMWARE_HEADER_H
#define OPSTAMP_FIRMWARE_HEADER_H

#define OPSTAMP_FIRMWARE_RESET 0
#define OPSTAMP_FIRMWARE_MAGIC 4
#define OPSTAMP_FIRMWARE_VERSION 8      // OPSTAMP_FORMAT_VERSION
#define OPSTAMP_FIRMWARE_PROFILES 12    // 1 if it holds the profiler, or USES_UNIT
#define OPSTAMP_FIRMWARE_TURN 16        // opstamp_turn
#define OPSTAMP_FIRMWARE_MARK_CLOCK 20  // opstamp_mark_clock
#define OPSTAMP_FIRMWARE_HEADER_BYTES 24

#define OPSTAMP_FIRMWARE_USES_UNIT 2
#define OPSTAMP_FIRMWARE_MAGIC_VALUE 0x5746504F  // "OPFW"

#endif
