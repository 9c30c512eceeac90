// The flags of `opstamp hotspots`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include "host/cli/common_options.hpp"
#include "host/cli/hotspots.hpp"

namespace opstamp::cli {

inline CLI::App* add_hotspots(CLI::App& app, HotspotsArguments& arguments) {
  CLI::App* command = app.add_subcommand("hotspots", "Show every cycle by function, line and cause");
  command
      ->add_option(
          "input", arguments.inputs,
          "An output folder or a capture; with --elf, any number of instruction logs. - is standard input")
      ->required()
      ->type_name("PATH");
  add_elves(*command, arguments.elves, "The inputs are instruction logs of this program; repeats");
  hotspots::Flags& flags = arguments.flags;
  add_places(*command, flags.places);
  add_list(*command, "--hart", flags.harts, "N,N...", "Only these harts")->delimiter(',');
  add_list(*command, "--zone", flags.zones, "NAME",
           "Only inside this zone: a name or a pattern with *; repeats");
  hotspots::View& view = arguments.view;
  command->add_option("--by", arguments.by, "What a row is; the default is function")
      ->check(CLI::IsMember({"function", "line", "instruction"}));
  add_list(*command, "--function", view.functions, "NAME",
           "Only this function, with its callers, callees and source: a name or a pattern with *; repeats");
  command->add_flag("--calls", view.shows_calls, "Add each function's callers and callees");
  command->add_flag("--source", view.shows_source, "Add each function's source, with the costs");
  command->add_flag("--disassembly", view.shows_disassembly,
                    "Add each function's instructions, with the costs");
  add_number(*command, "--top", view.top, 0, UINT32_MAX, "How many rows the text has; 0 for all");
  auto* format = command->add_option("--format", arguments.format, "The default is text")
                     ->check(CLI::IsMember({"text", "json", "folded", "pprof", "callgrind"}));
  auto* json = command
                   ->add_flag_callback(
                       "--json", [&arguments] { arguments.format = "json"; }, "Every row, as JSON")
                   ->excludes(format);
  command
      ->add_flag_callback(
          "--folded", [&arguments] { arguments.format = "folded"; }, "Folded stacks, for flame graphs")
      ->excludes(format, json);
  command->add_option("-o,--output", arguments.output, "Write to this file")->type_name("FILE");
  add_expect(*command, arguments.expect);
  add_strict(*command, arguments.strict);
  command->footer(
      "Examples:\n  opstamp hotspots out\n  opstamp hotspots out --op 3 --risc trisc1 --by line\n"
      "  opstamp hotspots out --function scale --disassembly\n"
      "  opstamp hotspots trace_core_00000000.log --elf firmware.elf");
  return command;
}

}  // namespace opstamp::cli
