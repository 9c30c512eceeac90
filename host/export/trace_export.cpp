#include "host/export/trace_export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/export/trace_writer.hpp"
#include "host/model/error.hpp"

namespace opstamp {
namespace {

// Counts ns from the first marker. Devices are aligned by their clocks' offsets where those are known, and
// otherwise each starts at 0.
class TraceClock final : public ProfileSink {
 public:
  void markers(const Origin& origin, std::span<const Marker> markers) override {
    for (const Marker& marker : markers) {
      if (marker.trust != Trust::kExact) continue;
      uint64_t& first = first_cycles_.try_emplace(origin.where.device, marker.cycle).first->second;
      first = std::min(first, marker.cycle);
    }
  }

  void align(const Profile& profile) {
    clock_mhz_ = profile.run.chip.clock_mhz;
    std::map<uint16_t, double> host_ns;
    double earliest_ns = HUGE_VAL;
    for (const DeviceClock& clock : profile.clocks) {
      if (!first_cycles_.contains(clock.device)) continue;
      const double ns =
          static_cast<double>(first_cycles_[clock.device]) * 1000 / clock_mhz_ - clock.offset_ns;
      earliest_ns = std::min(earliest_ns, host_ns[clock.device] = ns);
    }
    for (const auto& [device, ns] : host_ns)
      first_ns_[device] = std::llrint(std::min(ns - earliest_ns, 1e18));
  }

  uint64_t ns_at(uint16_t device, uint64_t cycle) {
    const uint64_t cycles = cycle - std::min(cycle, first_cycles_[device]);
    return first_ns_[device] + to_ns(static_cast<int64_t>(std::min<uint64_t>(cycles, INT64_MAX)), clock_mhz_);
  }

 private:
  uint32_t clock_mhz_ = 1;
  std::map<uint16_t, uint64_t> first_cycles_;
  std::map<uint16_t, uint64_t> first_ns_;
};

class TraceSink final : public ProfileSink {
 public:
  TraceSink(std::unique_ptr<TraceWriter> writer, TraceClock& clock)
      : writer_(std::move(writer)), clock_(clock) {}

  void begin(const RunInfo& /*run*/, const SiteTable& sites) override { sites_ = &sites; }

  void markers(const Origin& origin, std::span<const Marker> markers) override {
    Track& track = track_of(origin.where);
    for (const Marker& marker : markers) add(origin, track, marker);
  }

  // A zone that never ended runs to the halt, or else to the run's last marker.
  void run_ended(const RiscRun& run) override {
    Track& track = track_of(run.origin.where);
    if (run.halt_cycle) track.ns = std::max(track.ns, clock_.ns_at(run.origin.where.device, *run.halt_cycle));
    if (!track.open.empty())
      writer_->instant({track.id, track.ns, "zones left open", run.origin.op_id, nullptr, track.open.size()});
    if (run.lost_markers > 0)
      writer_->instant({track.id, track.ns, "markers lost", run.origin.op_id, nullptr, run.lost_markers});
    close_to(track, 0);
  }

  // Ops that overlap get lanes of their own. A signpost stands where the next op starts.
  void add_ops(const std::vector<OpRow>& rows) {
    std::map<uint16_t, std::vector<Track>> lanes;
    std::vector<std::string_view> signposts;
    Track signpost_track = new_track(0, "signposts");
    const auto add_signposts = [&](uint64_t ns) {
      signpost_track.ns = std::max(signpost_track.ns, ns);
      for (const std::string_view name : signposts)
        writer_->instant({signpost_track.id, signpost_track.ns, name});
      signposts.clear();
    };
    uint64_t last_ns = 0;
    for (const OpRow& row : rows) {
      if (row.type == OpRow::Type::kSignpost) signposts.emplace_back(row.name);
      if (!length_of(row.firmware)) continue;
      const uint64_t begin_ns = clock_.ns_at(row.device, *row.firmware.begin_cycle);
      add_signposts(begin_ns);
      std::vector<Track>& own = lanes[row.device];
      auto lane = std::ranges::find_if(own, [&](const Track& other) { return other.ns <= begin_ns; });
      if (lane == own.end())
        lane = own.insert(
            lane, new_track(row.device, fmt::format("device {}, ops {}", row.device, own.size() + 1)));
      writer_->begin({lane->id, begin_ns, row.name, row.op_id, nullptr, std::nullopt, row.findings});
      writer_->end(lane->id, lane->ns = clock_.ns_at(row.device, *row.firmware.end_cycle));
      last_ns = std::max(last_ns, lane->ns);
    }
    add_signposts(last_ns);
  }

