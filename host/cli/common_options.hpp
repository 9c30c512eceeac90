// The flags that several commands have. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "host/base/numbers.hpp"
#include "host/cli/commands.hpp"
#include "host/query/zones/selection.hpp"

namespace opstamp::cli {

// CLI11 would take -1 for a huge number, and 010 for 8.
inline uint64_t number_for(const std::string& flag, std::string_view text, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> number =
      text.starts_with("0x") ? exact_number<uint64_t>(text.substr(2), 16) : exact_number<uint64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw CLI::ValidationError(flag,
                             fmt::format("\"{}\" is not a whole number from {} to {}", text, least, most));
}

inline void add_number(CLI::App& command, const std::string& flag, uint64_t& value, uint64_t least,
                       uint64_t most, const std::string& help) {
  const auto parse = [=, &value](const std::string& text) { value = number_for(flag, text, least, most); };
  command.add_option_function<std::string>(flag, parse, fmt::format("{} (default {})", help, value))
      ->type_name("N");
}

inline void add_expect(CLI::App& command, std::filesystem::path& file) {
  command
      .add_option("--expect", file, "Check op ids against this ops CSV or host op log, and take its names")
      ->type_name("FILE");
}

inline void add_elves(CLI::App& command, std::vector<std::filesystem::path>& files, const std::string& help) {
  command.add_option("--elf", files, help)->type_name("FILE")->allow_extra_args(false);
}

inline CLI::Option* add_list(CLI::App& command, const char* flag, std::vector<std::string>& values,
                             const char* type, const char* help) {
  return command.add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
}

inline void add_op(CLI::App& command, std::vector<std::string>& patterns) {
  add_list(command, "--op", patterns, "OP",
           "Only this op: an op id, FIRST-LAST, a name or a pattern with *; repeats");
}

inline void add_places(CLI::App& command, ZoneFlags& flags) {
  add_op(command, flags.ops);
  add_list(command, "--device", flags.devices, "N,N...", "Only these devices")->delimiter(',');
  add_list(command, "--core", flags.cores, "X,Y", "Only this core; repeats");
  add_list(command, "--risc", flags.riscs, "NAME,...", "Only these: brisc, ncrisc, trisc0 to 2, trisc, erisc")
      ->delimiter(',');
}

inline void add_strict(CLI::App& command, bool& strict) {
  command.add_flag("--strict", strict, "Make warnings errors");
}

inline void add_output_options(CLI::App& command, OutputArguments& output) {
  command.add_option("-o,--output", output.folder, "The output folder (default out)")->type_name("DIR");
  command.add_option("--only", output.only, "Write just the ops CSV and the findings")
      ->check(CLI::IsMember({"ops"}));
  add_strict(command, output.strict);
}

}  // namespace opstamp::cli
