// The flags of `opstamp report`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include "host/cli/common_options.hpp"
#include "host/cli/report.hpp"
#include "host/query/report/listing.hpp"

namespace opstamp::cli {

inline void add_report_selection(CLI::App& command, ReportArguments& report) {
  auto* start =
      command.add_option("--start-signpost", report.start_signpost, "Start after it; NAME#3 is the third")
          ->type_name("NAME");
  auto* end = command.add_option("--end-signpost", report.end_signpost, "End before it")->type_name("NAME");
  command
      .add_flag("--ignore-signposts", report.ignore_signposts, "Take the whole file, and show its signposts")
      ->excludes(start, end);
  command.add_flag("--print-signposts", report.print_signposts, "Show signposts as rows");
  add_op(command, report.ops);
  command.add_option("--id-range", report.id_range, "Only these rows: A-B, A- or -B")->type_name("RANGE");
  command.add_option("--device", report.devices, "Only these devices' ops")
      ->type_name("N")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, 1'000'000));
  command.add_option("--top", report.top, "List only this many ops: the longest, unless --sort is given")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000));
  command.add_option("--sort", report.sort, "The order of the op table")
      ->check(
          CLI::IsMember(std::vector<std::string>(report::kSortByNames.begin(), report::kSortByNames.end())));
  command.add_flag("--all", report.all, "Print everything on a terminal too");
  command.add_flag("--no-merge-devices", report.no_merge_devices, "Show a row for each device");
  command.add_flag("--no-host-ops", report.no_host_ops, "Leave out ops that ran on the host");
  command.add_flag("--tracing-mode", report.tracing_mode,
                   "Keep the file's order, as is done for any file with replays");
}

inline CLI::App* add_report(CLI::App& app, ReportArguments& report) {
  CLI::App* command = app.add_subcommand("report", "Show where device time goes, op by op, with advice");
  command
      ->add_option("input", report.inputs,
                   "An output folder, a capture, a device log or an ops CSV; one for each host")
      ->required()
      ->type_name("PATH");
  add_expect(*command, report.expect);
  add_strict(*command, report.strict);
  add_report_selection(*command, report);
  command->add_option("--arch", report.arch, "Rate against wormhole, blackhole, p100, bh20 or n1")
      ->type_name("CHIP");
  command
      ->add_option("--active-experts", report.active_experts,
                   "For each token, in sparse matmuls that give no nnz")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000));
  command->add_option("--group-by", report.group_by, "The stacked summary's key (default memory)")
      ->check(CLI::IsMember({"op", "memory", "category"}));
  command->add_flag("--no-stack-by-in0", report.no_stack_by_in0, "The same as --group-by op");
  command->add_option("--csv", report.csv, "Write the op table here, and the summary and its chart beside it")
      ->type_name("FILE");
  auto* summary = command
                      ->add_option("--summary-file,--stacked-csv", report.summary_file,
                                   "Write the summary to BASE.csv, and its chart to BASE.svg")
                      ->type_name("BASE");
  command->add_flag("--no-summary,--no-stacked-report", report.no_summary, "Leave out the stacked summary")
      ->excludes(summary);
  command->add_flag("--classic-colors", report.classic_colors,
                    "Colour the chart's bars one by one, and not by category");
  command->add_flag("--no-advice", report.no_advice, "Leave out advice");
  command->add_flag("--raw-op-codes", report.raw_op_codes, "Give op names without shapes and attributes");
  command->add_flag("--json", report.json, "Print JSON instead of tables");
  const auto set_percentage = [&report](const std::string& text) {
    report.min_percentage = exact_number<double>(text).value_or(-1);
    if (report.min_percentage < 0 || report.min_percentage > 100)
      throw CLI::ValidationError("--min-percentage",
                                 fmt::format("\"{}\" is not a number from 0 to 100", text));
  };
  command
      ->add_option_function<std::string>("--min-percentage", set_percentage,
                                         "Dim ops under this share (default 0.5)")
      ->type_name("PERCENT");
  command->add_flag("--color", report.color, "Use colour even in a pipe");
  command->add_flag("--no-color", report.no_color, "Use no colour");
  command->footer(
      "Examples:\n"
      "  opstamp report out\n"
      "  opstamp report ops_perf_results.csv --start-signpost decode --group-by op\n"
      "  opstamp report ops_perf_results.csv --top 20 --sort gain\n"
      "  opstamp report host0.csv host1.csv --no-merge-devices --csv table.csv");
  return command;
}

}  // namespace opstamp::cli
