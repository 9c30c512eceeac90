// The command line: flags in, exit status out.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>

#include "host/base/error.hpp"
#include "host/capture/chunks.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/completion_options.hpp"
#include "host/cli/console.hpp"
#include "host/cli/decode_options.hpp"
#include "host/cli/diff_options.hpp"
#include "host/cli/explain_options.hpp"
#include "host/cli/export_options.hpp"
#include "host/cli/graph_options.hpp"
#include "host/cli/hotspots_options.hpp"
#include "host/cli/report_options.hpp"
#include "host/cli/run_options.hpp"
#include "host/cli/shard_options.hpp"
#include "host/cli/watch_options.hpp"
#include "host/cli/zones_options.hpp"

namespace opstamp::cli {
namespace {

int dispatch(int argc, char** argv) {
  CLI::App app("A profiler for many-core RISC-V firmware.", "opstamp");
  app.set_version_flag("--version", fmt::format("opstamp {}, format version {}", OPSTAMP_VERSION,
                                                opstamp::kNewestCaptureVersion));
  app.footer(
      "Exit status: 0 clean, 1 done but with an error finding, 2 wrong usage or nothing could be read.");
  app.require_subcommand(0, 1);

  RunArguments run_arguments;
  const CLI::App* run_command = add_run(app, run_arguments);

  DecodeArguments decode_arguments;
  const CLI::App* decode_command = add_decode(app, decode_arguments);

  WatchArguments watch_arguments;
  const CLI::App* watch_command = add_watch(app, watch_arguments);

  ZonesArguments zones_arguments;
  const CLI::App* zones_command = add_zones(app, zones_arguments);

  HotspotsArguments hotspots_arguments;
  const CLI::App* hotspots_command = add_hotspots(app, hotspots_arguments);

  ExplainArguments explain_arguments;
  const CLI::App* explain_command = add_explain(app, explain_arguments);

  DiffArguments diff_arguments;
  const CLI::App* diff_command = add_diff(app, diff_arguments);

  ExportArguments export_arguments;
  const CLI::App* export_command = add_export(app, export_arguments);

  ExecArguments exec_arguments;
  const CLI::App* exec_command = add_exec(app, exec_arguments);

  ReportArguments report_arguments;
  const CLI::App* report_command = add_report(app, report_arguments);

  ShardArguments shard_arguments;
  const CLI::App* shard_command = add_shard(app, shard_arguments);

  GraphArguments graph_arguments;
  CLI::App* graph_command = add_graph(app, graph_arguments);
  add_number(*graph_command, "--max-level", graph_arguments.max_level, 1, UINT32_MAX,
             "The deepest calls that levels shows");

  const CLI::App* completion_command = add_completion(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    std::ostringstream complaint;
    const int status = app.exit(error, help, complaint);
    print_note(complaint.str());
    if (status == 0) print_result(help.str());
    return status == 0 ? kClean : kUnusable;
  }
  if (graph_command->parsed()) return query_graph(graph_arguments);
  if (run_arguments.no_dispatch) return run_without_dispatch(run_arguments);
  if (run_command->parsed()) return run(run_arguments);
  if (decode_command->parsed()) return decode(decode_arguments);
  if (watch_command->parsed()) return watch(watch_arguments);
  if (report_command->parsed()) return print_report(report_arguments);
  if (zones_command->parsed()) return show_zones(zones_arguments);
  if (hotspots_command->parsed()) return show_hotspots(hotspots_arguments);
  if (explain_command->parsed()) return explain_ops(explain_arguments);
  if (diff_command->parsed()) return diff_profiles(diff_arguments);
  if (export_command->parsed()) return export_profile(export_arguments);
  if (exec_command->parsed()) return exec(exec_arguments);
  if (shard_command->parsed()) return shard(shard_arguments);
  if (completion_command->parsed()) return print_completion(app, *completion_command);
  print_note(app.help());
  return kUnusable;
}

// The standard library's exceptions give little more than their own names.
std::string message_of(const std::exception& error) {
  if (dynamic_cast<const Error*>(&error) != nullptr) return error.what();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
      dynamic_cast<const std::length_error*>(&error) != nullptr)
    return "there is not enough memory for this input";
  if (const auto* file = dynamic_cast<const std::filesystem::filesystem_error*>(&error))
    return fmt::format("{}: {}", file->path1().empty() ? "a folder" : file->path1().string(),
                       file->code().message());
  if (const auto* system = dynamic_cast<const std::system_error*>(&error))
    return "the system refused a thread or another resource: " + system->code().message();
  return std::string("this is a fault in opstamp; please report it with the input: ") + error.what();
}

}  // namespace
}  // namespace opstamp::cli

int main(int argc, char** argv) {
  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    opstamp::cli::hold_standard_descriptors();
    return opstamp::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    opstamp::cli::print_note("opstamp: " + opstamp::cli::message_of(error) + '\n');
    return opstamp::cli::kUnusable;
  }
}
