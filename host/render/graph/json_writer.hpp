// Graphs as JSON: an array of nodes, one on each line.
#pragma once

#include "host/base/graph/graph.hpp"

namespace opstamp::graph {

std::string to_json(const Graph& graph);

// A node's JSON is its head and then its tail. The tail has the connections and the launches.
std::string json_head(Counter counter, const Node& node);
std::string json_tail(const Node& node);

}  // namespace opstamp::graph
