// CoreMark's Ibex port includes this for size_t, and the toolchain may have no C library.
#include <stddef.h>