  void commit() { writer_->commit(); }

 private:
  struct Track {
    uint32_t id = 0;
    uint64_t ns = 0;  // of its last event, since viewers cannot show a time that runs backwards
    std::vector<SiteId> open;
  };

  Track new_track(uint16_t device, const std::string& name) {
    writer_->add_track(device, name);
    return {track_count_++};
  }

  Track& track_of(const RiscAddress& where) {
    const auto [entry, is_new] = tracks_.try_emplace(where);
    if (is_new) entry->second = new_track(where.device, describe(where));
    return entry->second;
  }

  void close_to(Track& track, size_t depth) {
    for (; track.open.size() > depth; track.open.pop_back()) writer_->end(track.id, track.ns);
  }

  void add(const Origin& origin, Track& track, const Marker& marker) {
    const Site& site = (*sites_)[marker.site];
    track.ns = std::max(track.ns, clock_.ns_at(origin.where.device, marker.cycle));
    TraceEvent event{track.id, track.ns, site.name, origin.op_id, &site};
    if (marker.trust != Trust::kExact) {
      event.finding = name_of(marker.trust == Trust::kAmbiguous ? FindingKind::kAmbiguousTime
                                                                : FindingKind::kClockAnomaly);
    }
    if (marker.type == MarkerType::kZoneStart) {
      track.open.push_back(marker.site);
      writer_->begin(event);
    } else if (marker.type == MarkerType::kZoneEnd) {
      const auto begin = std::find_if(track.open.rbegin(), track.open.rend(),
                                      [&](SiteId open) { return (*sites_)[open].name == site.name; });
      if (begin != track.open.rend()) close_to(track, track.open.rend() - begin - 1);
    } else {
      if (marker.type != MarkerType::kEvent) event.value = marker.value;
      writer_->instant(event);
      if (marker.type != MarkerType::kData || site.name.empty()) return;
      writer_->count(origin.where.device, fmt::format("{}: {}", describe(origin.where), site.name), track.ns,
                     marker.value);
    }
  }

  std::unique_ptr<TraceWriter> writer_;
  TraceClock& clock_;
  const SiteTable* sites_ = nullptr;
  std::map<RiscAddress, Track> tracks_;
  uint32_t track_count_ = 0;
};

}  // namespace

Profile export_trace(const std::filesystem::path& input, TraceFormat format,
                     const std::filesystem::path& output, const InputOptions& options) {
  const auto [file, kind] = identify_input(input);
  if (kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no markers; export a capture or a device log");
  std::error_code ignored;
  if (std::filesystem::equivalent(file, output, ignored) ||
      std::filesystem::equivalent(options.expect, output, ignored)) {
    throw Error(output.string() + ": the export would replace its own input");
  }
  TraceClock clock;
  clock.align(load_input(file, std::vector<ProfileSink*>{&clock}, options).profile);
  std::optional<TraceSink> sink;
  const auto make_sinks = [&]() -> std::vector<ProfileSink*> {
    sink.reset();
    return {&sink.emplace(
        format == TraceFormat::kChrome ? make_chrome_writer(output) : make_perfetto_writer(output), clock)};
  };
  Input loaded = load_input(file, make_sinks, options);
  sink->add_ops(loaded.rows);
  sink->commit();
  return std::move(loaded.profile);
}

}  // namespace opstamp
