// What the op library's kernels share. <opstamp/op_args.hpp> says what their arguments are.
#pragma once

#include <opstamp/kernel.hpp>
#include <opstamp/op_args.hpp>

namespace opstamp::ops {

inline uint32_t arg(Arg index) { return opstamp::arg(static_cast<uint32_t>(index)); }

inline uint32_t tiles_in(uint32_t elements) { return (elements + kTileSide - 1) / kTileSide; }

// How many of `elements` fall in tile number `tile`. The rest of it is padding, and may hold anything.
inline uint32_t real_in(uint32_t elements, uint32_t tile) {
  const uint32_t left = elements - tile * kTileSide;
  return left < kTileSide ? left : kTileSide;
}

// A tile is stored as four faces of 16 by 16.
inline constexpr uint32_t kFaceSide = 16;
constexpr uint32_t row_offset(uint32_t row) {
  return row / kFaceSide * kFaceSide * kTileSide + row % kFaceSide * kFaceSide;
}
constexpr uint32_t column_offset(uint32_t column) {
  return column / kFaceSide * kFaceSide * kFaceSide + column % kFaceSide;
}

// An output tile: its page, and its place in tiles.
struct Job {
  uint32_t page;
  uint32_t batch;
  uint32_t row;
  uint32_t column;
};

template <typename Work>
OPSTAMP_ALWAYS_INLINE void for_each_job(Work work) {
  const uint32_t rows = tiles_in(arg(Arg::kOutputHeight));
  const uint32_t columns = tiles_in(arg(Arg::kOutputWidth));
  for (auto i = static_cast<uint32_t>(Arg::kFirstPage); i < arg_count(); ++i) {
    const uint32_t page = opstamp::arg(i);
    work(Job{page, page / columns / rows, page / columns % rows, page % columns});
  }
}

}  // namespace opstamp::ops
