// Runs ops FIRST, FIRST + 1 and so on, from launch messages, through a small buffer. It may drain them to an
// array (-DDRAIN) or to the UART (-DUART), or copy the buffer now and then (-DSNAPSHOTS).
#include "board.h"

#ifndef OPS
#define OPS 200
#endif
#ifndef FIRST
#define FIRST 1
#endif
#ifndef PASSES
#define PASSES 3
#endif
#ifndef NAME
#define NAME "work"
#endif
#ifndef SKIP
#define SKIP 0
#endif
#define WORDS 1024

static uint32_t buffer[WORDS];
static volatile struct opstamp_launch_message message;

#ifdef SNAPSHOTS
volatile uint32_t snapshots[SNAPSHOTS][WORDS];
volatile uint32_t snapshot_count;
#endif

#ifdef UART
static void to_uart(void* context, const void* bytes, size_t count) {
  (void)context;
  for (size_t i = 0; i < count; ++i) *(volatile char*)0x10000000 = ((const char*)bytes)[i];
}
#endif

static void send(void) {
  drain_if_asked();
#ifdef UART
  to_uart(NULL, "console: still here\r\n", 21);
  opstamp_drain(to_uart, NULL);
#endif
#ifdef SNAPSHOTS
  for (uint32_t i = 0; i < WORDS; ++i) snapshots[snapshot_count][i] = ((volatile uint32_t*)buffer)[i];
  snapshot_count = snapshot_count + 1;
#endif
}

static void run_launch(void) {
  OPSTAMP_LAUNCH(&message);
  OPSTAMP_ZONE("outer");
  for (uint32_t pass = 0; pass < PASSES; ++pass) {
    OPSTAMP_ZONE(NAME);
    OPSTAMP_DATA("pass", message.op_id * 1000 + pass);
    spin(50);
    if (pass == 9 || pass == 19) send();
  }
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
#ifdef STALE
  static volatile uint32_t stale = STALE;
  for (uint32_t i = 0; i < WORDS; ++i) ((volatile uint32_t*)buffer)[i] = stale ^ 0x5A5A5A5A;
#endif
  opstamp_start(buffer, sizeof buffer);
  for (uint32_t serial = 1; serial <= OPS; ++serial) {
    opstamp_post_launch(&message, FIRST + serial - 1, serial);
    if (opstamp_await_launch(&message, serial - 1) != SKIP) run_launch();
    send();
  }
#ifdef UART
  *(volatile uint32_t*)0x100000 = 0x5555;  // ends QEMU
#endif
  finish();
}
