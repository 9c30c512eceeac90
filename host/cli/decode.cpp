#include "host/cli/decode.hpp"

#include <fmt/format.h>

#include "host/base/error.hpp"
#include "host/base/unicode.hpp"
#include "host/cli/console.hpp"
#include "host/cli/growing_input.hpp"
#include "host/cli/progress.hpp"
#include "host/ingest/expect/expected_ops.hpp"
#include "host/render/explain/explain_output.hpp"
#include "host/render/hotspots/hotspots_text.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::cli {
namespace {

std::string hot_lines_of(const WrittenFolder& result, const std::filesystem::path& folder) {
  constexpr size_t kHotLines = 3;
  if (!result.ops.code) return "";
  return fmt::format("{}`opstamp hotspots {}` has every function and line.\n\n",
                     hot_lines_text(hotspots::select(result.profile, result.ops, {}), kHotLines),
                     printable(folder.string()));
}

std::string limiters_of(const WrittenFolder& result, const std::filesystem::path& folder) {
  if (!result.ops.waits) return "";
  return fmt::format("{}`opstamp explain {}` has each op's critical path, and advice.\n\n",
                     explain::limiters_text(result.ops), printable(folder.string()));
}

}  // namespace

int decode_into(ProfileWriter& folder, const std::filesystem::path& input, const OutputArguments& output,
                const std::function<void(StagedProgress&)>& prepare) {
  const WrittenFolder result = [&] {
    StagedProgress progress;
    if (prepare) prepare(progress);
    return folder.write(input, {output.only == "ops", output.strict, progress.of("reading"), output.expect});
  }();
  print_summary(summary_text(result.profile, result.ops) + '\n' + hot_lines_of(result, output.folder) +
                limiters_of(result, output.folder) + list_of_written(result.files));
  return result.profile.findings.ok() ? kClean : kFailed;
}

int decode(const DecodeArguments& arguments) {
  const OutputArguments& output = arguments.output;
  if (arguments.elves.empty()) {
    if (arguments.inputs.size() > 1)
      throw Error("several inputs must be dumps or streams, which need --elf FIRMWARE");
    const SpooledInputs spooled(arguments.inputs);
    const RawInput& input = spooled.all().front();
    if (input.file != arguments.inputs.front())
      at_place(input.name, [&] { return identify_input(input.file); });
    ProfileWriter folder(output.folder, inputs_of_decode(input.file, output.folder, output.expect));
    return decode_into(folder, input.file, output);
  }
  std::vector<std::filesystem::path> inputs = arguments.inputs;
  inputs.insert(inputs.end(), arguments.elves.begin(), arguments.elves.end());
  inputs.push_back(output.expect);
  // What a pipe brings cannot be read again, so these are tried first.
  const FirmwareFiles firmware(arguments.elves);
  if (Findings unused; !output.expect.empty() && std::ranges::any_of(arguments.inputs, GrowingInput::is_pipe))
    read_expected_ops(output.expect, unused);
  ProfileWriter folder(output.folder, inputs);
  const SpooledInputs spooled(arguments.inputs);
  return decode_into(folder, folder.staged_capture(), output, [&](StagedProgress& progress) {
    convert_with_elves(spooled.all(), firmware, folder.staged_capture(), progress.of("finding the markers"));
  });
}

}  // namespace opstamp::cli
