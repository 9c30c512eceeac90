// Each op's place in the op graph: the calls around it, its arguments, and the ops that it trades tensors
// with.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/query/ops/op_table.hpp"

namespace opstamp::page {

struct Edge {
  const std::string* tensor = nullptr;
  std::optional<size_t> op;  // in CallFlow::ops(); nothing for a tensor that no op wrote
};

struct FlowOp {
  OpId op_id = OpId::kUntagged;
  const std::string* name = nullptr;
  std::vector<const std::string*> callers;    // from the outermost
  std::vector<const std::string*> arguments;  // names and values by turns
  std::vector<Edge> inputs;
  std::vector<Edge> readers;
};

class CallFlow final : public ProfileSink {
 public:
  void begin(const RunInfo& /*run*/, const SiteTable& /*sites*/) override { *this = {}; }
  void graph_event(const GraphEvent& event) override;

  const std::vector<FlowOp>& ops() const { return ops_; }
  // A replayed launch is found where it was recorded.
  std::optional<size_t> find(const OpRow& row) const;

 private:
  struct OpenCall {
    GraphEvent begin;
    std::optional<size_t> op;
  };

  const std::string* intern(const std::string& text) { return &*texts_.insert(text).first; }
  void add_op(const GraphEvent& event);

  std::set<std::string> texts_;
  std::vector<OpenCall> open_;
  std::vector<FlowOp> ops_;
  std::unordered_map<uint64_t, size_t> writers_;  // by tensor id
  std::unordered_map<uint32_t, size_t> by_serial_;
  std::unordered_map<OpId, size_t> by_id_;
};

}  // namespace opstamp::page
