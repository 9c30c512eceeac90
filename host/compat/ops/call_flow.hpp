// Each op's place in the op graph: the calls around it, its arguments, and the ops that it trades tensors
// with.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/compat/ops/op_table.hpp"
#include "host/compat/profile_sink.hpp"
#include "host/store/op_calls.hpp"

namespace opstamp::page {

using Edge = TensorEdge;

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
  void graph_event(const GraphEvent& event) override { calls_.add(event); }

  const std::vector<FlowOp>& ops() const;
  // A replayed launch is found where it was recorded.
  std::optional<size_t> find(const OpRow& row) const { return calls_.find(row.serial, row.op_id); }
  const OpCalls& calls() const { return calls_; }

 private:
  OpCalls calls_;
  mutable std::vector<FlowOp> ops_;  // made when they are asked for
};

}  // namespace opstamp::page
