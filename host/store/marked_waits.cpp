#include "host/store/marked_waits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <queue>
#include <utility>

#include "host/store/zone_walk.hpp"

namespace opstamp {
namespace {

// A wait this short, with no signal inside it, found what it needed. Where markers are slow, it may be
// longer.
constexpr uint64_t kLongestPassingCycles = 200;
constexpr size_t kDeepestPlace = 64;

// tt-metal's address on the NoC: 36 bits in the core, then 6 for its x and 6 for its y. A multicast has more,
// and the top four are tags.
std::optional<CoreCoord> core_addressed_by(uint64_t address) {
  if ((address << 4 >> 52) != 0) return std::nullopt;
  return CoreCoord{static_cast<uint16_t>(address >> 36 & 63), static_cast<uint16_t>(address >> 42 & 63)};
}

}  // namespace

// One run's markers, as steps that do not know their wakers yet.
class MarkedWaits::Track {
 public:
  Track(MarkedWaits& owner, const RiscRun& run, uint32_t serial, const Profile& profile, WaitGraph& graph)
      : owner_(owner),
        run_(run),
        profile_(profile),
        graph_(graph),
        cursor_(run),
        batch_{run.origin.where, serial} {
    cycle_ = run.kernel.begin_cycle;
  }

  const RiscAddress& where() const { return run_.origin.where; }
  // The next, which the caller may change; or null.
  RiscStep* step() {
    while (!step_ && !is_done_) {
      if (!cursor_.advance(1, [&](const Marker& marker, MarkerCursor::Step at) { take(marker, at); }))
        finish();
    }
    return step_ ? &*step_ : nullptr;
  }
  // Of a remote signal.
  std::optional<uint64_t> address() const { return address_; }

  void write_step() {
    if (packed_steps_++ == 0) batch_.first_cycle = step_->work_cycle;
    pack(*std::exchange(step_, std::nullopt), batch_.packed_steps);
    if (packed_steps_ < kStepsInABatch && step() != nullptr) return;
    graph_.add(batch_, profile_.run.chip);
    batch_ = {.where = batch_.where, .serial = batch_.serial, .number = batch_.number + 1};
    packed_steps_ = 0;
  }

 private:
  void work_until(uint64_t cycle) {
    if (!cycle_) cycle_ = cycle;
    if (!step_cycle_) step_cycle_ = cycle_;
    cycle = std::min(cycle, run_.kernel.end_cycle.value_or(UINT64_MAX));
    if (cycle <= *cycle_) return;
    if (!wait_) work_[place()] += cycle - *cycle_;
    cycle_ = cycle;
  }
  uint32_t place() const { return places_.empty() ? 0 : places_.back(); }

  RiscStep begin_step(RiscStep::Kind kind, uint32_t at) {
    RiscStep step{kind, step_cycle_.value_or(0), cycle_.value_or(0), cycle_.value_or(0)};
    for (const auto& [number, cycles] : std::exchange(work_, {})) step.work.push_back({number, cycles});
    step.place = at;
    step.peer = where().core;
    step_cycle_ = cycle_;
    return step;
  }

  void end_wait(RiscStep::Outcome outcome) {
    step_ = std::exchange(wait_, std::nullopt);
    step_->end_cycle = cycle_.value_or(0);
    step_->outcome = outcome;
    step_cycle_ = cycle_;
  }

  void take(const Marker& marker, MarkerCursor::Step at) {
    if (marker.type == MarkerType::kZoneTotal) return;
    work_until(marker.cycle);
    if (wait_ && at.depth <= wait_depth_) end_wait(RiscStep::Outcome::kPassed);
    places_.resize(std::min<size_t>(places_.size(), at.depth));
    const std::optional<SyncMarker>& sync = owner_.markers_[index_of(marker.site)];
    const bool is_named = at.opens && profile_.sites[marker.site].role != Role::kKernel &&
                          profile_.sites[marker.site].role != Role::kFirmware;
    if (at.opens)
      places_.push_back(is_named && at.depth < kDeepestPlace
                            ? owner_.place_in(place(), marker.site, profile_.sites, graph_)
                            : place());
    if (!sync) return;
    if (at.opens && sync->part == SyncMarker::Part::kWait && !wait_) {
      wait_ = begin_step(RiscStep::kWait, place());
      wait_depth_ = at.depth;
    } else if (marker.type != MarkerType::kData) {
      return;
    } else if (sync->part == SyncMarker::Part::kKey) {
      if (wait_ && wait_->object.kind == SyncObject::kNone)
        wait_->object = owner_.object_of(*sync, marker.value, graph_);
    } else if (!wait_ && !step_) {
      step_ = begin_step(RiscStep::kSignal, place());
      std::tie(step_->object, step_->count, step_->adds) =
          std::tuple(owner_.object_of(*sync, marker.value, graph_), 1, true);
      address_ = sync->part == SyncMarker::Part::kRemoteSignal ? std::optional(marker.value) : std::nullopt;
    }
  }

