// The flags of `opstamp run` and `exec`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <fmt/format.h>

#include "host/cli/common_options.hpp"
#include "host/record/runtime/faults.hpp"

namespace opstamp::cli {

inline constexpr uint64_t kMaxCycles = uint64_t{1} << 62;
constexpr uint64_t kMaxThreads = 1024;

inline CLI::App* add_run(CLI::App& app, RunArguments& run) {
  CLI::App* command =
      app.add_subcommand("run", "Run a workload on the Verilator model, and decode its profile");
  command->add_option("workload", run.workload, "A workload file; without one, the built-in demo")
      ->type_name("FILE");
  add_output_options(*command, run.output);
  auto* audit = command->add_flag("--audit", run.audit, "Check every marker against the retire trace");
  auto* explain =
      command->add_flag("--explain", run.explains, "Also record every cycle by function, line and cause");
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
  command
      ->add_option("--stamp", run.stamp,
                   "How markers are recorded: by software, or by the hardware stamp unit")
      ->check(CLI::IsMember({"software", "unit"}));
  command->add_option("--core", run.core, "The design of every RISC: opstamp (the default), ibex or picorv32")
      ->type_name("NAME");
  add_number(*command, "--threads", run.threads, 1, kMaxThreads,
             "Simulate on at most this many threads; the results are the same");
  command->add_flag("--no-program-cache", run.no_program_cache, "Build and send every launch afresh");
  command->add_option("--firmware", run.firmware, "Boot this .elf, .bin or .hex image")->type_name("FILE");
  auto* waves = command->add_option("--waves", run.waves, "Write a VCD waveform of one tile of device 0")
                    ->type_name("FILE");
  const auto set_core = [&run](const std::vector<std::string>& texts) {
    for (size_t i = 0; i < run.waves_core.size(); ++i)
      run.waves_core[i] = number_for("--waves-core", texts.at(i), 0, UINT16_MAX);
  };
  command->add_option_function<std::vector<std::string>>("--waves-core", set_core, "That tile (default 0,0)")
      ->type_name("X,Y")
      ->delimiter(',')
      ->expected(2)
      ->needs(waves);
  command->add_flag("--no-dispatch", run.no_dispatch, "Record the op graph and memory use without simulating")
      ->excludes(audit, explain, inject, waves, "--only", "--firmware", "--core");
  command->footer(
      "Examples:\n  opstamp run -o out --audit\n  opstamp run my.toml -o out --inject stale-id@2");
  return command;
}

inline CLI::App* add_exec(CLI::App& app, ExecArguments& exec) {
  CLI::App* command = app.add_subcommand("exec", "Run a bare program on one RISC, until it writes to tohost");
  command->add_option("program", exec.program, "An RV32IM ELF file")->required()->type_name("FILE");
  add_number(*command, "--max-cycles", exec.max_cycles, 1, kMaxCycles, "Give up after this long");
  command->add_option("--waves", exec.waves, "Write a VCD waveform")->type_name("FILE");
  auto* explain =
      command->add_flag("--explain", exec.explains, "Record every cycle by function, line and cause");
  command->add_option("-o,--output", exec.output.folder, "The output folder (default out)")
      ->type_name("DIR")
      ->needs(explain);
  command->footer(
      "Examples:\n  opstamp exec test.elf --waves test.vcd\n  opstamp exec test.elf --explain -o out");
  return command;
}

}  // namespace opstamp::cli
