// One hart, whose clock is mcycle unless the compiler's flags say otherwise. Under -icount that counts ns.
#ifndef OPSTAMP_PORT_CLOCK_HZ
#define OPSTAMP_PORT_CLOCK_HZ 1000000000
#endif
#ifndef OPSTAMP_PORT_CLOCK_ADDRESS
#define OPSTAMP_PORT_CLOCK_CSR mcycle
#endif
#include <opstamp/standalone.h>
