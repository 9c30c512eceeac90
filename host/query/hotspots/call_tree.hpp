// The call stacks of some runs, merged, with a frame for each inlined function too.
#pragma once

#include <map>
#include <set>

#include "host/store/code_profile.hpp"

namespace opstamp::hotspots {

class CallTree {
 public:
  // One place in one call of a function. Node 0 is the root, and a parent comes before its children.
  struct Node {
    uint32_t parent = 0;
    uint32_t scope = 0;
    uint32_t function = 0;
    uint32_t line = 0;
    uint32_t instruction = 0;  // 0 if the place is a call that was inlined
    bool is_inlined = false;
    CodeCost own;
    uint64_t tracks = 0;  // a bit for each that has a part in `own`
    // After finish():
    CodeCost total;
    uint64_t calls = 0;  // of its function from its parent. One node of that call has them all
    std::vector<uint32_t> children;
  };

  // It must outlast the tree.
  explicit CallTree(const CodeProfile& code) : code_(&code) {}

  // Adds those costs `times` over. If there are `zones`, which are names' numbers, it takes only what ran
  // inside one of them.
  void add(const CodeCosts& costs, uint64_t times, uint64_t tracks,
           const std::set<uint32_t>* zones = nullptr);
  void finish();

  const CodeProfile& code() const { return *code_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  const CodeCost& whole() const { return nodes_.front().total; }

  // Calls visit(node, key, is_outermost) for each node but the root, where that says that no node above it
  // has the same key. Totals of outermost nodes count each cycle once, even in recursion.
  template <typename KeyOf>
  void each_by(KeyOf key_of, auto visit) const {
    std::map<std::invoke_result_t<KeyOf, const Node&>, uint32_t> open;
    std::vector<std::pair<uint32_t, size_t>> path{{0, 0}};  // with the next child of each
    while (!path.empty()) {
      const Node& node = nodes_[path.back().first];
      if (path.back().second == node.children.size()) {
        if (path.size() > 1) --open[key_of(node)];
        path.pop_back();
        continue;
      }
      const uint32_t child = node.children[path.back().second++];
      const auto key = key_of(nodes_[child]);
      visit(nodes_[child], key, open[key]++ == 0);
      path.emplace_back(child, 0);
    }
  }

 private:
  uint32_t child(uint32_t parent, uint32_t scope, uint32_t line, uint32_t instruction);
  uint32_t node_of(uint32_t caller, uint32_t instruction);
  void count_calls();

  const CodeProfile* code_;
  std::vector<Node> nodes_{1};
  std::map<std::array<uint32_t, 4>, uint32_t> numbers_;
  std::unordered_map<uint64_t, uint32_t> by_instruction_;
};

}  // namespace opstamp::hotspots
