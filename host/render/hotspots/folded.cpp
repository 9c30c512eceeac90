#include <fmt/core.h>

#include "host/base/numbers.hpp"
#include "host/render/hotspots/hotspots_files.hpp"
#include "host/render/text/escapes.hpp"

namespace opstamp::hotspots {

std::string as_folded(const CallTree& tree) {
  std::map<std::string, uint64_t> stacks;
  std::vector<const std::string*> paths(tree.nodes().size());
  for (uint32_t number = 1; number < paths.size(); ++number) {
    const CallTree::Node& node = tree[number];
    std::string frame = frame_text(tree.code().function_name(node.function));
    // Readers would take a number at the end for a count.
    if (const size_t space = frame.rfind(' ');
        space != std::string::npos && exact_number<double>(frame.substr(space + 1)))
      frame[space] = '_';
    if (node.is_inlined) frame += "_[i]";
    const auto entry = stacks.try_emplace(node.parent != 0 ? *paths[node.parent] + ';' + frame : frame).first;
    entry->second += node.own.cycles();
    paths[number] = &entry->first;
  }
  std::string text;
  for (const auto& [stack, cycles] : stacks) {
    if (cycles != 0) text += fmt::format("{} {}\n", stack, cycles);
  }
  return text;
}

}  // namespace opstamp::hotspots
