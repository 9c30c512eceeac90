#include <fmt/core.h>

#include <functional>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/ingest/graph/json_reader.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/graph/graph_text.hpp"
#include "host/render/graph/json_writer.hpp"

namespace opstamp::cli {
namespace {

using GraphQuery = std::function<std::string(const graph::Graph&)>;

GraphQuery find_query(const GraphArguments& arguments) {
  const std::vector<std::pair<std::string_view, GraphQuery>> queries{
      {"summary", graph::render_overview},
      {"calltrace", graph::render_call_trace},
      {"ops", graph::render_operations},
      {"outputs", graph::render_outputs},
      {"memory", graph::render_memory},
      {"levels", [&](const graph::Graph& nodes) { return graph::render_levels(nodes, arguments.max_level); }},
      {"listing", graph::render_listing},
      {"dot", graph::render_dot},
      {"json", graph::to_json}};
  std::vector<std::string_view> names;
  for (const auto& [name, query] : queries) {
    if (name == arguments.query) return query;
    names.push_back(name);
  }
  throw Error(
      fmt::format("unknown query \"{}\"{}", printable(arguments.query), suggestion(arguments.query, names)));
}

}  // namespace

int query_graph(const GraphArguments& arguments) {
  const GraphQuery query = find_query(arguments);
  if (arguments.max_level != 1 && arguments.query != "levels")
    throw Error("--max-level goes with the levels query");
  const graph::Graph nodes = load_graph(arguments.input);
  print_result(at_place(arguments.input.string(), [&] { return query(nodes); }));
  const std::string_view cause = incompleteness_of(nodes);
  if (cause.empty()) return kClean;
  print_note("opstamp: the graph may lack calls: " + printable(cause) + '\n');
  return kFailed;
}

}  // namespace opstamp::cli
