#include "reader.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  const uint32_t rows = tiles_in(arg(Arg::kOutputHeight));
  const uint32_t columns = tiles_in(arg(Arg::kOutputWidth));
  for_each_job([&](const Job& job) { feed({(job.batch * columns + job.column) * rows + job.row}); });
}
