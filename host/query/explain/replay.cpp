#include "host/query/explain/replay.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <unordered_map>

#include "host/base/network.hpp"

namespace opstamp::explain {
namespace {

// On our core, for an op that has no wait of the sort to measure.
constexpr uint64_t kUsualPassingCycles = 14;
constexpr uint64_t kUsualWakingCycles = 24;
constexpr size_t kMostDelays = 1 << 16;

}  // namespace

class Replay::Pass {
 public:
  // With `learnt`, transfers take as long as they did, and it gets what the network alone does not explain.
  Pass(const Replay& replay, std::span<const WhatIf> changes, Delays* learnt = nullptr)
      : replay_(replay), changes_(changes), learnt_(learnt) {
    for (const WhatIf& change : changes) {
      if (change.kind == WhatIf::Kind::kBuffer && change.index < op_.buffer_pages.size())
        added_pages_[change.index] = int64_t{change.pages} - op_.buffer_pages[change.index];
      if (change.kind == WhatIf::Kind::kSpread) spread_from(change.node);
      has_contention_ = has_contention_ && change.kind != WhatIf::Kind::kNoContention;
      reads_ahead_ = reads_ahead_ || change.kind == WhatIf::Kind::kReadAhead;
    }
    for (const WaitGraph::Run& run : op_.runs) tracks_.push_back({{replay.subject_.graph, run}});
  }

  std::optional<uint64_t> cycles() && {
    for (uint32_t track = 0; track < tracks_.size(); ++track) work(track, op_.runs[track].begin_cycle());
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      event.count != nullptr ? change(event) : take_step(event.track, event.cycle);
    }
    if (ended_ != tracks_.size()) return std::nullopt;
    return end_cycle_ - op_.begin_cycle();
  }

 private:
  struct Count {
    int64_t value = 0;
    std::vector<uint32_t> waiters;
  };
  struct Track {
    StepCursor cursor;
    std::array<Count, 2> finished;  // reads and writes
    std::array<int64_t, 2> issued{};
    uint64_t wait_cycle = 0;  // when it began to wait
    int64_t needed = 0;
    double carried_cycles = 0;  // less than one
  };
  // A track comes to its next step, or else a count changes.
  struct Event {
    uint64_t cycle = 0;
    uint32_t track = 0;
    Count* count = nullptr;
    int64_t value = 0;
    bool adds = false;
    uint64_t order = 0;

    bool operator>(const Event& other) const {
      return std::tuple(cycle, count == nullptr, track, order) >
             std::tuple(other.cycle, other.count == nullptr, other.track, other.order);
    }
  };

  void spread_from(CoreCoord node) {
    hot_node_ = node;
    for (uint32_t bank = 0; is_dram(node) && bank < dram_banks(chip_); ++bank)
      other_nodes_.push_back(dram_bank(bank));
    for (const WaitGraph::Run& run : op_.runs) {
      if (!is_dram(node) && std::ranges::count(other_nodes_, run.where.core) == 0)
        other_nodes_.push_back(run.where.core);
    }
  }

  void schedule(Event event) {
    event.order = ++scheduled_;
    events_.push(event);
  }

  double factor_of(uint32_t place) {
    const auto [entry, is_new] = factors_.try_emplace(place, 1);
    for (size_t i = 0; is_new && i < changes_.size(); ++i)
      entry->second *= changes_[i].scales(replay_.subject_.graph.place(place)) ? changes_[i].factor : 1;
    return entry->second;
  }

  // From `cycle` to its next step.
  void work(uint32_t number, uint64_t cycle) {
    Track& track = tracks_[number];
    const RiscStep* step = track.cursor.step();
    if (step == nullptr) return;
    uint64_t cycles = step->work_cycles() - (has_contention_ ? 0 : step->contended_cycles);
    double before = 0;
    double after = 0;
    for (size_t i = 0; !changes_.empty() && i < step->work.size(); ++i) {
      before += static_cast<double>(step->work[i].cycles);
      after += static_cast<double>(step->work[i].cycles) * factor_of(step->work[i].place);
    }
    if (after != before) {
      const double exact = static_cast<double>(cycles) * after / before + track.carried_cycles;
      cycles = static_cast<uint64_t>(std::min(exact, 1e18));
      track.carried_cycles = exact - std::floor(exact);
    }
    schedule({cycle + cycles, number});
  }

  void go_on(uint32_t number, uint64_t cycle) {
    tracks_[number].cursor.next();
    work(number, cycle);
  }

  Count& count_of(const RiscStep& step, uint32_t number) {
    if (step.object.is_barrier())
      return tracks_[number].finished[step.object.kind == SyncObject::kReads ? 0 : 1];
    return counts_[key_of(step, op_.runs[number])];
  }

  void take_step(uint32_t number, uint64_t cycle) {
    const RiscStep& step = *tracks_[number].cursor.step();
    if (step.kind == RiscStep::kWait) return begin_wait(step, number, cycle);
    if (step.is_transfer()) transfer(step, number, cycle);
    if (step.kind == RiscStep::kSignal && step.object.kind != SyncObject::kNone)
      change({cycle, number, &count_of(step, number), step.count, step.adds});
    if (step.kind == RiscStep::kEnd) {
      end_cycle_ = std::max(end_cycle_, cycle);
      ++ended_;
    }
    go_on(number, cycle);
  }

