#include "host/query/hotspots/call_tree.hpp"

#include <algorithm>

namespace opstamp::hotspots {

uint32_t CallTree::child(uint32_t parent, uint32_t scope, uint32_t line, uint32_t instruction) {
  const auto [entry, is_new] = numbers_.try_emplace({parent, scope, line, instruction}, nodes_.size());
  const CodeScope& own = code_->scope(scope);
  if (is_new) nodes_.push_back({parent, scope, own.function, line, instruction, own.caller != 0});
  return entry->second;
}

uint32_t CallTree::node_of(uint32_t caller, uint32_t instruction) {
  const auto [entry, is_new] = by_instruction_.try_emplace(uint64_t{caller} << 32 | instruction);
  if (!is_new) return entry->second;
  const CodeInstruction& own = code_->instruction(instruction);
  if (caller != 0 && code_->function(code_->scope(own.scope).function).is_prologue) {
    const Node site = nodes_[caller];
    return entry->second = child(site.parent, site.scope, site.line, instruction);
  }
  std::vector<const CodeScope*> inlined;
  for (const CodeScope* scope = &code_->scope(own.scope); scope->caller != 0;
       scope = &code_->scope(scope->caller))
    inlined.push_back(scope);
  for (; !inlined.empty(); inlined.pop_back())
    caller = child(caller, inlined.back()->caller, inlined.back()->call_line, 0);
  return entry->second = child(caller, own.scope, own.line, instruction);
}

void CallTree::add(const CodeCosts& costs, uint64_t times, uint64_t tracks, const std::set<uint32_t>* zones) {
  std::vector<bool> is_wanted{zones == nullptr};
  for (const CodeCosts::Node& zone : costs.zones)
    is_wanted.push_back(zones == nullptr || is_wanted[zone.parent] || zones->contains(zone.item));
  std::vector<uint32_t> callers{0};
  for (const CodeCosts::Node& call : costs.stacks)
    callers.push_back(node_of(callers[call.parent], call.item));
  for (const CodeCosts::Row& row : costs.rows) {
    if (!is_wanted[row.zone]) continue;
    Node& node = nodes_[node_of(callers[row.stack], row.instruction)];
    node.own += row.cost * times;
    node.tracks |= tracks;
  }
}

// An inlined function has no entry to count. It is taken to be called as often as the busiest of its
// instructions that are in no loop of its own.
void CallTree::count_calls() {
  struct Call {
    uint32_t node = 0;
    uint64_t count = 0;
  };
  std::map<std::pair<uint32_t, uint32_t>, Call> calls;  // by parent and scope
  for (uint32_t leaf = 1; leaf < nodes_.size(); ++leaf) {
    const CodeCost& own = nodes_[leaf].own;
    const CodeInstruction& instruction = code_->instruction(nodes_[leaf].instruction);
    if (own.instructions == 0 || instruction.scope != nodes_[leaf].scope) continue;
    for (uint32_t node = leaf, depth = 0;; node = nodes_[node].parent, ++depth) {
      Call& call = calls.try_emplace({nodes_[node].parent, nodes_[node].scope}, Call{node}).first->second;
      if (!nodes_[node].is_inlined) {
        call.count += own.entries;
        break;
      }
      if (depth < instruction.loopless_scopes) call.count = std::max(call.count, own.instructions);
    }
  }
  for (const auto& [key, call] : calls) nodes_[call.node].calls = call.count;
}

void CallTree::finish() {
  for (auto number = static_cast<uint32_t>(nodes_.size() - 1); number > 0; --number) {
    Node& node = nodes_[number];
    node.total += node.own;
    std::ranges::reverse(node.children);
    if (node.total.instructions == 0 && node.total.cycles() == 0) continue;
    nodes_[node.parent].total += node.total;
    nodes_[node.parent].children.push_back(number);
  }
  std::ranges::reverse(nodes_.front().children);
  count_calls();
}

}  // namespace opstamp::hotspots
