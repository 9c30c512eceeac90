#include "host/cli/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/progress.hpp"
#include "host/render/report/render.hpp"

namespace opstamp::cli {
namespace {

report::Options report_options(const ReportArguments& arguments) {
  report::GroupBy group_by = report::GroupBy::kMemory;
  if (arguments.group_by == "op" || arguments.no_stack_by_in0) group_by = report::GroupBy::kOp;
  if (arguments.group_by == "category") group_by = report::GroupBy::kCategory;
  report::Listing listing{.top = arguments.top};
  if (const auto* const name = std::ranges::find(report::kSortByNames, arguments.sort);
      name != report::kSortByNames.end())
    listing.sort_by = static_cast<report::SortBy>(name - report::kSortByNames.begin());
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
          .ops = arguments.ops,
          .devices = arguments.devices,
          .active_experts = arguments.active_experts,
          .listing = listing};
}

report::TextStyle report_style(const ReportArguments& arguments) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  report::TextStyle style{.dim_below_percent = arguments.min_percentage,
                          .shows_raw_names = arguments.raw_op_codes};
  style.width = terminal_columns().value_or(style.width);
  if (const size_t columns = exact_number<uint16_t>(variable("COLUMNS")).value_or(0)) style.width = columns;
  style.width = std::max(style.width, report::kLeastWidth);
  const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  style.is_brief = is_terminal && !arguments.all;
  const bool suits_colour = is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  style.has_colour = !arguments.no_color && (arguments.color || suits_colour);
  return style;
}

using ReportFiles = std::vector<std::pair<std::filesystem::path, std::string>>;

// The user did not name this file, so it may replace only one that starts as it does.
void refuse_foreign_summary(const ReportFiles::value_type& file) {
  const auto& [path, content] = file;
  const size_t bytes = path.extension() == ".svg" ? content.find("height") : content.find(',') + 1;
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return;
  if (content.starts_with(read_start(path, bytes))) return;
  throw Error(path.string() +
              ": this is in the way, and opstamp did not write it; move it, or give --summary-file");
}

ReportFiles report_files(const report::OpReport& result, const ReportArguments& arguments) {
  ReportFiles files;
  std::filesystem::path base = arguments.summary_file;
  if (base.extension() == ".csv") base.replace_extension();
  if (!arguments.csv.empty()) {
    files.emplace_back(arguments.csv, render_ops_csv(result, !arguments.no_advice, arguments.raw_op_codes));
    // Nothing belongs beside /dev/null or /dev/stdout.
    if (base.empty() && !is_stream(arguments.csv))
      base = std::filesystem::path(arguments.csv).replace_extension().concat("_stacked");
  }
  if (!base.empty() && !arguments.no_summary) {
    if (is_same_place(base.string() + ".csv", arguments.csv) ||
        is_same_place(base.string() + ".svg", arguments.csv))
      throw Error("--csv and --summary-file name the same file");
    files.emplace_back(base.string() + ".csv", render_stacked_csv(result));
    files.emplace_back(base.string() + ".svg", render_stacked_svg(result, arguments.classic_colors));
    if (arguments.summary_file.empty()) std::for_each(files.end() - 2, files.end(), refuse_foreign_summary);
  }
  for (const auto& file : files) {
    const auto is_needed_by = [&](const auto& input) {
      return is_input(file.first, input, arguments.expect);
    };
    if (std::ranges::any_of(arguments.inputs, is_needed_by))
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
  // None is put in place until all are written.
  std::deque<AtomicFile> files;
  std::vector<std::filesystem::path> written;
  for (const auto& [path, content] : report_files(result, arguments))
    files.emplace_back(written.emplace_back(path)).write(content);
  for (AtomicFile& file : files) file.commit();
  const report::TextStyle style = report_style(arguments);
  const std::string list = written.empty() ? "" : '\n' + list_of_written(written);
  if (arguments.json) {
    print_result(render_json(result));
  } else if (arguments.csv.empty()) {
    print_result(render_text(result, style) + list);
  } else {
    print_summary(render_notes(result, style) + list, arguments.csv);
  }
  return result.errors() == 0 ? kClean : kFailed;
}

}  // namespace opstamp::cli
