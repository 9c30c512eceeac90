// The flags of `opstamp watch`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include "host/cli/common_options.hpp"

namespace opstamp::cli {

inline CLI::App* add_watch(CLI::App& app, WatchArguments& arguments) {
  CLI::App* command = app.add_subcommand("watch", "Follow a capture or a stream while it is being recorded");
  command
      ->add_option(
          "input", arguments.input,
          "A capture, or the folder that `run` records into; with --elf, a stream, or - for standard input")
      ->required()
      ->type_name("PATH");
  add_elves(*command, arguments.elves, "The input is a stream from this firmware; repeats");
  add_number(*command, "--idle", arguments.idle_seconds, 0, UINT32_MAX,
             "End once a file has no writer, and has not grown for this many seconds; 0 is never");
  add_expect(*command, arguments.expect);
  add_strict(*command, arguments.strict);
  command->footer(
      "Ctrl-C ends it too, with the verdict so far.\n\n"
      "Examples:\n  opstamp watch out/link.opstamp\n  tee uart.bin </dev/ttyUSB0 | opstamp watch - --elf "
      "firmware.elf");
  return command;
}

}  // namespace opstamp::cli
