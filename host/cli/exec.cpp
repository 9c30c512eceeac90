#include "sim/exec.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/decode.hpp"
#include "host/record/runtime/bare_explainer.hpp"
#include "host/record/runtime/executable.hpp"

namespace opstamp::cli {
namespace {

// Empty if it passed.
std::string failure_of(const sim::ExecResult& result, const ElfFile& elf) {
  using End = sim::ExecResult::End;
  Stop stop{.pc = result.pc};
  symbolise(elf, stop);
  if (result.end == End::kTrap) {
    // An ecall here has nothing to do with a kernel's arguments.
    return fmt::format("{} with no trap handler, at {}",
                       result.trap.cause == kEcallCause ? "ecall" : describe(result.trap),
                       describe_place(stop));
  }
  if (result.end == End::kTimeout) return "no write to tohost; stopped at " + describe_place(stop);
  return result.tohost == 1 ? "" : fmt::format("tohost = {} (test {})", result.tohost, result.tohost >> 1);
}

FindingKind kind_of_failure(sim::ExecResult::End end) {
  if (end == sim::ExecResult::End::kToHost) return FindingKind::kWrongResult;
  return end == sim::ExecResult::End::kTrap ? FindingKind::kTrap : FindingKind::kHang;
}

}  // namespace

int exec(const ExecArguments& arguments) {
  const ElfFile elf = ElfFile::read(arguments.program);
  std::optional<ProfileWriter> folder;
  std::optional<BareExplainer> explainer;
  if (arguments.explains) {
    folder.emplace(arguments.output.folder, std::array{arguments.program});
    explainer.emplace(elf, arguments.program.string(), file_sink(folder->staged_capture()));
  }
  const sim::ExecResult result = at_place(arguments.program.string(), [&] {
    return sim::exec(elf, {arguments.max_cycles, arguments.waves, explainer ? &*explainer : nullptr});
  });
  const std::string failure = failure_of(result, elf);
  print_summary(fmt::format("{}\n{} in {}\n", failure.empty() ? "PASS" : "FAIL: " + printable(failure),
                            counted(result.instructions, "instruction"), counted(result.cycles, "cycle")),
                arguments.waves);
  if (!explainer || !folder) return failure.empty() ? kClean : kFailed;
  explainer->finish(
      result.pc, result.cycles,
      failure.empty() ? std::nullopt : std::optional(Finding{kind_of_failure(result.end), failure}));
  explainer.reset();
  print_summary("\n");
  return decode_into(*folder, folder->staged_capture(), arguments.output);
}

}  // namespace opstamp::cli
