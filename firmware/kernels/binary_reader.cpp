#include "reader.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  for_each_job([](const Job& job) { feed({job.page, arg(Arg::kShared) != 0 ? job.column : job.page}); });
}
