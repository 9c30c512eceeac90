// The clock is the timer's mtime, which counts cycles. mcycle would not do: CoreMark's Ibex port resets it.
#define OPSTAMP_PORT_CLOCK_MHZ 100
#define OPSTAMP_PORT_CLOCK_ADDRESS 0x30000
#include <opstamp/standalone.h>
