// Each op's place in the op graph: the calls around it, its arguments, and the ops that it trades tensors
// with.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "host/base/graph_event.hpp"

namespace opstamp {

struct TensorEdge {
  const std::string* tensor = nullptr;
  std::optional<size_t> op;  // in OpCalls; nothing for a tensor that no op wrote
};

// The call that launched an op, or ran it on the host.
struct OpCall {
  OpId op_id = OpId::kUntagged;
  const std::string* name = nullptr;
  std::span<const std::string* const> callers;    // from the outermost
  std::span<const std::string* const> arguments;  // names and values by turns
  std::vector<TensorEdge> inputs;
  std::vector<TensorEdge> readers;
};

class OpCalls {
 public:
  // Calls point into the texts, which survive a move but not a copy.
  OpCalls() = default;
  OpCalls(OpCalls&&) = default;
  OpCalls& operator=(OpCalls&&) = default;

  void add(const GraphEvent& event);

  size_t size() const { return calls_.size(); }
  const OpCall& operator[](size_t index) const { return calls_[index]; }
  // A replayed launch is found where it was recorded.
  std::optional<size_t> find(uint32_t serial, OpId op_id) const;

 private:
  using Texts = std::vector<const std::string*>;

  struct OpenCall {
    uint32_t depth = 0;
    const std::string* name = nullptr;
    const Texts* arguments = nullptr;
    std::vector<std::pair<uint64_t, const std::string*>> tensors;  // ids and names
    std::optional<size_t> op;
  };

  const std::string* intern(const std::string& text) { return &*texts_.insert(text).first; }
  const Texts& intern(const Texts& list) { return *lists_.insert(list).first; }
  void open(const GraphEvent& event);
  void add_op(const GraphEvent& event);

  std::unordered_set<std::string> texts_;
  std::set<Texts> lists_;
  std::vector<OpenCall> open_;
  std::deque<OpCall> calls_;
  std::unordered_map<uint64_t, size_t> writers_;  // by tensor id
  std::unordered_map<uint32_t, size_t> by_serial_;
  std::unordered_map<OpId, size_t> by_id_;
};

}  // namespace opstamp
