// What a launch's kernels share on one tile: circular buffers, semaphores and tensors. Freestanding.
#pragma once

#include <opstamp/format.h>

namespace opstamp {

// One RISC pushes and one pops, and each writes only its own two words.
struct CircularBufferState {
  uint32_t address = 0;
  uint32_t page_bytes = 0;
  uint32_t pages = 0;
  uint32_t reserved = 0;
  uint32_t pushed = 0;
  uint32_t back = 0;  // the page that the producer fills next
  uint32_t popped = 0;
  uint32_t front = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(CircularBufferState) == 32);

// A place on the network.
struct Remote {
  uint32_t node = 0;  // x | y << 8, with x = OPSTAMP_DRAM_COLUMN for DRAM bank y
  uint32_t address = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(Remote) == 8);

// `count` things, `offset` bytes after the start of the LaunchResources.
struct ResourceList {
  uint32_t offset = 0;
  uint32_t count = 0;
};

struct TensorView {
  ResourceList pages;  // of Remote
  uint32_t page_bytes = 0;
  uint32_t reserved = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(TensorView) == 16);

// Written afresh for each launch, at the same address on each of its tiles.
struct LaunchResources {
  ResourceList args;              // of uint32_t
  ResourceList circular_buffers;  // of CircularBufferState
  ResourceList semaphores;        // of uint32_t
  ResourceList tensors;           // of TensorView
  uint32_t trisc_arrivals[3] = {};
  uint32_t reserved = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(LaunchResources) == 48);

}  // namespace opstamp
