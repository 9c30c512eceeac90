#ifndef KERNEL_H
#define KERNEL_H

#include <stdint.h>

// Each image has its own.
void kernel(uint32_t argument);

#endif
