// The flags of `opstamp graph`. A header, so that only main.cpp pays to compile CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include "host/cli/commands.hpp"

namespace opstamp::cli {

inline CLI::App* add_graph(CLI::App& app, GraphArguments& arguments) {
  CLI::App* command = app.add_subcommand("graph", "Query the op graph of a run, or one from TT-NN");
  command->add_option("input", arguments.input, "An output folder, a capture or a graph's JSON")
      ->required()
      ->type_name("PATH");
  command->add_option("query", arguments.query, "What to print (default summary)")->type_name("QUERY");
  command->footer(
      "Queries:\n"
      "  summary    top-level calls, outputs and peak L1\n"
      "  calltrace  every call, with its op ids and device time\n"
      "  ops        each call's arguments and returned tensors\n"
      "  outputs    the output tensors\n"
      "  memory     peak L1, in total and for each core\n"
      "  levels     the flow of data, down to --max-level\n"
      "  listing    every node, indented\n"
      "  dot        input for Graphviz\n"
      "  json       the graph itself\n"
      "Examples:\n"
      "  opstamp graph out ops\n"
      "  opstamp graph out dot | dot -Tsvg > graph.svg");
  return command;
}

}  // namespace opstamp::cli
