// The flags of `opstamp export`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include "host/cli/common_options.hpp"

namespace opstamp::cli {

inline CLI::App* add_export(CLI::App& app, ExportArguments& arguments) {
  CLI::App* command = app.add_subcommand("export",
                                         "Write a profile as a web page or CSV tables, or for Perfetto, "
                                         "Tracy, ttnn-visualizer, pprof or KCachegrind");
  command
      ->add_option("input", arguments.input,
                   "An output folder, a capture or a device log; for html and tables, also an ops CSV")
      ->required()
      ->type_name("PATH");
  command->add_option("--format", arguments.format)
      ->required()
      ->check(CLI::IsMember(
          {"chrome", "perfetto", "html", "visualizer", "tables", "pprof", "callgrind", "folded"}));
  command
      ->add_option("-o,--output", arguments.output,
                   "The file to write; for visualizer and tables, the folder")
      ->required()
      ->type_name("PATH");
  add_elves(*command, arguments.elves,
            "The input is a dump, a stream or an instruction log of this firmware; repeats");
  add_expect(*command, arguments.expect);
  add_strict(*command, arguments.strict);
  command->footer(
      "Examples:\n  opstamp export out --format perfetto -o trace.pftrace\n"
      "  opstamp export out --format visualizer -o for-visualizer\n"
      "  opstamp export out --format tables -o tables\n"
      "  opstamp export out --format pprof -o profile.pb.gz");
  return command;
}

}  // namespace opstamp::cli
