#include "host/cli/report.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"
#include "host/render/report/render.hpp"

namespace opstamp::cli {
namespace {

report::Options report_options(const ReportArguments& arguments) {
  report::GroupBy group_by = report::GroupBy::kMemory;
  if (arguments.group_by == "op" || arguments.no_stack_by_in0) group_by = report::GroupBy::kOp;
  if (arguments.group_by == "category") group_by = report::GroupBy::kCategory;
  return {.input = {.expect = arguments.expect, .strict = arguments.strict},
          .window = {arguments.start_signpost, arguments.end_signpost, arguments.ignore_signposts},
          .id_range = arguments.id_range,
          .arch = arguments.arch,
          .group_by = group_by,
          .prints_signposts = arguments.print_signposts,
          .merges_devices = !arguments.no_merge_devices,
          .shows_host_ops = !arguments.no_host_ops,
          .keeps_file_order = arguments.tracing_mode,
          .gives_advice = !arguments.no_advice,
          .gives_summary = !arguments.no_summary,
          .ops = arguments.ops};
}

report::TextStyle report_style(const ReportArguments& arguments) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  report::TextStyle style{.dim_below_percent = arguments.min_percentage,
                          .shows_raw_names = arguments.raw_op_codes};
  winsize window{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) style.width = window.ws_col;
  if (const long columns = std::strtol(variable("COLUMNS").c_str(), nullptr, 10); columns > 0)
    style.width = columns;
  style.width = std::max(style.width, report::kLeastWidth);
  const bool suits_colour =
      ::isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  style.has_colour = !arguments.no_color && (arguments.color || suits_colour);
  return style;
}

using ReportFiles = std::vector<std::pair<std::filesystem::path, std::string>>;

ReportFiles report_files(const report::OpReport& result, const ReportArguments& arguments) {
  ReportFiles files;
  std::filesystem::path base = arguments.summary_file;
  if (base.extension() == ".csv") base.replace_extension();
  if (!arguments.csv.empty()) {
    files.emplace_back(arguments.csv, render_ops_csv(result, !arguments.no_advice, arguments.raw_op_codes));
    if (base.empty()) base = std::filesystem::path(arguments.csv).replace_extension().concat("_stacked");
  }
  if (!base.empty() && !arguments.no_summary) {
    if (base.string() + ".csv" == arguments.csv) throw Error("--csv and --summary-file name the same file");
    files.emplace_back(base.string() + ".csv", render_stacked_csv(result));
    files.emplace_back(base.string() + ".svg", render_stacked_svg(result));
  }
  for (const auto& file : files) {
    const auto is_same = [&](const auto& input) { return is_same_file(file.first, input); };
    if (is_same(arguments.expect) || std::ranges::any_of(result.sources, is_same, &report::Source::file))
      throw Error(file.first.string() + ": this is an input, so the report is not written over it");
  }
  return files;
}

}  // namespace

int print_report(const ReportArguments& arguments) {
  if (!arguments.expect.empty() && arguments.inputs.size() > 1)
    throw Error("--expect lists one host's launches, so it takes one input");
  const report::OpReport result = [&] {
    Progress progress;
    report::Options options = report_options(arguments);
    options.input.on_progress = progress.of_reading();
    return report::make_report(arguments.inputs, options);
  }();
  std::string written;
  for (const auto& [path, content] : report_files(result, arguments)) {
    AtomicFile file(path);
    file.write(content);
    file.commit();
    written += fmt::format("  {}\n", printable(path.string()));
  }
  if (arguments.json) {
    fmt::print("{}", render_json(result));
  } else {
    const report::TextStyle style = report_style(arguments);
    fmt::print("{}", arguments.csv.empty() ? render_text(result, style) : render_notes(result, style));
    if (!written.empty()) fmt::print("\nWrote:\n{}", written);
  }
  if (std::fflush(stdout) != 0) throw Error("the report could not be written to standard output");
  return result.errors() == 0 ? kClean : kFailed;
}

}  // namespace opstamp::cli
