#include "host/render/trace/wait_tracks.hpp"

#include <fmt/core.h>

#include "host/base/track_names.hpp"
#include "host/query/explain/critical_path.hpp"
#include "host/query/explain/occupancy.hpp"

namespace opstamp {
namespace {

class WaitTracks {
 public:
  WaitTracks(const CommonClock& clock, uint64_t first_arrow, TraceWriter& writer)
      : clock_(clock), next_arrow_(first_arrow), writer_(writer) {}

  void add(const explain::Subject& subject) {
    const auto device = static_cast<uint16_t>(subject.ops.device.or_zero(subject.row));
    for (const WaitGraph::Run& run : subject.op.runs) {
      each_step(subject.graph, run, [&](const RiscStep& step) {
        if (step.is_blocked()) add_wait(subject, run.where, step);
      });
    }
    each_occupancy(subject, [&](const explain::Occupancy& change) {
      const auto [entry, is_new] = counters_.try_emplace({{device, change.core}, change.buffer});
      if (is_new) {
        entry->second = writer_.add_counter(trace_place_of({device, change.core}),
                                            fmt::format("device {}, {}: pages in buffer {}", device,
                                                        name_of(change.core, subject.run), change.buffer));
      }
      writer_.count(entry->second, clock_.ns_at(device, change.cycle), change.pages);
    });
    if (subject.op.has_ended()) add_path(subject);
  }

 private:
  TrackId track_of(const RiscAddress& where, std::string_view part, const RunInfo& run) {
    const auto [entry, is_new] = tracks_.try_emplace({where, part});
    if (is_new)
      entry->second =
          writer_.add_track(trace_place_of(where), fmt::format("{}, {}", describe(where, run), part));
    return entry->second;
  }

  LabelId label_of(const Site& site) {
    const auto [entry, is_new] = labels_.try_emplace(site);
    if (is_new) entry->second = writer_.add_label(site);
    return entry->second;
  }

  // An arrow points at the begin of a slice, so the wait's end is one of its own.
  void add_wait(const explain::Subject& subject, const RiscAddress& where, const RiscStep& wait) {
    const auto ns = [&](uint64_t cycle) { return clock_.ns_at(where.device, cycle); };
    const WaitGraph::Place& place = subject.graph.place(wait.place);
    const TrackId track = track_of(where, "waits", subject.run);
    const OpId op_id{static_cast<uint32_t>(subject.ops.op_id.or_zero(subject.row))};
    const std::string object = explain::describe(wait.object, subject);
    writer_.begin(
        {track, ns(wait.begin_cycle), label_of({"wait for " + object, place.file, place.line}), op_id});
    if (wait.outcome == RiscStep::Outcome::kWoken) {
      const Arrows arrow{next_arrow_++, 1};
      const TrackId source = track_of({where.device, wait.peer, wait.waker}, "signals", subject.run);
      writer_.begin({.track = source,
                     .ns = ns(wait.waker_cycle),
                     .label = label_of({object}),
                     .op_id = op_id,
                     .arrows_out = arrow});
      // Of JSON slices that begin at once, Perfetto reads the longer first, and an arrow needs its source
      // first.
      writer_.end(source, ns(wait.waker_cycle) + 1);
      const uint64_t woken_ns = ns(std::max(wait.ready_cycle, wait.begin_cycle));
      writer_.begin({.track = track,
                     .ns = woken_ns,
                     .label = label_of({"woken"}),
                     .op_id = op_id,
                     .arrow_in = ArrowHead{arrow}});
      writer_.end(track, woken_ns);
    }
    writer_.end(track, ns(wait.end_cycle));
  }

  // Ops that overlap need tracks of their own.
  TrackId path_track(uint16_t device, const WaitGraph::Op& op) {
    std::vector<std::pair<TrackId, uint64_t>>& tracks = paths_[device];
    auto free =
        std::ranges::find_if(tracks, [&](const auto& track) { return track.second <= op.begin_cycle(); });
    if (free == tracks.end()) {
      const std::string number = tracks.empty() ? "" : fmt::format(" {}", tracks.size() + 1);
      free = tracks.insert(
          free,
          {writer_.add_track({device, -1}, fmt::format("device {}, critical path{}", device, number)), 0});
    }
    free->second = op.end_cycle();
    return free->first;
  }

  void add_path(const explain::Subject& subject) {
    const uint16_t device = subject.op.runs.front().where.device;
    const TrackId track = path_track(device, subject.op);
    each_segment(subject, [&](const explain::Segment& segment) {
      writer_.begin(
          {track, clock_.ns_at(device, segment.begin_cycle), label_of({describe(segment, subject)})});
      writer_.end(track, clock_.ns_at(device, segment.end_cycle));
    });
  }

  const CommonClock& clock_;
  uint64_t next_arrow_;
  TraceWriter& writer_;
  std::map<std::pair<RiscAddress, std::string_view>, TrackId> tracks_;
  std::map<std::pair<RiscAddress, uint32_t>, CounterId> counters_;
  std::map<uint16_t, std::vector<std::pair<TrackId, uint64_t>>>
      paths_;  // each with the cycle that it is free from
  std::map<Site, LabelId> labels_;
};

}  // namespace

void write_wait_tracks(const Ops& ops, const CommonClock& clock, uint64_t first_arrow, TraceWriter& writer) {
  WaitTracks tracks(clock, first_arrow, writer);
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.waits_of(row) != nullptr) tracks.add({ops, row});
  }
}

}  // namespace opstamp
