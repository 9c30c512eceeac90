// For each output tile, reads along a row of the first input and down a column of the second.
#include "reader.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  const uint32_t rows = tiles_in(arg(Arg::kOutputHeight));
  const uint32_t columns = tiles_in(arg(Arg::kOutputWidth));
  const uint32_t inner = tiles_in(arg(Arg::kInnerSize));
  for_each_job([&](const Job& job) {
    const uint32_t second_batch = arg(Arg::kShared) != 0 ? 0 : job.batch;
    for (uint32_t k = 0; k < inner; ++k) {
      feed({(job.batch * rows + job.row) * inner + k, (second_batch * inner + k) * columns + job.column});
    }
  });
}
