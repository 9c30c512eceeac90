#include <fmt/core.h>

#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"
#include "host/export/trace_export.hpp"
#include "host/output/summary.hpp"

namespace opstamp::cli {

int export_profile(const ExportArguments& arguments) {
  const Profile profile = [&] {
    Progress progress;
    return export_trace(arguments.input,
                        arguments.format == "chrome" ? TraceFormat::kChrome : TraceFormat::kPerfetto,
                        arguments.output, {arguments.expect, arguments.strict, progress.of_reading()});
  }();
  fmt::print("{}\nWrote:\n  {}\n", render_summary(profile, {}), arguments.output.string());
  return profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
