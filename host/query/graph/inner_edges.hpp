// A graph captured from Python gives its outer calls no tensors. The calls inside them show which they have.
#pragma once

#include <map>

#include "host/base/graph/graph.hpp"

namespace opstamp::graph {

struct CallEdges {
  std::vector<Counter> inputs;
  std::vector<Counter> outputs;
};

// By the starts of the calls that have no tensor of their own. A call takes what its inner calls take from
// outside it. It returns what the last of them returns, and whatever else of theirs is used after it.
std::map<Counter, CallEdges> edges_from_inside(const Graph& graph);

}  // namespace opstamp::graph
