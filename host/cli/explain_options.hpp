// The flags of `opstamp explain`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include "host/cli/common_options.hpp"
#include "host/cli/explain.hpp"

namespace opstamp::cli {

inline CLI::App* add_explain(CLI::App& app, ExplainArguments& arguments) {
  CLI::App* command = app.add_subcommand("explain", "Say what limits each op, and what a fix would gain");
  command->add_option("input", arguments.input, "An output folder, a capture or a device log")
      ->required()
      ->type_name("PATH");
  add_op(*command, arguments.ops);
  add_list(*command, "--what-if", arguments.changes, "CHANGE",
           "Predict the time with zone:NAME=FACTOR, function:NAME=FACTOR, line:FILE:LINE=FACTOR or "
           "buffer:INDEX=PAGES; repeats");
  add_number(*command, "--top", arguments.top, 0, UINT32_MAX,
             "How many of the longest ops the text has; 0 for all");
  command->add_flag("--json", arguments.json, "Every op with its whole critical path, as JSON");
  add_expect(*command, arguments.expect);
  add_strict(*command, arguments.strict);
  command->footer("Examples:\n  opstamp explain out\n  opstamp explain out --op 3 --what-if buffer:0=4");
  return command;
}

}  // namespace opstamp::cli
