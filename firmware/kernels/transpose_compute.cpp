#include "compute.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  for_each_job([](const Job&) {
    make_tile<1>(1, [](const Step& step) {
      for (uint32_t row = step.share; row < kTileSide; row += kTriscs) {
        for (uint32_t column = 0; column < kTileSide; ++column) {
          step.output[row_offset(row) + column_offset(column)] =
              step.first[row_offset(column) + column_offset(row)];
        }
      }
    });
  });
}
