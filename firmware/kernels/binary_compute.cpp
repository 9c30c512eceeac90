#include "compute.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  // Keeping only the column's bits of an element's place gives the first row's.
  const uint32_t mask = arg(Arg::kShared) != 0 ? column_offset(kTileSide - 1) : kTileElements - 1;
  for_each_job([&](const Job&) {
    make_tile<2>(1, [&](const Step& step) {
      with_function([&](auto function) {
        for (uint32_t i = step.share; i < kTileElements; i += kTriscs) {
          step.output[i] = function(step.first[i], step.second[i & mask]);
        }
      });
    });
  });
}
