// The flags of `opstamp diff`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include "host/cli/common_options.hpp"
#include "host/cli/diff.hpp"

namespace opstamp::cli {

inline CLI::App* add_diff(CLI::App& app, DiffArguments& diff) {
  CLI::App* command = app.add_subcommand("diff", "Compare two profiles, and fail on a regression");
  command
      ->add_option(
          "profiles", diff.profiles,
          "The base, or several, and last the new one: each a folder, a capture, a device log or an ops CSV")
      ->required()
      ->type_name("PATH");
  command->add_option("--baseline", diff.baselines, "Another run of the base, to learn each op's noise from")
      ->type_name("PATH")
      ->allow_extra_args(false);
  auto* gate = command->add_option_function<std::string>(
      "--max-regression", [&diff](const std::string& text) { diff.max_regression = text; },
      "Exit 1 if an op's kernel time grew by more than this");
  gate->type_name("PERCENT");
  command
      ->add_option(
          "--gate", diff.gate,
          "The figure that it limits: each launch (the default), each op's median, or the total with gaps")
      ->check(CLI::IsMember({"each", "median", "total"}));
  command->add_option("--budget", diff.budget, "A TOML file of limits for named ops and zones")
      ->type_name("FILE");
  command->add_option("--min-ns", diff.min_ns, "Let growth of up to this many ns pass")
      ->type_name("NS")
      ->needs(gate);
  command->add_option("--format", diff.format, "The default is text")
      ->check(CLI::IsMember({"text", "markdown", "junit", "json"}));
  command->add_option("-o,--output", diff.output, "Write that format here, and print the text")
      ->type_name("FILE");
  add_op(*command, diff.ops);
  command->add_option("--start-signpost", diff.start_signpost, "Compare only what follows it")
      ->type_name("NAME");
  command->add_option("--end-signpost", diff.end_signpost, "Compare only what comes before it")
      ->type_name("NAME");
  command->add_flag("--all", diff.all, "List every op, and every zone that changed");
  add_expect(*command, diff.expect);
  command->add_option("--expect-base", diff.expect_base, "The same, for the base alone")->type_name("FILE");
  command->add_option("--expect-new", diff.expect_next, "The same, for the new profile alone")
      ->type_name("FILE");
  add_strict(*command, diff.strict);
  command->footer(
      "Examples:\n  opstamp diff before after\n"
      "  opstamp diff mon.csv tue.csv wed.csv new.csv --max-regression 5 --gate median\n"
      "  opstamp diff base.csv out --max-regression 5 --format junit -o perf.xml");
  return command;
}

}  // namespace opstamp::cli
