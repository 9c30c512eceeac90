#include "host/render/trace/trace_export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/render/trace/export_input.hpp"
#include "host/render/trace/op_tracks.hpp"

namespace opstamp {
namespace {

// Writes a track for each RISC as its markers pass.
class TraceSink final : public ProfileSink {
 public:
  TraceSink(std::unique_ptr<TraceWriter> writer, const TraceClock& clock)
      : writer_(std::move(writer)),
        clock_(clock),
        left_open_(writer_->add_label({"zones left open"})),
        lost_(writer_->add_label({"markers lost"})) {}

  void begin(const RunInfo& /*run*/, const SiteTable& sites) override { sites_ = &sites; }

  void markers(const Origin& origin, std::span<const Marker> markers) override {
    Track& track = track_of(origin.where);
    for (const Marker& marker : markers) add(origin, track, marker);
  }

  // A zone that never ended runs to the halt, or else to the run's last marker.
  void run_ended(const RiscRun& run) override {
    const Origin& origin = run.origin;
    Track& track = track_of(origin.where);
    if (run.halt_cycle) track.ns = std::max(track.ns, clock_.ns_at(origin.where.device, *run.halt_cycle));
    if (!track.open.empty())
      writer_->instant({track.id, track.ns, left_open_, origin.op_id, track.open.size()});
    if (run.lost_markers > 0) writer_->instant({track.id, track.ns, lost_, origin.op_id, run.lost_markers});
    close_to(track, 0);
    if (!run.clock_is_sound) return;
    uint64_t& cut_off_ns = cut_offs_[{origin.where.device, origin.serial}];
    cut_off_ns = std::max(cut_off_ns, track.ns);
  }

  void finish(const Ops& ops) {
    write_op_tracks(ops, clock_, cut_offs_, *writer_);
    writer_->commit();
  }

 private:
  struct Track {
    TrackId id{};
    uint64_t ns = 0;  // of its last event, since viewers cannot show a time that runs backwards
    std::vector<SiteId> open;
    std::map<std::string, CounterId> counters;
  };

  static TrackPlace place_of(const RiscAddress& where) {
    const size_t core = size_t{where.core.x} % 1024 * 1024 + size_t{where.core.y} % 1024;
    return {where.device, static_cast<int32_t>(core * kRiscKinds + index_of(where.risc))};
  }

  Track& track_of(const RiscAddress& where) {
    const auto [entry, is_new] = tracks_.try_emplace(where);
    if (is_new) entry->second.id = writer_->add_track(place_of(where), describe(where));
    return entry->second;
  }

  CounterId counter_of(const RiscAddress& where, Track& track, const std::string& name) {
    const auto [entry, is_new] = track.counters.try_emplace(name);
    if (is_new)
      entry->second = writer_->add_counter(place_of(where), fmt::format("{}: {}", describe(where), name));
    return entry->second;
  }

  LabelId label_of(SiteId site) {
    if (index_of(site) >= labels_.size()) labels_.resize(sites_->size());
    std::optional<LabelId>& label = labels_[index_of(site)];
    if (!label) {
      Site named = (*sites_)[site];
      if (named.name.empty()) named.name = "(unnamed)";  // as tt-metal's NoC events are
      label = writer_->add_label(named);
    }
    return *label;
  }

  void close_to(Track& track, size_t depth) {
    for (; track.open.size() > depth; track.open.pop_back()) writer_->end(track.id, track.ns);
  }

  // In a device log, a zone's two halves may have different sites.
  void close(Track& track, SiteId site) {
    const auto begin = std::find_if(track.open.rbegin(), track.open.rend(), [&](SiteId open) {
      return open == site || (*sites_)[open].name == (*sites_)[site].name;
    });
    if (begin != track.open.rend()) close_to(track, track.open.rend() - begin - 1);
  }

  void add(const Origin& origin, Track& track, const Marker& marker) {
    track.ns = std::max(track.ns, clock_.ns_at(origin.where.device, marker.cycle));
    if (marker.type == MarkerType::kZoneEnd) return close(track, marker.site);
    TraceEvent event{track.id, track.ns, label_of(marker.site), origin.op_id};
    if (marker.trust != Trust::kExact) {
      event.finding = name_of(marker.trust == Trust::kAmbiguous ? FindingKind::kAmbiguousTime
                                                                : FindingKind::kClockAnomaly);
    }
    if (marker.type == MarkerType::kZoneStart) {
      track.open.push_back(marker.site);
      return writer_->begin(event);
    }
    if (marker.type != MarkerType::kEvent) event.value = marker.value;
    writer_->instant(event);
    const std::string& name = (*sites_)[marker.site].name;
    if (marker.type == MarkerType::kData && !name.empty())
      writer_->count(counter_of(origin.where, track, name), track.ns, marker.value);
  }

  std::unique_ptr<TraceWriter> writer_;
  const TraceClock& clock_;
  LabelId left_open_;
  LabelId lost_;
  const SiteTable* sites_ = nullptr;
  std::vector<std::optional<LabelId>> labels_;  // for each site
  std::map<RiscAddress, Track> tracks_;
  CutOffs cut_offs_;
};

}  // namespace

Profile export_trace(const std::filesystem::path& input, TraceFormat format,
                     const std::filesystem::path& output, const InputOptions& options) {
  const std::filesystem::path file = file_to_export(input, options, {output});
  TraceClock clock;
  clock.align_to(load_profile(file, std::vector<ProfileSink*>{&clock}, options).ops);
  std::optional<TraceSink> sink;
  const auto make_sinks = [&]() -> std::vector<ProfileSink*> {
    sink.reset();
    return {&sink.emplace(
        format == TraceFormat::kChrome ? make_chrome_writer(output) : make_perfetto_writer(output), clock)};
  };
  Loaded loaded = load_profile(file, make_sinks, options);
  sink->finish(loaded.ops);
  return std::move(loaded.profile);
}

}  // namespace opstamp
