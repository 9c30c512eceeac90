// For reader kernels, which run on NCRISC.
#pragma once

#include "jobs.hpp"

namespace opstamp::ops {

// Hands the compute kernel one tile of each input. Their reads overlap.
template <uint32_t kInputs>
OPSTAMP_ALWAYS_INLINE void feed(const uint32_t (&pages)[kInputs]) {
  for (uint32_t i = 0; i < kInputs; ++i) {
    const CircularBuffer buffer(kFirstInput + i);
    buffer.reserve_back();
    read_page(Tensor(kFirstInput + i), pages[i], buffer.back());
  }
  read_barrier();
  for (uint32_t i = 0; i < kInputs; ++i) CircularBuffer(kFirstInput + i).push_back();
}

}  // namespace opstamp::ops
