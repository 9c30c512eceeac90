// The flags of `opstamp decode`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include "host/cli/common_options.hpp"

namespace opstamp::cli {

inline CLI::App* add_decode(CLI::App& app, std::filesystem::path& capture, std::filesystem::path& elf,
                            OutputArguments& output) {
  CLI::App* command =
      app.add_subcommand("decode", "Decode a capture, a tt-metal device log or a raw memory dump");
  command->add_option("input", capture, "A capture or a device log, or the folder that holds one; or a dump")
      ->required()
      ->type_name("FILE");
  command->add_option("--elf", elf, "The input is a raw memory dump of this firmware")->type_name("FILE");
  add_output_options(*command, output);
  add_expect(*command, output.expect);
  command->footer(
      "Examples:\n  opstamp decode out/capture.opstamp -o again\n  opstamp decode profile_log_device.csv "
      "--expect tracy_ops_data.csv -o out\n  opstamp decode memory.bin --elf firmware.elf -o out");
  return command;
}

}  // namespace opstamp::cli
