// The command line: flags in, exit status out.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>

#include "host/cli/commands.hpp"
#include "host/cli/completion_options.hpp"
#include "host/cli/diff_options.hpp"
#include "host/cli/graph_options.hpp"
#include "host/cli/report_options.hpp"
#include "host/cli/shard_options.hpp"
#include "host/cli/zones_options.hpp"
#include "host/runtime/faults.hpp"

namespace opstamp::cli {
namespace {

constexpr uint64_t kMaxCycles = uint64_t{1} << 62;
constexpr uint64_t kMaxThreads = 1024;

// CLI11 would take -1 for a huge number, and 010 for 8.
void add_number(CLI::App& command, const std::string& flag, uint64_t& value, uint64_t least, uint64_t most,
                const std::string& help) {
  const auto parse = [&value, flag, least, most](const std::string& text) {
    const bool is_hex = text.starts_with("0x");
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
    if (error != std::errc() || stop != end || value < least || value > most) {
      throw CLI::ValidationError(
          flag, fmt::format("\"{}\" is not a whole number from {} to {}", text, least, most));
    }
  };
  command.add_option_function<std::string>(flag, parse, fmt::format("{} (default {})", help, value))
      ->type_name("N");
}

void add_output_options(CLI::App& command, OutputArguments& output) {
  command.add_option("-o,--output", output.folder, "The output folder (default out)")->type_name("DIR");
  command.add_option("--only", output.only, "Write just the ops CSV and the findings")
      ->check(CLI::IsMember({"ops"}));
  command.add_flag("--strict", output.strict, "Make warnings errors");
}

CLI::App* add_run(CLI::App& app, RunArguments& run) {
  CLI::App* command =
      app.add_subcommand("run", "Run a workload on the Verilator model, and decode its profile");
  command->add_option("workload", run.workload, "A workload file; without one, the built-in demo")
      ->type_name("FILE");
  add_output_options(*command, run.output);
  auto* audit = command->add_flag("--audit", run.audit, "Check every marker against the retire trace");
  auto* inject =
      command
          ->add_option("--inject", run.injections,
                       fmt::format("Cause a fault at that op id: {}", fmt::join(kFaultNames, ", ")))
          ->type_name("FAULT@ID")
          ->allow_extra_args(false);
  command
      ->add_flag("--no-profile", run.no_profile,
                 "Compile markers out, and take durations from the retire trace")
      ->excludes(audit)
      ->excludes(inject);
  add_number(*command, "--max-cycles", run.max_cycles, 1, kMaxCycles, "A launch that runs longer has hung");
  add_number(*command, "--start-cycle", run.start_cycle, 0, kMaxCycles, "The wall clock at reset");
  add_number(*command, "--seed", run.seed, 0, UINT64_MAX,
             "Sets stale memory and the order of unfenced writes");
  command
      ->add_option("--dispatch", run.dispatch,
                   "Through the dispatcher firmware (the default), or from the host")
      ->check(CLI::IsMember({"slow", "fast"}));
  command->add_option("--core", run.core, "The design of every RISC: opstamp (the default), ibex or picorv32")
      ->type_name("NAME");
  add_number(*command, "--threads", run.threads, 1, kMaxThreads,
             "Simulate on at most this many threads; the results are the same");
  command->add_flag("--no-program-cache", run.no_program_cache, "Build and send every launch afresh");
  command->add_option("--firmware", run.firmware, "Boot this .elf, .bin or .hex image")->type_name("FILE");
  auto* waves = command->add_option("--waves", run.waves, "Write a VCD waveform of one tile of device 0")
                    ->type_name("FILE");
  command->add_option("--waves-core", run.waves_core, "That tile (default 0,0)")
      ->type_name("X,Y")
      ->delimiter(',')
      ->expected(2)
      ->needs(waves);
  command->add_flag("--no-dispatch", run.no_dispatch, "Record the op graph and memory use without simulating")
      ->excludes(audit, inject, waves, "--only", "--firmware", "--core");
  command->footer(
      "Examples:\n  opstamp run -o out --audit\n  opstamp run my.toml -o out --inject stale-id@2");
  return command;
}

CLI::App* add_export(CLI::App& app, ExportArguments& arguments) {
  CLI::App* command = app.add_subcommand(
      "export", "Write a profile as a web page, or for Perfetto, Tracy or ttnn-visualizer");
  command->add_option("input", arguments.input, "An output folder, a capture or a device log")
      ->required()
      ->type_name("PATH");
  command->add_option("--format", arguments.format)
      ->required()
      ->check(CLI::IsMember({"chrome", "perfetto", "html", "visualizer"}));
  command->add_option("-o,--output", arguments.output, "The file to write; for visualizer, the folder")
      ->required()
      ->type_name("PATH");
  command->add_option("--expect", arguments.expect, "Check op ids against this ops CSV or host op log")
      ->type_name("FILE");
  command->add_flag("--strict", arguments.strict, "Make warnings errors");
  command->footer(
      "Examples:\n  opstamp export out --format perfetto -o trace.pftrace\n"
      "  opstamp export out --format visualizer -o for-visualizer");
  return command;
}

CLI::App* add_exec(CLI::App& app, ExecArguments& exec) {
  CLI::App* command = app.add_subcommand("exec", "Run a bare program on one RISC, until it writes to tohost");
  command->add_option("program", exec.program, "An RV32IM ELF file")->required()->type_name("FILE");
  add_number(*command, "--max-cycles", exec.max_cycles, 1, kMaxCycles, "Give up after this long");
  command->add_option("--waves", exec.waves, "Write a VCD waveform")->type_name("FILE");
  command->footer("Example:\n  opstamp exec test.elf --waves test.vcd");
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("A profiler for many-core RISC-V firmware.", "opstamp");
  app.set_version_flag("--version",
                       fmt::format("opstamp {}, format version {}", OPSTAMP_VERSION, OPSTAMP_FORMAT_VERSION));
  app.footer(
      "Exit status: 0 clean, 1 done but with an error finding, 2 wrong usage or nothing could be read.");
  app.require_subcommand(0, 1);

  RunArguments run_arguments;
  const CLI::App* run_command = add_run(app, run_arguments);

  std::filesystem::path capture;
  OutputArguments output;
  CLI::App* decode_command =
      app.add_subcommand("decode", "Decode a capture, a tt-metal device log or a raw memory dump");
  decode_command
      ->add_option("input", capture, "A capture or a device log, or the folder that holds one; or a dump")
      ->required()
      ->type_name("FILE");
  std::filesystem::path elf;
  decode_command->add_option("--elf", elf, "The input is a raw memory dump of this firmware")
      ->type_name("FILE");
  add_output_options(*decode_command, output);
  decode_command->add_option("--expect", output.expect, "Check op ids against this ops CSV or host op log")
      ->type_name("FILE");
  decode_command->footer(
      "Examples:\n  opstamp decode out/capture.opstamp -o again\n  opstamp decode profile_log_device.csv "
      "--expect tracy_ops_data.csv -o out\n  opstamp decode memory.bin --elf firmware.elf -o out");

  ZonesArguments zones_arguments;
  const CLI::App* zones_command = add_zones(app, zones_arguments);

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
    return app.exit(error) == 0 ? kClean : kUnusable;
  }
  if (graph_command->parsed()) return query_graph(graph_arguments);
  if (run_arguments.no_dispatch) return run_without_dispatch(run_arguments);
  if (run_command->parsed()) return run(run_arguments);
  if (decode_command->parsed())
    return elf.empty() ? decode(capture, output) : decode_dump(capture, elf, output);
  if (report_command->parsed()) return print_report(report_arguments);
  if (zones_command->parsed()) return show_zones(zones_arguments);
  if (diff_command->parsed()) return diff_profiles(diff_arguments);
  if (export_command->parsed()) return export_profile(export_arguments);
  if (exec_command->parsed()) return exec(exec_arguments);
  if (shard_command->parsed()) return shard(shard_arguments);
  if (completion_command->parsed()) return print_completion(app, *completion_command);
  std::fputs(app.help().c_str(), stderr);
  return kUnusable;
}

}  // namespace
}  // namespace opstamp::cli

int main(int argc, char** argv) {
  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return opstamp::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opstamp: %s\n", error.what());
    return opstamp::cli::kUnusable;
  }
}
