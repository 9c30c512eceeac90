#include "host/render/trace/trace_export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/track_names.hpp"
#include "host/ingest/load.hpp"
#include "host/query/ops/common_clock.hpp"
#include "host/render/trace/export_input.hpp"
#include "host/render/trace/op_tracks.hpp"
#include "host/render/trace/wait_tracks.hpp"

namespace opstamp {
namespace {

// Writes a track of the trace for each of the store's.
class MarkerTracks {
 public:
  MarkerTracks(TraceWriter& writer, const CommonClock& clock, const Store& store)
      : writer_(writer),
        clock_(clock),
        store_(store),
        left_open_(writer_.add_label({"zones left open"})),
        lost_(writer_.add_label({"markers lost"})) {}

  void add_markers(const Origin& origin, MarkerCursor& cursor, uint64_t count) {
    Track& track = track_of(origin.where);
    cursor.advance(count, [&](const Marker& marker, MarkerCursor::Step step) {
      add(origin, track, marker, step, cursor);
    });
  }

  // A zone that never ended runs to the halt, or else to the run's last marker.
  void end_run(const RiscRun& run) {
    const Origin& origin = run.origin;
    Track& track = track_of(origin.where);
    if (run.halt_cycle) track.ns = std::max(track.ns, clock_.ns_at(origin.where.device, *run.halt_cycle));
    if (track.depth != 0) writer_.instant({track.id, track.ns, left_open_, origin.op_id, track.depth});
    if (run.lost_markers > 0) writer_.instant({track.id, track.ns, lost_, origin.op_id, run.lost_markers});
    close_to(track, 0);
    if (!run.clock_is_sound) return;
    uint64_t& cut_off_ns = cut_offs_[{origin.where.device, origin.serial}];
    cut_off_ns = std::max(cut_off_ns, track.ns);
  }

  // It shares its rank with the hart's own track.
  void add_turns(CoreCoord core, std::span<const Schedule::Turn> turns) {
    const TrackId track = writer_.add_track(trace_place_of({0, core}), name_of(core, run_) + ", running");
    for (const Schedule::Turn& turn : turns) {
      writer_.begin({track, clock_.ns_at(0, turn.begin_cycle), label_of(turn.name)});
      writer_.end(track, clock_.ns_at(0, turn.end_cycle));
    }
  }

  const CutOffs& cut_offs() const { return cut_offs_; }

 private:
  struct Track {
    TrackId id{};
    uint64_t ns = 0;  // of its last event, since viewers cannot show a time that runs backwards
    size_t depth = 0;
    std::map<std::string, CounterId> counters;
  };

  Track& track_of(const RiscAddress& where) {
    const auto [entry, is_new] = tracks_.try_emplace(where);
    if (is_new) entry->second.id = writer_.add_track(trace_place_of(where), describe(where, run_));
    return entry->second;
  }

  CounterId counter_of(const RiscAddress& where, Track& track, const std::string& name) {
    const auto [entry, is_new] = track.counters.try_emplace(name);
    if (is_new)
      entry->second =
          writer_.add_counter(trace_place_of(where), fmt::format("{}: {}", describe(where, run_), name));
    return entry->second;
  }

  LabelId label_of(SiteId site) {
    if (index_of(site) >= labels_.size()) labels_.resize(sites_.size());
    std::optional<LabelId>& label = labels_[index_of(site)];
    if (!label) {
      Site named = sites_[site];
      named.name = name_of(named, run_);
      if (named.name.empty()) named.name = "(unnamed)";  // as the NoC events of older logs are
      label = writer_.add_label(named);
    }
    return *label;
  }

  std::optional<uint64_t> running_ns(const RiscAddress& where, const ZoneRow* zone) const {
    if (zone == nullptr || !zone->is_exact()) return std::nullopt;
    const std::optional<uint64_t> cycles =
        store_.schedule.running_cycles(where, zone->begin_cycle, zone->end_cycle);
    return cycles ? std::optional(to_ns(static_cast<int64_t>(*cycles), run_.chip)) : std::nullopt;
  }

  void close_to(Track& track, size_t depth) {
    for (; track.depth > depth; --track.depth) writer_.end(track.id, track.ns);
  }

  void add(const Origin& origin, Track& track, const Marker& marker, MarkerCursor::Step step,
           const MarkerCursor& cursor) {
    track.ns = std::max(track.ns, clock_.ns_at(origin.where.device, marker.cycle));
    close_to(track, step.depth);
    if (marker.type == MarkerType::kZoneEnd) return;
    TraceEvent event{track.id, track.ns, label_of(marker.site), origin.op_id};
    if (marker.trust != Trust::kExact) {
      event.finding = name_of(marker.trust == Trust::kAmbiguous ? FindingKind::kAmbiguousTime
                                                                : FindingKind::kClockAnomaly);
    }
    if (step.opens) {
      ++track.depth;
      if (!store_.schedule.is_empty()) event.running_ns = running_ns(origin.where, cursor.begun(marker));
      return writer_.begin(event);
    }
    if (marker.type == MarkerType::kZoneTotal) event.value = marker.value;
    if (marker.type != MarkerType::kData) return writer_.instant(event);
    const Site& site = sites_[marker.site];
    const std::vector<PointField> fields = fields_of(site, marker.value);
    event.value = shown_value(site, marker.value);
    event.fields = fields;
    writer_.instant(event);
    if (!site.name.empty() && site.payload != Payload::kNocEvent)
      writer_.count(counter_of(origin.where, track, site.name), track.ns, *event.value);
  }

  TraceWriter& writer_;
  const CommonClock& clock_;
  const Store& store_;
  const RunInfo& run_ = store_.profile.run;
  const SiteTable& sites_ = store_.profile.sites;
  LabelId left_open_;
  LabelId lost_;
  std::vector<std::optional<LabelId>> labels_;  // for each site
  std::map<RiscAddress, Track> tracks_;
  CutOffs cut_offs_;
};

}  // namespace

Profile export_trace(const std::filesystem::path& input, TraceFormat format,
                     const std::filesystem::path& output, const InputOptions& options) {
  file_to_export(input, options, {output});
  const std::unique_ptr<TraceWriter> writer =
      format == TraceFormat::kChrome ? make_chrome_writer(output) : make_perfetto_writer(output);
  FirstCycles first;
  const Loaded store = load(input, {.folds = {&first}, .keeps_runs = true}, options);
  const CommonClock clock(store.profile.run.chip, store.sync_points, first, store.ops);
  MarkerTracks tracks(*writer, clock, store);
  store.runs().replay([&](const RiscRun& run, MarkerCursor& cursor,
                          uint64_t count) { tracks.add_markers(run.origin, cursor, count); },
                      [&](const RiscRun& run) { tracks.end_run(run); });
  store.schedule.each_hart([&](CoreCoord core, const auto& turns) { tracks.add_turns(core, turns); });
  write_op_tracks(store.ops, clock, tracks.cut_offs(), *writer);
  constexpr uint64_t kFirstWakeArrow = uint64_t{1} << 30;  // far past those of the ops
  write_wait_tracks(store.ops, clock, kFirstWakeArrow, *writer);
  writer->commit();
  return std::move(store.profile);
}

}  // namespace opstamp
