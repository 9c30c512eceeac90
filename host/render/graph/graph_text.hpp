// A graph's queries as text. Names and arguments cannot break a line or steer a terminal.
#pragma once

#include <string>

#include "host/query/graph/queries.hpp"

namespace opstamp::graph {

// The top-level calls, the outputs and the peaks.
std::string render_overview(const Graph& graph);
std::string render_call_trace(const Graph& graph);
std::string render_operations(const Graph& graph);
std::string render_outputs(const Graph& graph);
std::string render_memory(const Graph& graph);
std::string render_levels(const Graph& graph, uint32_t max_level);
// A line for each node, indented by the calls that are open.
std::string render_listing(const Graph& graph);
// For Graphviz. Throws Error if a call is never closed.
std::string render_dot(const Graph& graph);

// A node's line in the listing.
std::string node_label(const Graph& graph, Counter counter);

}  // namespace opstamp::graph
