// Reads the input's tile at each output tile's place. Resharding uses it too.
#include "reader.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  for_each_job([](const Job& job) { feed({job.page}); });
}
