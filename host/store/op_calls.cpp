#include "host/store/op_calls.hpp"

#include <utility>

#include "host/base/graph/graph.hpp"

namespace opstamp {

void OpCalls::open(const GraphEvent& event) {
  Texts arguments;
  arguments.reserve(2 * event.arguments.size());
  for (const Attribute& argument : event.arguments) {
    // The op's description has these two.
    if (argument.name != "inputs" && argument.name != "attributes")
      arguments.insert(arguments.end(), {intern(argument.name), intern(argument.value)});
  }
  OpenCall& call = open_.emplace_back(OpenCall{event.depth, intern(event.name), &intern(arguments)});
  for (const GraphTensor& tensor : event.tensors)
    call.tensors.emplace_back(tensor.id, intern(tensor.info.name));
}

void OpCalls::add_op(const GraphEvent& event) {
  const size_t index = calls_.size();
  OpenCall& call = open_.back();
  Texts callers;
  for (const OpenCall& outer : open_) {
    if (&outer != &call) callers.push_back(outer.name);
  }
  OpCall& op = calls_.emplace_back(OpCall{event.op_id, call.name, intern(callers), *call.arguments});
  for (const auto& [id, name] : call.tensors) {
    TensorEdge& input = op.inputs.emplace_back(TensorEdge{name});
    if (const auto writer = writers_.find(id); writer != writers_.end()) {
      input.op = writer->second;
      calls_[writer->second].readers.push_back({name, index});
    }
  }
  call.op = index;
  if (event.serial != 0) {
    by_serial_[event.serial] = index;
  } else if (event.op_id != OpId::kUntagged) {
    by_id_[event.op_id] = index;
  }
}

void OpCalls::add(const GraphEvent& event) {
  using Type = GraphEvent::Type;
  const bool is_end = event.type == Type::kEnd || event.type == Type::kAbort;
  // A damaged capture may have lost an end.
  while (!open_.empty() && open_.back().depth >= uint64_t{event.depth} + (is_end ? 1 : 0)) open_.pop_back();
  if (event.type == Type::kBegin && open_.size() < graph::kMaxCallDepth) open(event);
  if (event.type == Type::kFree) {
    for (const GraphTensor& tensor : event.tensors) writers_.erase(tensor.id);
  }
  if (open_.empty()) return;
  const OpenCall& call = open_.back();
  if ((event.type == Type::kLaunch || event.type == Type::kHostOp) && call.depth + 1 == event.depth)
    add_op(event);
  if (!is_end || call.depth != event.depth) return;
  if (call.op) {
    for (const GraphTensor& tensor : event.tensors) writers_[tensor.id] = *call.op;
  }
  open_.pop_back();
}

std::optional<size_t> OpCalls::find(uint32_t serial, OpId op_id) const {
  if (const auto found = by_serial_.find(serial); found != by_serial_.end()) return found->second;
  if (const auto found = by_id_.find(op_id); found != by_id_.end()) return found->second;
  return std::nullopt;
}

}  // namespace opstamp
