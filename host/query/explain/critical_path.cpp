#include "host/query/explain/critical_path.hpp"

#include <algorithm>

#include "host/store/slabs.hpp"

namespace opstamp::explain {
namespace {

class PathWalker {
 public:
  PathWalker(const Subject& subject, const std::function<void(const Segment&)>& on_segment)
      : op_(subject.op), on_segment_(on_segment), cycle_(op_.end_cycle()) {
    for (const WaitGraph::Run& run : op_.runs) cursors_.emplace_back(subject.graph, run).go_to_last();
    run_ = std::ranges::max_element(op_.runs, {}, &WaitGraph::Run::end_cycle) - op_.runs.begin();
  }

  PathTotals walk() && {
    while (const RiscStep* step = cursors_[run_].step()) {
      if (step->kind == RiscStep::kWait && follow_wait(*step)) continue;
      add_work(*cursors_[run_].step());
      cursors_[run_].previous();
    }
    go_back(op_.begin_cycle(), Cost::kDispatch);
    if (held_ && on_segment_) on_segment_(*held_);
    return std::move(totals_);
  }

 private:
  // Returns how far that was.
  uint64_t go_back(uint64_t cycle, Cost cost, const Resource& resource = {}) {
    if (cycle >= cycle_) return 0;
    const uint64_t cycles = cycle_ - cycle;
    totals_.costs.at(static_cast<size_t>(cost)) += cycles;
    if (held_ && held_->run == run_ && held_->cost == cost && held_->resource == resource) {
      held_->begin_cycle = cycle;
    } else {
      if (held_ && on_segment_) on_segment_(*held_);
      held_ = {cycle, cycle_, run_, cost, resource};
    }
    cycle_ = cycle;
    return cycles;
  }

  void add_work(const RiscStep& step) {
    const auto cycles = static_cast<double>(go_back(step.work_cycle, Cost::kCompute));
    double sum = 0;
    for (const RiscStep::Work& work : step.work) sum += static_cast<double>(work.cycles);
    for (const RiscStep::Work& work : step.work) {
      if (work.cycles != 0)
        totals_.work[{run_, work.place}] += cycles * static_cast<double>(work.cycles) / sum;
    }
    if (sum == 0 && cycles != 0) totals_.work[{run_, step.place}] += cycles;
    if (step.contended_cycles != 0) totals_.contended[run_] += step.contended_cycles;
    totals_.contended_cycles += step.contended_cycles;
  }

  // The waker's cursor is left at its step.
  std::optional<uint32_t> find_waker(const RiscStep& wait) {
    const std::optional<size_t> waker = op_.find(wait.peer, wait.waker);
    if (!waker || wait.waker_cycle > wait.ready_cycle) return std::nullopt;
    StepCursor& cursor = cursors_[*waker];
    const uint64_t cycle = wait.waker_cycle;
    const bool is_own = *waker == run_;
    if (is_own && cycle > wait.begin_cycle) return std::nullopt;
    cursor.go_back_to(cycle);
    while (cursor.step() != nullptr && cursor.step()->kind == RiscStep::kWait &&
           cursor.step()->begin_cycle == cycle)
      cursor.previous();
    return *waker;
  }

  // Returns true if the walk has moved to another step.
  bool follow_wait(const RiscStep& wait) {
    const PathTotals::Spot spot{run_, wait.place};
    if (!wait.is_blocked()) {
      totals_.work[spot] += static_cast<double>(go_back(wait.begin_cycle, Cost::kCompute));
      return false;
    }
    const bool is_woken = wait.outcome == RiscStep::Outcome::kWoken;
    if (is_woken)
      totals_.latency[spot] += go_back(std::max(wait.ready_cycle, wait.begin_cycle), Cost::kLatency);
    if (is_woken && wait.ready_cycle <= wait.begin_cycle) return false;
    const uint64_t begin_cycle = wait.begin_cycle;
    const uint64_t waker_cycle = wait.waker_cycle;
    if (is_woken && wait.object.kind == SyncObject::kPopped)
      totals_.full_buffers.emplace(wait.object.index, spot);
    const std::optional<uint32_t> waker = is_woken ? find_waker(wait) : std::nullopt;
    if (!waker) {
      totals_.unknown[spot] += go_back(begin_cycle, Cost::kUnknown);
      return false;
    }
    run_ = *waker;
    const RiscStep* signal = cursors_[run_].step();
    if (signal != nullptr && signal->begin_cycle == waker_cycle && signal->is_transfer())
      add_transfer(*signal, spot);
    // Only a damaged capture lacks the step.
    const uint64_t known_cycle = signal != nullptr ? signal->end_cycle : op_.runs[run_].begin_cycle();
    if (known_cycle < cycle_) totals_.unknown[spot] += go_back(known_cycle, Cost::kUnknown);
    return true;
  }

  void add_transfer(const RiscStep& transfer, const PathTotals::Spot& wait) {
    const uint64_t end_cycle = cycle_;
    for (auto queue = transfer.queues.rbegin(); queue != transfer.queues.rend(); ++queue) {
      totals_.latency[wait] += go_back(queue->cycle + queue->queued_cycles, Cost::kLatency);
      totals_.queued[queue->resource] += go_back(queue->cycle, cost_of(queue->resource), queue->resource);
    }
    totals_.latency[wait] += go_back(transfer.begin_cycle, Cost::kLatency);
    totals_.transfer_cycles += end_cycle - cycle_;
    totals_.read_cycles += transfer.kind == RiscStep::kRead ? end_cycle - cycle_ : 0;
  }

  const WaitGraph::Op& op_;
  const std::function<void(const Segment&)>& on_segment_;
  std::vector<StepCursor> cursors_;
  uint32_t run_ = 0;
  uint64_t cycle_;
  std::optional<Segment> held_;  // which may yet grow
  PathTotals totals_;
};

}  // namespace

PathTotals walk_path(const Subject& subject, const std::function<void(const Segment&)>& on_segment) {
  return PathWalker(subject, on_segment).walk();
}

void each_segment(const Subject& subject, const std::function<void(const Segment&)>& visit) {
  Slabs slabs;
  SlabVector<Segment> segments(slabs);
  walk_path(subject, [&](const Segment& segment) { segments.push_back(segment); });
  for (uint64_t left = segments.size(); left > 0; --left) visit(segments[left - 1]);
}

std::string describe(const Segment& segment, const Subject& subject) {
  if (segment.is_queue()) return "queued at " + describe(segment.resource);
  return std::string(name_of(segment.cost)) + " on " +
         describe_risc(subject.op.runs[segment.run].where, subject.run);
}

// Before each op comes the last to have ended when it began. Ops that ran beside it are not on the chain.
std::vector<OpChain> chains_of(const Ops& ops) {
  std::map<uint16_t, std::vector<OpChain::Link>> by_device;
  for (size_t row = 0; row < ops.size(); ++row) {
    const auto [begin, end] = ops.kernel(row);
    if (begin && end && *begin <= *end) by_device[ops.device.or_zero(row)].push_back({row, *begin, *end});
  }
  std::vector<OpChain> chains;
  for (auto& [device, links] : by_device) {
    std::ranges::stable_sort(links, {}, &OpChain::Link::end_cycle);
    OpChain& chain = chains.emplace_back(OpChain{device});
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
      if (chain.links.empty() || link->end_cycle <= chain.links.back().begin_cycle)
        chain.links.push_back(*link);
    }
    std::ranges::reverse(chain.links);
  }
  return chains;
}

}  // namespace opstamp::explain