  // A guest has no kernel zone, and ends with its last marker.
  void finish() {
    if (step_) return;
    is_done_ = true;
    const bool has_ended = run_.kernel.end_cycle || (!run_.kernel.begin_cycle && !wait_ && !run_.halt_cycle);
    work_until(run_.kernel.end_cycle.value_or(run_.halt_cycle.value_or(cycle_.value_or(0))));
    if (wait_ && has_ended) {
      is_done_ = false;
      end_wait(RiscStep::Outcome::kUnknown);
    } else if (wait_) {
      end_wait(RiscStep::Outcome::kOpen);
    } else {
      step_ = begin_step(has_ended ? RiscStep::kEnd : RiscStep::kSignal, 0);
    }
  }

  MarkedWaits& owner_;
  const RiscRun& run_;
  const Profile& profile_;
  WaitGraph& graph_;
  MarkerCursor cursor_;
  std::optional<uint64_t> cycle_;
  std::optional<uint64_t> step_cycle_;  // when the last step ended
  std::vector<uint32_t> places_;        // of the open zones
  std::map<uint32_t, uint64_t> work_;
  std::optional<RiscStep> wait_;
  uint32_t wait_depth_ = 0;
  std::optional<RiscStep> step_;
  std::optional<uint64_t> address_;
  bool is_done_ = false;
  StepBatch batch_;
  size_t packed_steps_ = 0;
};

// Goes through all tracks' steps in the order that they ended, so each wait finds the signals before it.
class MarkedWaits::Launch {
 public:
  explicit Launch(const MarkerCosts& costs)
      : passing_cycles_(std::max<uint64_t>(kLongestPassingCycles,
                                           uint64_t{2} * (costs.zone_cycles + costs.data_cycles))) {}

  std::deque<Track> tracks;

  void write() {
    using Next = std::tuple<uint64_t, bool, size_t>;
    std::priority_queue<Next, std::vector<Next>, std::greater<>> waiting;
    const auto queue = [&](size_t track) {
      if (const RiscStep* step = tracks[track].step())
        waiting.emplace(step->end_cycle, step->kind == RiscStep::kWait, track);
    };
    for (size_t track = 0; track < tracks.size(); ++track) queue(track);
    while (!waiting.empty()) {
      const size_t number = std::get<2>(waiting.top());
      waiting.pop();
      RiscStep& step = *tracks[number].step();
      if (step.kind == RiscStep::kSignal && step.object.kind != SyncObject::kNone)
        signal(step, tracks[number]);
      if (step.kind == RiscStep::kWait && step.outcome == RiscStep::Outcome::kPassed)
        resolve(step, tracks[number]);
      tracks[number].write_step();
      queue(number);
    }
  }

 private:
  struct Signals {
    int64_t count = 0;
    RiscAddress last;
    uint64_t last_cycle = 0;
    uint64_t other_cycle = 0;  // of the last from another track
  };
  static constexpr CoreCoord kAnyCore{UINT16_MAX, UINT16_MAX};

  // A log's cores may not be numbered as the NoC's addresses are. Such a signal may be for any core.
  void signal(RiscStep& step, const Track& track) {
    if (const std::optional<uint64_t> address = track.address()) {
      const std::optional<CoreCoord> core = core_addressed_by(*address);
      const bool is_known =
          std::ranges::any_of(tracks, [&](const Track& other) { return other.where().core == core; });
      step.peer = is_known ? *core : kAnyCore;
    }
    Signals& signals = signals_[{step.object.kind == SyncObject::kKey ? kAnyCore : step.peer, step.object}];
    if (signals.count++ != 0 && signals.last != track.where()) signals.other_cycle = signals.last_cycle;
    std::tie(signals.last, signals.last_cycle) = std::pair(track.where(), step.begin_cycle);
  }

