// Reads a graph from JSON: an array of nodes.
#pragma once

#include "host/base/graph/graph.hpp"

namespace opstamp::graph {

// Reads ours and TT-NN's, and works out the levels and input tensors that early traces lack.
// Throws Error, naming the node at fault.
Graph from_json(std::string_view bytes);

}  // namespace opstamp::graph
