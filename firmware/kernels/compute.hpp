// For compute kernels. One runs on all three TRISCs, and each does a third of every tile. As in tt-metal,
// TRISC_0 waits for the inputs and TRISC_2 for room in the output.
#pragma once

#include "jobs.hpp"

namespace opstamp::ops {

inline constexpr uint32_t kTriscs = 3;

struct Step {
  uint32_t index;  // among those that make the output tile
  uint32_t share;  // which TRISC this is, from 0
  const uint32_t* first;
  const uint32_t* second;
  uint32_t* output;
};

// Makes one output tile in `steps` steps, each of which uses up a tile of each input.
template <uint32_t kInputs, typename Work>
OPSTAMP_ALWAYS_INLINE void make_tile(uint32_t steps, Work work) {
  OPSTAMP_ZONE("tile");
  const uint32_t share = risc_index() - kFirstTrisc;
  const CircularBuffer output(kOutput);
  const CircularBuffer first(kFirstInput);
  const CircularBuffer second(kFirstInput + kInputs - 1);
  if (share == kTriscs - 1) output.reserve_back();
  for (uint32_t index = 0; index < steps; ++index) {
    for (uint32_t i = 0; share == 0 && i < kInputs; ++i) CircularBuffer(kFirstInput + i).wait_front();
    sync_triscs();
    work(Step{index, share, first.front(), second.front(), output.back()});
    sync_triscs();
    for (uint32_t i = 0; share == 0 && i < kInputs; ++i) CircularBuffer(kFirstInput + i).pop_front();
  }
  if (share == kTriscs - 1) output.push_back();
}

// Calls `work` with the function as something that it can inline. Arithmetic wraps at 32 bits.
template <typename Work>
OPSTAMP_ALWAYS_INLINE void with_function(Work work) {
  const auto less = [](uint32_t a, uint32_t b) { return static_cast<int32_t>(a) < static_cast<int32_t>(b); };
  switch (static_cast<Function>(arg(Arg::kFunction))) {
    case Function::kAdd: return work([](uint32_t a, uint32_t b) { return a + b; });
    case Function::kSubtract: return work([](uint32_t a, uint32_t b) { return a - b; });
    case Function::kMultiply: return work([](uint32_t a, uint32_t b) { return a * b; });
    case Function::kMaximum: return work([=](uint32_t a, uint32_t b) { return less(a, b) ? b : a; });
    case Function::kMinimum: return work([=](uint32_t a, uint32_t b) { return less(a, b) ? a : b; });
    case Function::kRelu: return work([=](uint32_t a, uint32_t) { return less(a, 0) ? 0 : a; });
    case Function::kNegate: return work([](uint32_t a, uint32_t) { return -a; });
    case Function::kAbs: return work([=](uint32_t a, uint32_t) { return less(a, 0) ? -a : a; });
    case Function::kShiftRight:
      return work([](uint32_t a, uint32_t b) { return static_cast<uint32_t>(static_cast<int32_t>(a) >> b); });
  }
}

}  // namespace opstamp::ops
