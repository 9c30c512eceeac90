#include "compute.hpp"

void kernel_main() {
  using namespace opstamp::ops;
  const uint32_t scalar = arg(Arg::kScalar);
  for_each_job([&](const Job&) {
    make_tile<1>(1, [&](const Step& step) {
      with_function([&](auto function) {
        for (uint32_t i = step.share; i < kTileElements; i += kTriscs)
          step.output[i] = function(step.first[i], scalar);
      });
    });
  });
}
