// The call stacks that one hart has had, each as its parent and the instruction that calls.
#pragma once

#include <unordered_map>
#include <vector>

#include "host/capture/code/instruction.hpp"

namespace opstamp::code {

struct PairHash {
  size_t operator()(const std::pair<uint64_t, const void*>& key) const {
    return key.first * 0x9E3779B97F4A7C15 ^ reinterpret_cast<uintptr_t>(key.second);
  }
};

// Recursion could make stacks without end. So past a limit, a stack leaves out frames that repeat earlier
// ones. It keeps every function that it has, and its last call, so no total and no count of calls changes.
class StackTree {
 public:
  struct Node {
    uint32_t parent = 0;
    const Instruction* site = nullptr;
    uint32_t last_new = 0;  // itself or the nearest above, that is the first to call from its scope
    uint32_t repeats = 0;   // in the stack
    bool is_profiler = false;
  };

  uint32_t call(uint32_t node, const Instruction& site);
  const Node& operator[](uint32_t node) const { return nodes_[node]; }
  bool has_left_out_frames() const { return has_left_out_frames_; }

 private:
  uint32_t add(uint32_t parent, const Instruction& site);

  std::vector<Node> nodes_{1};
  std::unordered_map<std::pair<uint64_t, const void*>, uint32_t, PairHash> calls_;
  size_t repeating_nodes_ = 0;
  bool has_left_out_frames_ = false;
};

}  // namespace opstamp::code
