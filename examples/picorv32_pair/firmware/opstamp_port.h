// PicoRV32 has no mhartid. Each image is built for one hart, and the testbench gives that hart its number.
// The two cores leave reset together, so their cycle counters agree.
#define OPSTAMP_PORT_CLOCK_MHZ 100
#define OPSTAMP_PORT_CLOCK_CSR cycle
#include <opstamp/standalone.h>
