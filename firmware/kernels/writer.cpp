// Sends each finished tile to its home. It runs on BRISC, for every op.
#include "jobs.hpp"

void kernel_main() {
  using namespace opstamp;
  // Without a compute kernel, tiles come straight from the reader.
  const CircularBuffer finished(CircularBuffer(ops::kOutput).pages() > 0 ? ops::kOutput : ops::kFirstInput);
  ops::for_each_job([&](const ops::Job& job) {
    finished.wait_front();
    write_page(finished.front(), Tensor(ops::kOutput), job.page);
    write_barrier();
    finished.pop_front();
  });
}
