// Graphs as JSON: an array of nodes, one on each line.
#pragma once

#include "host/graph/graph.hpp"

namespace opstamp::graph {

std::string to_json(const Graph& graph);

// A node's JSON is its head and then its tail. The tail has the connections and the launches.
std::string json_head(Counter counter, const Node& node);
std::string json_tail(const Node& node);

// Reads ours and TT-NN's, and works out the levels and input tensors that early traces lack.
// Throws Error, naming the node at fault.
Graph from_json(std::string_view bytes);

}  // namespace opstamp::graph