  void transfer(const RiscStep& step, uint32_t number, uint64_t cycle) {
    Track& track = tracks_[number];
    const bool is_read = step.kind == RiscStep::kRead;
    const bool is_moved = step.peer == hot_node_ && step.object.kind == SyncObject::kNone;
    const CoreCoord peer = is_moved ? other_nodes_[moved_++ % other_nodes_.size()] : step.peer;
    if (!network_) network_.emplace(chip_);
    const sim::Network::Passage passage =
        network_->carry(cycle, op_.runs[number].where.core, peer, is_read, step.bytes);
    const std::pair key(number, track.issued[0] + track.issued[1]);
    Delay delay;
    if (learnt_ != nullptr) {
      delay = {static_cast<int64_t>(cycle + step.lands_cycle - step.begin_cycle - passage.lands_cycle),
               static_cast<int64_t>(cycle + step.done_cycle - step.begin_cycle - passage.done_cycle)};
      if (delay.done_cycles != 0 && learnt_->size() < kMostDelays) learnt_->emplace(key, delay);
    } else if (const auto known = replay_.delays_.find(key); !is_moved && known != replay_.delays_.end()) {
      delay = known->second;
    }
    const auto after = [&](uint64_t modelled, int64_t added) {
      return cycle + std::max<int64_t>(0, static_cast<int64_t>(modelled - cycle) + added);
    };
    ++track.issued[is_read ? 0 : 1];
    schedule(
        {after(passage.done_cycle, delay.done_cycles), number, &track.finished[is_read ? 0 : 1], 1, true});
    if (step.object.kind != SyncObject::kNone && !step.object.is_barrier())
      schedule({after(passage.lands_cycle, delay.landing_cycles), number, &count_of(step, number), step.count,
                step.adds});
  }

  int64_t needed_by(const RiscStep& wait, const Track& track) const {
    if (wait.object.kind == SyncObject::kReads) return track.issued[0] - wait.count - (reads_ahead_ ? 1 : 0);
    if (wait.object.kind == SyncObject::kWrites) return track.issued[1] - wait.count;
    const auto added =
        wait.object.kind == SyncObject::kPopped ? added_pages_.find(wait.object.index) : added_pages_.end();
    return wait.count - (added != added_pages_.end() ? added->second : 0);
  }

  void begin_wait(const RiscStep& wait, uint32_t number, uint64_t cycle) {
    Track& track = tracks_[number];
    const uint64_t cycles = wait.end_cycle - wait.begin_cycle;
    if (wait.object.kind == SyncObject::kNone || wait.outcome == RiscStep::Outcome::kUnknown)
      return go_on(number, cycle + cycles);
    Count& count = count_of(wait, number);
    track.needed = needed_by(wait, track);
    track.wait_cycle = cycle;
    if (count.value < track.needed) return count.waiters.push_back(number);
    const uint64_t passing = replay_.survey_.passing.at(wait.object.kind).value_or(kUsualPassingCycles);
    go_on(number,
          cycle + (wait.is_blocked() && wait.ready_cycle > wait.begin_cycle ? std::min(passing, cycles)
                                                                            : cycles));
  }

  // A wait that passed at once may still do so, if the signal comes before its test.
  uint64_t end_of(const RiscStep& wait, uint64_t begin_cycle, uint64_t ready_cycle) const {
    if (wait.is_blocked()) return ready_cycle + wait.end_cycle - std::max(wait.ready_cycle, wait.begin_cycle);
    const uint64_t passed_cycle = begin_cycle + wait.end_cycle - wait.begin_cycle;
    if (ready_cycle <= passed_cycle) return passed_cycle;
    return ready_cycle + replay_.survey_.waking.at(wait.object.kind).value_or(kUsualWakingCycles);
  }

  void change(const Event& event) {
    Count& count = *event.count;
    count.value = event.adds ? count.value + event.value : event.value;
    std::erase_if(count.waiters, [&](uint32_t number) {
      Track& track = tracks_[number];
      if (count.value < track.needed) return false;
      go_on(number, end_of(*track.cursor.step(), track.wait_cycle, event.cycle));
      return true;
    });
  }

  const Replay& replay_;
  const WaitGraph::Op& op_ = replay_.subject_.op;
  const Chip& chip_ = replay_.subject_.run.chip;
  std::span<const WhatIf> changes_;
  Delays* learnt_;
  std::map<uint32_t, int64_t> added_pages_;
  std::unordered_map<uint32_t, double> factors_;  // by place
  bool has_contention_ = true;
  bool reads_ahead_ = false;
  std::optional<CoreCoord> hot_node_;
  std::vector<CoreCoord> other_nodes_;
  uint64_t moved_ = 0;

  std::vector<Track> tracks_;
  std::map<ObjectKey, Count> counts_;
  std::optional<sim::Network> network_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  uint64_t scheduled_ = 0;
  size_t ended_ = 0;
  uint64_t end_cycle_ = 0;
};

Replay::Replay(const Subject& subject, const Survey& survey) : subject_(subject), survey_(survey) {
  if (!survey.traffic.empty()) Pass(*this, {}, &delays_).cycles();
}

uint64_t Replay::foreign_cycles() const {
  std::vector<uint64_t> by_run(subject_.op.runs.size());
  for (const auto& [key, delay] : delays_) by_run[key.first] += std::max<int64_t>(delay.done_cycles, 0);
  return std::ranges::max(by_run);
}

std::optional<uint64_t> Replay::cycles_with(std::span<const WhatIf> changes) const {
  return Pass(*this, changes).cycles();
}

}  // namespace opstamp::explain
