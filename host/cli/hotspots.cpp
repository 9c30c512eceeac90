#include "host/cli/hotspots.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/growing_input.hpp"
#include "host/cli/interrupts.hpp"
#include "host/cli/progress.hpp"
#include "host/ingest/instructions/instruction_log.hpp"
#include "host/ingest/load.hpp"
#include "host/render/hotspots/hotspots_files.hpp"

namespace opstamp::cli {
namespace {

// Ctrl-C ends a pipe's log, and what has come is shown.
void convert_inputs(const HotspotsArguments& arguments, const std::filesystem::path& capture,
                    Progress& progress) {
  std::vector<RawInput> logs;
  for (const std::filesystem::path& path : arguments.inputs) {
    if (std::error_code absent; std::filesystem::is_directory(path, absent))
      throw Error(path.string() + ": --elf is for an instruction log, and this is a folder");
    refuse_to_replace(arguments.output, {path});
    logs.push_back({path == "-" ? "/dev/stdin" : path, GrowingInput::name_of(path)});
  }
  for (const std::filesystem::path& elf : arguments.elves) refuse_to_replace(arguments.output, {elf});
  const FirmwareFiles firmware(arguments.elves);
  const bool has_pipe = std::ranges::any_of(arguments.inputs, GrowingInput::is_pipe);
  if (has_pipe) catch_interrupts();
  InstructionLogOptions options{.splits_ops = !arguments.flags.places.ops.empty()};
  options.on_progress = progress.of_reading();
  options.should_stop = [] { return interrupted().load(); };
  convert_logs(logs, firmware, capture, options);
  if (has_pipe) stop_catching_interrupts();
}

hotspots::Hotspots read_hotspots(const HotspotsArguments& arguments) {
  Progress progress;
  const InputOptions options{arguments.expect, arguments.strict, progress.of_reading()};
  hotspots::Flags flags = arguments.flags;
  flags.places.may_name_any_risc = true;
  const std::filesystem::path& first = arguments.inputs.front();
  const auto selected = [&](const Loaded& input) {
    return at_place(GrowingInput::name_of(first),
                    [&] { return hotspots::select(input.profile, input.ops, flags); });
  };
  if (!arguments.elves.empty()) {
    const TemporaryFolder scratch;
    convert_inputs(arguments, scratch / kCaptureName, progress);
    return selected(load(scratch / kCaptureName, {}, options));
  }
  if (arguments.inputs.size() > 1 || GrowingInput::is_pipe(first))
    throw Error("a pipe, or several inputs, must be instruction logs, which need --elf FIRMWARE");
  refuse_to_replace_input(arguments.output, first, arguments.expect);
  return selected(load(first, {}, options));
}

std::string render_hotspots(const hotspots::Hotspots& found, const HotspotsArguments& arguments) {
  hotspots::View view = arguments.view;
  view.by = static_cast<hotspots::By>(std::ranges::find(hotspots::kByNames, arguments.by) -
                                      hotspots::kByNames.begin());
  if (arguments.format == "text") return as_text(found, view);
  if (arguments.format == "json") return as_json(found, view);
  if (arguments.format == "folded") return as_folded(found.tree);
  return arguments.format == "pprof" ? as_pprof(found.tree) : as_callgrind(found.tree);
}

}  // namespace

int show_hotspots(const HotspotsArguments& arguments) {
  if (arguments.format == "pprof" && arguments.output.empty() && terminal_columns())
    throw Error("a pprof file is not text; give -o FILE");
  if (!arguments.view.functions.empty() && arguments.format != "text" && arguments.format != "json")
    throw Error(
        fmt::format("--function is for text and JSON; a {} file has every function", arguments.format));
  const hotspots::Hotspots found = read_hotspots(arguments);
  const std::string result = render_hotspots(found, arguments);
  const std::string notes = notes_on(found);
  if (!arguments.output.empty()) {
    write_file(arguments.output, result);
    print_summary(notes + list_of_written({&arguments.output, 1}), arguments.output);
  } else if (arguments.format == "text") {
    print_result(result + (notes.empty() ? "" : "\n") + notes);
  } else {
    print_result(result);
    print_note(notes);
  }
  return found.profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
