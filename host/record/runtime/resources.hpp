// The block of memory that gives one tile's kernels their arguments, circular buffers, semaphores and
// tensors.
#pragma once

#include <vector>

#include "host/record/runtime/program.hpp"

namespace opstamp {

uint64_t circular_buffer_bytes(const Program& program);

// The most that any of the program's cores needs.
uint64_t resource_bytes(const Program& program);

// Where resources_for() puts each list but the tensors.
LaunchResources lists_for(const Program& program, CoreCoord core);

// A LaunchResources and its lists. It may lie at any address.
std::vector<uint32_t> resources_for(const Program& program, CoreCoord core,
                                    uint32_t circular_buffers_address);

}  // namespace opstamp
