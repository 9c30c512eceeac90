#include "compute.hpp"

namespace opstamp::ops {
namespace {

// Loads from L1 are slow, so each feeds four products, whose sums stay in registers.
constexpr uint32_t kBlockSide = 4;
constexpr uint32_t kBlockElements = kBlockSide * kBlockSide;
constexpr uint32_t kBlocksAcross = kTileSide / kBlockSide;

__attribute__((noinline)) void add_block(const uint32_t* left, const uint32_t* right, uint32_t* output,
                                         uint32_t inner, bool is_first) {
  uint32_t sums[kBlockElements];
#pragma GCC unroll 16
  for (uint32_t i = 0; i < kBlockElements; ++i)
    sums[i] = is_first ? 0 : output[i / kBlockSide * kFaceSide + i % kBlockSide];
  for (uint32_t k = 0; k < inner; ++k) {
    const uint32_t* column = left + column_offset(k);
    const uint32_t* row = right + row_offset(k);
#pragma GCC unroll 16
    for (uint32_t i = 0; i < kBlockElements; ++i) {
      sums[i] += column[i / kBlockSide * kFaceSide] * row[i % kBlockSide];
      // Or else the compiler makes all sixteen products first, and runs out of registers.
      asm volatile("" : "+r"(sums[i]));
    }
  }
#pragma GCC unroll 16
  for (uint32_t i = 0; i < kBlockElements; ++i) output[i / kBlockSide * kFaceSide + i % kBlockSide] = sums[i];
}

void multiply(const Job& job, const Step& step) {
  const uint32_t rows = real_in(arg(Arg::kOutputHeight), job.row);
  const uint32_t columns = real_in(arg(Arg::kOutputWidth), job.column);
  for (uint32_t block = step.share; block < kBlocksAcross * kBlocksAcross; block += kTriscs) {
    const uint32_t row = block / kBlocksAcross * kBlockSide;
    const uint32_t column = block % kBlocksAcross * kBlockSide;
    if (row >= rows || column >= columns) continue;
    add_block(step.first + row_offset(row), step.second + column_offset(column),
              step.output + row_offset(row) + column_offset(column),
              real_in(arg(Arg::kInnerSize), step.index), step.index == 0);
  }
}

}  // namespace
}  // namespace opstamp::ops

void kernel_main() {
  using namespace opstamp::ops;
  for_each_job([](const Job& job) {
    make_tile<2>(tiles_in(arg(Arg::kInnerSize)), [&](const Step& step) { multiply(job, step); });
  });
}
