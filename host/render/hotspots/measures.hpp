// The figures that pprof and callgrind files give for each place.
#pragma once

#include <functional>

#include "host/query/hotspots/call_tree.hpp"

namespace opstamp::hotspots {

struct Measure {
  std::string_view name;
  std::function<uint64_t(const CodeCost&)> of;
};

// Cycles, instructions, and each cause that the tree has; or only instructions, if it has no cycles.
inline std::vector<Measure> measures_of(const CallTree& tree) {
  std::vector<Measure> measures{{"instructions", &CodeCost::instructions}};
  if (!tree.code().has_cycles) return measures;
  measures.insert(measures.begin(), {"cycles", &CodeCost::cycles});
  for (size_t cause = 0; cause < kCauses.size(); ++cause) {
    if (tree.whole().causes.at(cause) != 0)
      measures.push_back(
          {kCauses.at(cause).key, [cause](const CodeCost& cost) { return cost.causes.at(cause); }});
  }
  return measures;
}

}  // namespace opstamp::hotspots
