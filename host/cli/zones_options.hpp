// The flags of `opstamp zones`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include "host/cli/common_options.hpp"
#include "host/cli/zones.hpp"

namespace opstamp::cli {

inline CLI::App* add_zones(CLI::App& app, ZonesArguments& zones) {
  CLI::App* command = app.add_subcommand("zones", "Show the zone tree, with each zone's statistics");
  command->add_option("input", zones.input, "An output folder, a capture or a device log")
      ->required()
      ->type_name("PATH");
  add_places(*command, zones.flags);
  add_list(*command, "--by,--group-by", zones.flags.by, "KEY,...",
           "A tree for each op, launch, device, core or risc")
      ->delimiter(',');
  command->add_flag("--corrected", zones.corrected, "Take the profiler's own overhead off the times");
  auto* format = command->add_option("--format", zones.format, "The default is text")
                     ->check(CLI::IsMember({"text", "csv", "folded"}));
  command
      ->add_flag_callback(
          "--folded", [&zones] { zones.format = "folded"; }, "Folded stacks, for flame graphs")
      ->excludes(format);
  add_expect(*command, zones.expect);
  add_strict(*command, zones.strict);
  command->footer(
      "Examples:\n  opstamp zones out --by op\n  opstamp zones out --op 3 --risc trisc1 --by core "
      "--corrected\n"
      "  opstamp zones out --by op --folded | flamegraph.pl > zones.svg");
  return command;
}

}  // namespace opstamp::cli
