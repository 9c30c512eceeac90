// The choice of core. tests/interop/test_cores.py runs the other ones.
#include <gmock/gmock.h>

#include "host/base/error.hpp"
#include "sim/sim_device.hpp"

namespace opstamp::sim {
namespace {

TEST(Cpu, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT([] { make_device({.chip = {.cpu = "z80"}}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("opstamp, ibex, picorv32")));
}

TEST(Cpu, AnotherCoreIsThereOrSaysHowToBuildIt) {
  for (const char* name : {"ibex", "picorv32"}) {
    const auto make = [name] { make_device({.chip = {.cpu = name}}); };
    if (OPSTAMP_HAS_OTHER_CORES) {
      EXPECT_NO_THROW(make());
    } else {
      EXPECT_THAT(make, testing::ThrowsMessage<Error>(testing::HasSubstr("-DOPSTAMP_OTHER_CORES=ON")));
    }
  }
}

}  // namespace
}  // namespace opstamp::sim
