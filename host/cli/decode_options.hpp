// The flags of `opstamp decode`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include "host/cli/common_options.hpp"

namespace opstamp::cli {

inline CLI::App* add_decode(CLI::App& app, DecodeArguments& arguments) {
  CLI::App* command = app.add_subcommand(
      "decode", "Decode a capture, a tt-metal device log, memory dumps or a firmware's stream");
  command
      ->add_option(
          "input", arguments.inputs,
          "A capture or a device log, or the folder that holds one; with --elf, any number of dumps and "
          "streams. - is standard input")
      ->required()
      ->type_name("FILE");
  add_elves(
      *command, arguments.elves,
      "The inputs are dumps, streams or instruction logs of this firmware; repeats, for several images");
  add_output_options(*command, arguments.output);
  add_expect(*command, arguments.output.expect);
  command->footer(
      "Examples:\n  opstamp decode out/capture.opstamp -o again\n  opstamp decode profile_log_device.csv "
      "--expect tracy_ops_data.csv -o out\n  opstamp decode memory.bin --elf firmware.elf -o out\n"
      "  opstamp decode ram0.hex ram1.hex --elf core0.elf --elf core1.elf -o out\n"
      "  opstamp decode - --elf firmware.elf -o out <uart.bin");
  return command;
}

}  // namespace opstamp::cli
