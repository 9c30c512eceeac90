// QEMU's virt machine: two harts, which share the CLINT's 10 MHz mtime.
#define OPSTAMP_PORT_HARTS 2
#define OPSTAMP_PORT_CLOCK_MHZ 10
#define OPSTAMP_PORT_CLOCK_ADDRESS 0x0200bff8
#include <opstamp/standalone.h>
