// All that a kernel needs. The kernel defines kernel_main(); docs/kernels.md has the rest.
#pragma once

#include <opstamp/circular_buffer.hpp>
#include <opstamp/dma.hpp>
#include <opstamp/launch_context.hpp>
#include <opstamp/tile_registers.hpp>

void kernel_main();
