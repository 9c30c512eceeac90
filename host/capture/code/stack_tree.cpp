#include "host/capture/code/stack_tree.hpp"

namespace opstamp::code {

uint32_t StackTree::call(uint32_t node, const Instruction& site) {
  const auto found = calls_.find({node, &site});
  return found != calls_.end() ? found->second : add(node, site);
}

uint32_t StackTree::add(uint32_t parent, const Instruction& site) {
  constexpr uint32_t kMostRepeatsInAStack = 64;
  constexpr size_t kMostRepeatingNodes = 256;
  const Node above = nodes_[parent];
  bool repeats = false;
  for (uint32_t node = parent; node != 0 && !repeats; node = nodes_[node].parent)
    repeats = nodes_[node].site->scope == site.scope;
  if (repeats && above.last_new != parent &&
      (above.repeats >= kMostRepeatsInAStack || repeating_nodes_ >= kMostRepeatingNodes)) {
    has_left_out_frames_ = true;
    const uint32_t shorter = call(above.last_new, site);
    return calls_[{parent, &site}] = shorter;
  }
  const auto number = static_cast<uint32_t>(nodes_.size());
  repeating_nodes_ += repeats ? 1 : 0;
  nodes_.push_back({parent, &site, repeats ? above.last_new : number, above.repeats + (repeats ? 1 : 0),
                    above.is_profiler || site.is_profiler});
  return calls_[{parent, &site}] = number;
}

}  // namespace opstamp::code
