// PicoRV32 has no mhartid. Each image is built for one hart, and the testbench gives that hart its number.
// The two cores leave reset together, so their cycle counters agree.
#define OPSTAMP_PORT_CLOCK_MHZ 100
#ifdef OPSTAMP_STAMP_UNIT
#define OPSTAMP_PORT_UNIT_ADDRESS 0x40000000
#define OPSTAMP_PORT_UNIT_IN_GP  // link.ld and start.S see to that
#else
#define OPSTAMP_PORT_CLOCK_CSR cycle
#endif
#include <opstamp/standalone.h>
