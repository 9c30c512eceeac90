// Folds each row into the first column, or each column into the first row.
#include "compute.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  const uint32_t inner = arg(Arg::kInnerSize);
  const bool along_rows = arg(Arg::kAlongRows) != 0;
  for_each_job([&](const Job&) {
    make_tile<1>(tiles_in(inner), [&](const Step& step) {
      const uint32_t real = real_in(inner, step.index);
      with_function([&](auto function) {
        for (uint32_t line = step.share; line < kTileSide; line += kTriscs) {
          const uint32_t start = along_rows ? row_offset(line) : column_offset(line);
          uint32_t result =
              step.index == 0 ? step.first[start] : function(step.output[start], step.first[start]);
          for (uint32_t k = 1; k < real; ++k) {
            result = function(result, step.first[start + (along_rows ? column_offset(k) : row_offset(k))]);
          }
          step.output[start] = result;
        }
      });
    });
  });
}
