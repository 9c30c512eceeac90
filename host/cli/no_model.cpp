// Stands in for run.cpp and exec.cpp in a build that only decodes.
#include "host/base/error.hpp"
#include "host/cli/commands.hpp"

namespace opstamp::cli {
namespace {

[[noreturn]] void refuse() {
  throw Error(
      "this opstamp was built without the Verilator model, so it only decodes. Install Verilator and "
      "riscv64-unknown-elf-gcc, and build it again with pip or with -DOPSTAMP_MODEL=ON");
}

}  // namespace

int run(const RunArguments& /*arguments*/) { refuse(); }
int exec(const ExecArguments& /*arguments*/) { refuse(); }

}  // namespace opstamp::cli
