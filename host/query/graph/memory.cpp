// The queries about L1.
#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "host/base/graph/spelling.hpp"
#include "host/query/graph/queries.hpp"

namespace opstamp::graph {
namespace {

// Wider than the grid of any chip.
constexpr uint16_t kMaxCoresAcross = 64;

// What one place holds, and the most that it has held.
struct Tally {
  uint64_t circular_bytes = 0;
  uint64_t buffer_bytes = 0;
  CoreUsage peak;

  void add(Counter node, uint64_t bytes, bool is_circular) {
    if (bytes > UINT64_MAX - circular_bytes - buffer_bytes)
      refuse_node(node, "the sizes add up to over 64 bits");
    (is_circular ? circular_bytes : buffer_bytes) += bytes;
    peak = {std::max(peak.circular_buffer_bytes, circular_bytes), std::max(peak.buffer_bytes, buffer_bytes),
            std::max(peak.total_bytes, circular_bytes + buffer_bytes)};
  }
};

Counter buffer_behind(const Graph& graph, Counter event) {
  for (const Counter target : graph[event].connections) {
    if (graph[target].type == NodeType::kBuffer) return target;
  }
  refuse_node(event, fmt::format("a {} must connect to its buffer", graph[event].type_name()));
}

bool is_set(const Node& node, std::string_view flag) {
  return node.param(flag) == "1" || node.param(flag) == "true";
}

bool is_in_l1(const Node& node, NodeType type) { return node.type == type && memory_of(node) == "L1"; }

bool is_allocated_next(const Graph& graph, Counter buffer) {
  const Counter next = buffer + 1;
  return next < graph.size() && graph[next].type == NodeType::kBufferAllocate &&
         buffer_behind(graph, next) == buffer;
}

std::vector<CoreCoord> cores_named_by(const Graph& graph, Counter counter) {
  const std::string_view text = graph[counter].param("core_range_set");
  std::vector<CoreCoord> cores;
  std::bitset<size_t{kMaxCoresAcross} * kMaxCoresAcross> seen;
  for (const CoreRange& range : parse_cores(text).value_or(std::vector<CoreRange>{})) {
    if (std::max(range.last.x, range.last.y) >= kMaxCoresAcross)
      refuse_node(counter, fmt::format("its core_range_set reaches past core {}", kMaxCoresAcross - 1));
    for (uint16_t y = range.first.y; y <= range.last.y; ++y) {
      for (uint16_t x = range.first.x; x <= range.last.x; ++x) {
        if (!seen[y * kMaxCoresAcross + x]) cores.push_back({x, y});
        seen.set(y * kMaxCoresAcross + x);
      }
    }
  }
  return cores;
}

class CoreTallies {
 public:
  explicit CoreTallies(const Graph& graph) : graph_(graph) {}

  void take(Counter counter) {
    const Node& node = graph_[counter];
    if (is_program_buffer(node)) {
      if (!is_set(node, "globally_allocated") && !is_set(node, "borrows_memory"))
        add(counter, node.number("size").value_or(0), true);
    } else if (node.type == NodeType::kCircularBufferDeallocateAll) {
      any_.circular_bytes = 0;
      for (auto& [core, tally] : cores_) tally.circular_bytes = 0;
    } else if (is_in_l1(node, NodeType::kBufferAllocate)) {
      const std::optional<uint64_t> bytes = node.number("max_size_per_bank");
      usage_.unsized_buffers += bytes ? 0 : 1;
      if (!bytes) return;
      add(counter, *bytes, false);
      allocations_[buffer_behind(graph_, counter)] = counter;
    } else if (node.type == NodeType::kBufferDeallocate) {
      if (const auto held = allocations_.extract(buffer_behind(graph_, counter))) release(held.mapped());
    }
  }

  L1Usage finish() {
    usage_.any_core = any_.peak;
    for (const auto& [core, tally] : cores_) usage_.cores[core] = tally.peak;
    return usage_;
  }

 private:
  void add(Counter counter, uint64_t bytes, bool is_circular) {
    any_.add(counter, bytes, is_circular);
    const std::vector<CoreCoord> cores = cores_named_by(graph_, counter);
    if (cores.empty() && bytes != 0) ++usage_.unplaced_buffers;
    for (const CoreCoord core : cores) cores_[core].add(counter, bytes, is_circular);
  }

  void release(Counter allocation) {
    const uint64_t bytes = graph_[allocation].number("max_size_per_bank").value_or(0);
    any_.buffer_bytes -= bytes;
    for (const CoreCoord core : cores_named_by(graph_, allocation)) cores_[core].buffer_bytes -= bytes;
  }

  const Graph& graph_;
  L1Usage usage_;
  Tally any_;
  std::map<CoreCoord, Tally> cores_;
  std::map<Counter, Counter> allocations_;  // by buffer
};

}  // namespace

uint64_t peak_l1_bytes(const Graph& graph) {
  Tally tally;
  std::map<Counter, uint64_t> held;  // by buffer
  size_t open = 0;
  bool is_among_inputs = false;
  for (Counter counter = 0; counter < graph.size(); ++counter) {
    const Node& node = graph[counter];
    const uint64_t bytes = node.number("size").value_or(0);
    if (is_among_inputs && is_in_l1(node, NodeType::kBuffer) && !is_allocated_next(graph, counter)) {
      tally.add(counter, held[counter] = bytes, false);
    } else if (is_in_l1(node, NodeType::kBufferAllocate)) {
      tally.add(counter, held[buffer_behind(graph, counter)] = bytes, false);
    } else if (node.type == NodeType::kBufferDeallocate) {
      if (const auto entry = held.extract(buffer_behind(graph, counter)))
        tally.buffer_bytes -= entry.mapped();
    } else if (is_program_buffer(node) && !is_set(node, "borrows_memory")) {
      tally.add(counter, bytes, true);
    } else if (node.type == NodeType::kCircularBufferDeallocateAll) {
      tally.circular_bytes = 0;
    }
    if (node.type == NodeType::kFunctionEnd && open > 0) --open;
    if (node.type != NodeType::kTensor && node.type != NodeType::kBuffer &&
        (node.type != NodeType::kOther || is_program_buffer(node)))
      is_among_inputs = node.type == NodeType::kFunctionStart && ++open == 1;
  }
  return tally.peak.total_bytes;
}

L1Usage peak_l1_per_core(const Graph& graph) {
  CoreTallies tallies(graph);
  for (Counter counter = 0; counter < graph.size(); ++counter) tallies.take(counter);
  return tallies.finish();
}

}  // namespace opstamp::graph