  void resolve(RiscStep& wait, const Track& track) {
    const auto is_inside = [&](const Signals& signals) {
      return signals.count != 0 && signals.last_cycle > wait.begin_cycle;
    };
    const Signals* signals =
        &signals_[{wait.object.kind == SyncObject::kKey ? kAnyCore : track.where().core, wait.object}];
    wait.count = signals->count;
    if (!is_inside(*signals) && wait.object.kind == SyncObject::kSemaphore) {
      const Signals& unaddressed = signals_[{kAnyCore, wait.object}];
      if (unaddressed.other_cycle <= wait.begin_cycle) signals = &unaddressed;
    }
    if (is_inside(*signals)) {
      std::tie(wait.outcome, wait.peer, wait.waker) =
          std::tuple(RiscStep::Outcome::kWoken, signals->last.core, signals->last.risc);
      wait.waker_cycle = wait.ready_cycle = signals->last_cycle;
    } else if (wait.end_cycle - wait.begin_cycle > passing_cycles_) {
      wait.outcome = RiscStep::Outcome::kUnknown;
    }
  }

  uint64_t passing_cycles_;
  std::map<std::pair<CoreCoord, SyncObject>, Signals> signals_;
};

uint32_t MarkedWaits::place_in(uint32_t outer, SiteId site, const SiteTable& sites, WaitGraph& graph) {
  const auto [entry, is_new] = places_.try_emplace({outer, site});
  if (!is_new) return entry->second;
  WaitGraph::Place place{.zones = graph.place(outer).zones,
                         .file = sites[site].file,
                         .line = sites[site].line,
                         .is_profiler = sites[site].role == Role::kStall};
  place.zones.push_back(sites[site].name);
  return entry->second = graph.add_place(std::move(place));
}

SyncObject MarkedWaits::object_of(const SyncMarker& marker, uint64_t key, WaitGraph& graph) {
  if (marker.kind != SyncObject::kKey) return {marker.kind, static_cast<uint32_t>(key)};
  const auto [entry, is_new] = keys_.try_emplace({marker.family, key}, graph.keys.size());
  if (is_new)
    graph.keys.push_back(fmt::format(fmt::runtime(key < 1 << 16 ? "{} {}" : "{} {:#x}"), marker.family, key));
  return {SyncObject::kKey, entry->second};
}

void MarkedWaits::add(const OpRecord& launch, const Profile& profile, Ops& ops) {
  const SiteTable& sites = profile.sites;
  if (!sites.has_keyed_waits() || are_only_interrupts(launch.runs)) return;
  if (!ops.waits) ops.waits = std::make_shared<WaitGraph>();
  if (ops.waits->find(launch.launch.serial, launch.device) != nullptr) return;
  while (markers_.size() < sites.size())
    markers_.push_back(sync_marker_named(sites[SiteId{static_cast<uint32_t>(markers_.size())}].name));
  Launch steps(profile.run.costs);
  bool has_loss = false;
  bool has_wait = false;
  for (const RiscRun& run : launch.runs) {
    if (!run.kernel.begin_cycle && !(is_guest(run) && run.kept_markers != 0)) continue;
    has_loss = has_loss || run.lost_markers != 0 || run.is_damaged || !run.clock_is_sound;
    walk_zones(
        run, sites, [&](const ZoneRow& zone) { has_wait = has_wait || markers_[index_of(zone.site)]; },
        [](const ZoneRow& /*zone*/) {});
    if (run.clock_is_sound) steps.tracks.emplace_back(*this, run, launch.launch.serial, profile, *ops.waits);
  }
  if (!has_wait) return;
  steps.write();
  WaitGraph::Op& op = ops.waits->op(launch.launch.serial, launch.device);
  op.is_from_markers = true;
  op.has_loss = op.has_loss || has_loss;
}

}  // namespace opstamp
