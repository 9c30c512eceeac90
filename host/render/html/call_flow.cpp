#include "host/render/html/call_flow.hpp"

#include <utility>

#include "host/base/graph/graph.hpp"

namespace opstamp::page {

void CallFlow::add_op(const GraphEvent& event) {
  const size_t index = ops_.size();
  const GraphEvent& call = open_.back().begin;
  FlowOp op{event.op_id, intern(call.name)};
  for (const OpenCall& outer : open_) {
    if (&outer != &open_.back()) op.callers.push_back(intern(outer.begin.name));
  }
  for (const Attribute& argument : call.arguments) {
    // The page has these two from the launch itself.
    if (argument.name != "inputs" && argument.name != "attributes")
      op.arguments.insert(op.arguments.end(), {intern(argument.name), intern(argument.value)});
  }
  for (const GraphTensor& tensor : call.tensors) {
    Edge& input = op.inputs.emplace_back(Edge{intern(tensor.info.name)});
    if (const auto writer = writers_.find(tensor.id); writer != writers_.end()) {
      input.op = writer->second;
      ops_[writer->second].readers.push_back({input.tensor, index});
    }
  }
  ops_.push_back(std::move(op));
  open_.back().op = index;
  if (event.serial != 0) {
    by_serial_[event.serial] = index;
  } else if (event.op_id != OpId::kUntagged) {
    by_id_[event.op_id] = index;
  }
}

void CallFlow::graph_event(const GraphEvent& event) {
  using Type = GraphEvent::Type;
  const bool is_end = event.type == Type::kEnd || event.type == Type::kAbort;
  // A damaged capture may have lost an end.
  while (!open_.empty() && open_.back().begin.depth >= uint64_t{event.depth} + (is_end ? 1 : 0))
    open_.pop_back();
  if (event.type == Type::kBegin && open_.size() < graph::kMaxCallDepth) open_.push_back({event});
  if (event.type == Type::kFree) {
    for (const GraphTensor& tensor : event.tensors) writers_.erase(tensor.id);
  }
  if (open_.empty()) return;
  const OpenCall& call = open_.back();
  if ((event.type == Type::kLaunch || event.type == Type::kHostOp) && call.begin.depth + 1 == event.depth)
    add_op(event);
  if (!is_end || call.begin.depth != event.depth) return;
  if (call.op) {
    for (const GraphTensor& tensor : event.tensors) writers_[tensor.id] = *call.op;
  }
  open_.pop_back();
}

std::optional<size_t> CallFlow::find(const OpRow& row) const {
  if (const auto found = by_serial_.find(row.serial); found != by_serial_.end()) return found->second;
  if (const auto found = by_id_.find(row.op_id); found != by_id_.end()) return found->second;
  return std::nullopt;
}

}  // namespace opstamp::page
