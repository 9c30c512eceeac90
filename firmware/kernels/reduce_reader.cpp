// For each output tile, reads the row or the column of tiles that it sums up.
#include "reader.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  const uint32_t columns = tiles_in(arg(Arg::kOutputWidth));
  const uint32_t inner = tiles_in(arg(Arg::kInnerSize));
  for_each_job([&](const Job& job) {
    for (uint32_t k = 0; k < inner; ++k) {
      feed({arg(Arg::kAlongRows) != 0 ? job.page * inner + k
                                      : (job.batch * inner + k) * columns + job.column});
    }
  });
}
