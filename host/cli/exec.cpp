#include "sim/exec.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/record/runtime/executable.hpp"

namespace opstamp::cli {

int exec(const ExecArguments& arguments) {
  using End = sim::ExecResult::End;
  const ElfFile elf = ElfFile::read(arguments.program);
  const sim::ExecResult result = at_place(arguments.program.string(), [&] {
    return sim::exec(elf, {arguments.max_cycles, arguments.waves});
  });
  Stop stop{.pc = result.pc};
  symbolise(elf, stop);
  const bool passed = result.end == End::kToHost && result.tohost == 1;
  std::string verdict = "PASS";
  if (result.end == End::kTrap) {
    // An ecall here has nothing to do with a kernel's arguments.
    verdict =
        fmt::format("FAIL: {} with no trap handler, at {}",
                    result.trap.cause == kEcallCause ? "ecall" : describe(result.trap), describe_place(stop));
  } else if (result.end == End::kTimeout) {
    verdict = fmt::format("FAIL: no write to tohost; stopped at {}", describe_place(stop));
  } else if (!passed) {
    verdict = fmt::format("FAIL: tohost = {} (test {})", result.tohost, result.tohost >> 1);
  }
  print_summary(fmt::format("{}\n{} in {}\n", printable(verdict), counted(result.instructions, "instruction"),
                            counted(result.cycles, "cycle")),
                arguments.waves);
  return passed ? kClean : kFailed;
}

}  // namespace opstamp::cli
