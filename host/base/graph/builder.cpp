#include "host/base/graph/builder.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "host/base/graph/spelling.hpp"

namespace opstamp::graph {
namespace {

using Params = std::vector<Attribute>;
using EventType = GraphEvent::Type;

// Not `ranges::equal_range`, whose result Clang 14 cannot compile with GCC 12's library.
template <class Row>
std::span<const Row> rows_of(const std::vector<Row>& sorted, Counter node, Counter Row::*key) {
  return {std::ranges::lower_bound(sorted, node, {}, key), std::ranges::upper_bound(sorted, node, {}, key)};
}

std::string buffer_type_of(const GraphTensor& tensor) {
  return tensor.info.memory == Memory::kL1 ? "1" : "0";
}

// Every device has the same tensors at the same addresses, so device 0 stands for all.
Params buffer_params(const GraphTensor& tensor) {
  return {{"size", std::to_string(tensor.bytes)},
          {"type", in_capitals(name_in(kMemoryNames, tensor.info.memory))},
          {"layout", std::string(memory_layout_of(tensor.info.spec.scheme))},
          {"device_id", "0"},
          {"buffer_type", buffer_type_of(tensor)}};
}

Params allocation_params(const GraphTensor& tensor) {
  uint64_t cores = 0;
  for (const CoreRange& range : tensor.cores)
    cores += (uint64_t{range.last.x} - range.first.x + 1) * (uint64_t{range.last.y} - range.first.y + 1);
  Params params = buffer_params(tensor);
  params.insert(params.end(),
                {{"address", std::to_string(tensor.info.address)},
                 {"page_size", std::to_string(tensor.page_bytes)},
                 {"num_cores", std::to_string(tensor.info.spec.scheme == Scheme::kInterleaved ? 0 : cores)},
                 {"max_size_per_bank", std::to_string(tensor.bytes_per_core)}});
  if (tensor.info.memory == Memory::kL1) params.push_back({"core_range_set", spell_cores(tensor.cores)});
  return params;
}

Params tensor_params(const GraphTensor& tensor) {
  return {{"tensor_id", std::to_string(tensor.id)},        {"name", tensor.info.name},
          {"shape", spell_shape(tensor.info.spec.shape)},  {"dtype", graph_text(tensor.info.spec.dtype)},
          {"layout", graph_text(tensor.info.spec.layout)}, {"size", std::to_string(tensor.bytes)},
          {"memory_config", spell_memory_config(tensor)},  {"address", std::to_string(tensor.info.address)},
          {"buffer_type", buffer_type_of(tensor)},         {"device_id", "0"}};
}

void accumulate(DeviceTime& total, const DeviceTime& part) {
  total.kernel_ns += part.kernel_ns;
  total.runs += part.runs;
}

}  // namespace

Builder::Builder() { append(NodeType::kCaptureStart, {}); }

Counter Builder::append(NodeType type, Params params) {
  fresh_.push_back({.type = type, .level = static_cast<uint32_t>(open_.size()), .params = std::move(params)});
  is_sorted_ = false;
  return size_++;
}

Counter Builder::append_in_scope(NodeType type, Params params) {
  const Counter node = append(type, std::move(params));
  edges_.push_back({scope(), node});
  return node;
}

Counter Builder::buffer_of(const GraphTensor& tensor) {
  const auto [entry, is_new] = buffers_.try_emplace(tensor.id);
  if (is_new) entry->second = append_in_scope(NodeType::kBuffer, buffer_params(tensor));
  return entry->second;
}

Counter Builder::mention(const GraphTensor& tensor) {
  const auto [entry, is_new] = tensors_.try_emplace(tensor.id);
  if (is_new) {
    entry->second = append(NodeType::kTensor, tensor_params(tensor));
    fresh_.back().layout = std::make_shared<TensorLayout>(TensorLayout{tensor.info.spec, tensor.shard_shape});
  }
  const Counter buffer = buffer_of(tensor);
  edges_.push_back({buffer, entry->second});
  return entry->second;
}

void Builder::open_call(const GraphEvent& event) {
  if (open_.size() == kMaxCallDepth) return;
  const size_t place = fresh_.size();
  const Counter start = append_in_scope(
      NodeType::kFunctionStart, {{"name", event.name}, {"inputs", std::to_string(event.arguments.size())}});
  if (last_end_) edges_.push_back({*last_end_, start});
  last_end_.reset();
  has_calls_ = true;
  open_.push_back({start, event.depth, event.name});
  fresh_[place].level = open_.size();
  fresh_[place].arguments = event.arguments;
  for (const GraphTensor& input : event.tensors) {
    const Counter tensor = mention(input);
    edges_.push_back({tensor, start});
    fresh_[place].input_tensors.push_back(tensor);
  }
}

void Builder::close_call(const GraphEvent& event) {
  Params params{{"name", open_.back().name}};
  if (event.type == EventType::kAbort) params.push_back({"aborted", "true"});
  if (!event.reason.empty()) params.push_back({"abort_reason", event.reason});
  const Counter end = append_in_scope(NodeType::kFunctionEnd, std::move(params));
  if (event.duration_ns != 0) fresh_.back().duration_ns = event.duration_ns;
  for (const GraphTensor& output : event.tensors) {
    const Counter tensor = mention(output);
    edges_.push_back({end, tensor});
  }
  last_end_ = end;
  open_.pop_back();
}

void Builder::abandon_from(uint64_t depth, const std::string& reason) {
  while (!open_.empty() && open_.back().depth >= depth)
    close_call({.type = EventType::kAbort, .reason = reason});
}

void Builder::add_memory(const GraphEvent& event) {
  const bool is_free = event.type == EventType::kFree;
  for (const GraphTensor& tensor : event.tensors) {
    const Counter buffer = buffer_of(tensor);
    const Counter node = append_in_scope(is_free ? NodeType::kBufferDeallocate : NodeType::kBufferAllocate,
                                         allocation_params(tensor));
    edges_.push_back({node, buffer});
    if (!is_free) continue;
    tensors_.erase(tensor.id);
    buffers_.erase(tensor.id);
  }
}

void Builder::add_program(const GraphEvent& event) {
  const Counter release = append_in_scope(NodeType::kCircularBufferDeallocateAll, {{"device_id", "0"}});
  edges_.push_back({release, scope()});
  for (const GraphCircularBuffer& buffer : event.circular_buffers) {
    append_in_scope(NodeType::kCircularBufferAllocate, {{"size", std::to_string(buffer.bytes)},
                                                        {"address", std::to_string(buffer.address)},
                                                        {"core_range_set", spell_cores(event.cores)},
                                                        {"globally_allocated", "0"},
                                                        {"device_id", "0"}});
  }
}

void Builder::add(const GraphEvent& event) {
  is_sorted_ = false;
  const bool is_end = event.type == EventType::kEnd || event.type == EventType::kAbort;
  abandon_from(uint64_t{event.depth} + (is_end ? 1 : 0), "the record of its end is lost");
  switch (event.type) {
    case EventType::kBegin: return open_call(event);
    case EventType::kEnd:
    case EventType::kAbort:
      // Its start may be lost, or from before this capture.
      if (!open_.empty() && open_.back().depth == event.depth && open_.back().name == event.name)
        close_call(event);
      return;
    case EventType::kAllocate:
    case EventType::kFree: return add_memory(event);
    case EventType::kProgram: return add_program(event);
    case EventType::kLaunch:
    case EventType::kHostOp:
      for (const OpenCall& call : open_)
        launched_.push_back({call.start, event.op_id, event.serial, event.type == EventType::kHostOp});
  }
}

void Builder::end(Params params, std::optional<uint64_t> duration_ns) {
  abandon_from(0, "the capture ended first");
  const Counter end = append(NodeType::kCaptureEnd, std::move(params));
  fresh_.back().duration_ns = duration_ns;
  edges_.push_back({has_calls_ ? last_end_.value_or(0) : 0, end});
}

void Builder::sort_by_node() {
  if (std::exchange(is_sorted_, true)) return;
  std::ranges::stable_sort(edges_, {}, &Link::from);
  std::ranges::stable_sort(launched_, {}, &Launched::start);
}

void Builder::add_times(const std::vector<LaunchTime>& times) {
  sort_by_node();
  std::vector<uint32_t> claimed(launched_.size());
  std::ranges::transform(launched_, claimed.begin(), &Launched::serial);
  std::ranges::sort(claimed);
  const auto place_of = [&](uint32_t serial) {
    return std::ranges::lower_bound(claimed, serial) - claimed.begin();
  };
  std::vector<DeviceTime> by_serial(claimed.size());
  std::unordered_map<OpId, DeviceTime> by_id;
  for (const LaunchTime& time : times) {
    if (time.serial != 0 && std::ranges::binary_search(claimed, time.serial)) {
      accumulate(by_serial[place_of(time.serial)], {time.kernel_ns, 1});
    } else if (time.op_id != OpId::kUntagged) {
      accumulate(by_id[time.op_id], {time.kernel_ns, 1});
    }
  }
  times_.clear();
  for (auto launch = launched_.begin(); launch != launched_.end();) {
    const Counter start = launch->start;
    DeviceTime total;
    std::set<OpId> joined;
    for (; launch != launched_.end() && launch->start == start; ++launch) {
      if (launch->serial != 0) {
        accumulate(total, by_serial[place_of(launch->serial)]);
      } else if (!launch->is_on_host && joined.insert(launch->op_id).second) {
        accumulate(total, by_id[launch->op_id]);
      }
    }
    if (total.runs != 0) times_.emplace_back(start, total);
  }
}

void Builder::complete(Counter counter, Node& node) {
  sort_by_node();
  node.connections.clear();
  for (const Link& edge : rows_of(edges_, counter, &Link::from)) node.connections.push_back(edge.to);
  const auto launches = rows_of(launched_, counter, &Launched::start);
  if (launches.empty()) return;
  for (const Launched& launch : launches) {
    node.launches.op_ids.push_back(launch.op_id);
    node.launches.serials.push_back(launch.serial);
  }
  const auto time = std::ranges::lower_bound(times_, counter, {}, &std::pair<Counter, DeviceTime>::first);
  if (time != times_.end() && time->first == counter) node.launches.time = time->second;
}

Graph Builder::take_graph() {
  Graph graph = take_nodes();
  for (Counter counter = 0; counter < graph.size(); ++counter) complete(counter, graph[counter]);
  return graph;
}

}  // namespace opstamp::graph
