#include "host/cli/zones.hpp"

#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/progress.hpp"
#include "host/render/text/zone_output.hpp"

namespace opstamp::cli {

int show_zones(const ZonesArguments& arguments) {
  const ZoneReport report = [&] {
    Progress progress;
    ZoneFlags flags = arguments.flags;
    flags.may_name_any_risc = true;
    return read_zones(arguments.input, ZoneSelection(flags),
                      {arguments.expect, arguments.strict, progress.of_reading()});
  }();
  const std::string notes = notes_on_zones(report, arguments.corrected);
  if (arguments.format == "text") {
    print_result(zones_as_text(report, arguments.corrected) + (notes.empty() ? "" : "\n") + notes);
  } else {
    print_result(arguments.format == "csv" ? zones_as_csv(report)
                                           : zones_as_folded(report, arguments.corrected));
    print_note(notes);
  }
  return report.profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
