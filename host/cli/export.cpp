
#include "host/base/files.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/decode.hpp"
#include "host/cli/growing_input.hpp"
#include "host/cli/hotspots.hpp"
#include "host/cli/progress.hpp"
#include "host/render/csv/tables_export.hpp"
#include "host/render/folder/visualizer_export.hpp"
#include "host/render/html/report_page.hpp"
#include "host/render/text/summary.hpp"
#include "host/render/trace/trace_export.hpp"

namespace opstamp::cli {
namespace {

Profile write_export(const ExportArguments& arguments) {
  Progress progress;
  const InputOptions options{arguments.expect, arguments.strict, progress.of_reading()};
  if (arguments.format == "html") return export_page(arguments.input, arguments.output, options);
  if (arguments.format == "tables") return export_tables(arguments.input, arguments.output, options);
  if (arguments.format == "visualizer")
    return export_for_visualizer(arguments.input, arguments.output, options);
  const TraceFormat format = arguments.format == "chrome" ? TraceFormat::kChrome : TraceFormat::kPerfetto;
  return export_trace(arguments.input, format, arguments.output, options);
}

}  // namespace

int export_profile(const ExportArguments& arguments) {
  if (arguments.format == "pprof" || arguments.format == "callgrind" || arguments.format == "folded") {
    return show_hotspots({.inputs = {arguments.input},
                          .elves = arguments.elves,
                          .format = arguments.format,
                          .output = arguments.output,
                          .expect = arguments.expect,
                          .strict = arguments.strict});
  }
  if (!arguments.elves.empty()) {
    for (const std::filesystem::path& elf : arguments.elves)
      refuse_to_replace(arguments.output, {arguments.input, elf});
    const TemporaryFolder scratch;
    ExportArguments converted = arguments;
    converted.input = scratch / kCaptureName;
    converted.elves.clear();
    convert_with_elves(SpooledInputs({&arguments.input, 1}).all(), FirmwareFiles(arguments.elves),
                       converted.input);
    return export_profile(converted);
  }
  const Profile profile = write_export(arguments);
  // An ops CSV has no markers or ids to speak of.
  const bool has_markers = identify_input(arguments.input).second != InputKind::kOpsCsv;
  const std::string summary =
      has_markers || !profile.findings.all().empty() ? summary_text(profile, Ops()) + '\n' : "";
  print_summary(summary + list_of_written({&arguments.output, 1}), arguments.output);
  return profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
