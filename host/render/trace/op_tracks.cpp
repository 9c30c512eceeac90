#include "host/render/trace/op_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace opstamp {
namespace {

// The host sends a launch to every device in one go, and likewise all the launches of a replay.
bool is_same_enqueue(const OpRow& first, const OpRow& row) {
  if (first.type != OpRow::Type::kDevice || row.type != OpRow::Type::kDevice) return false;
  return row.order == first.order ||
         (first.replay != 0 && row.replay == first.replay && row.trace_id == first.trace_id);
}

class OpTracks {
 public:
  OpTracks(const TraceClock& clock, const CutOffs& cut_offs, TraceWriter& writer)
      : clock_(clock), cut_offs_(cut_offs), writer_(writer) {}

  void add_signpost(const OpRow& row) {
    signposts_.emplace_back(row.name);
    if (const std::optional<Extent> time = host_extent({&row, 1})) place_signposts(time->begin_ns);
  }

  void add_host_op(const OpRow& row) {
    const std::optional<Extent> time = host_extent({&row, 1});
    if (!time) return;
    draw(host_lane(), *time,
         {.label = label(row.name),
          .op_id = row.op_id,
          .real_ns = length_of({row.host_start_ns, row.host_end_ns})});
  }

  void add_enqueue(std::span<const OpRow> rows) {
    std::optional<Extent> time = host_extent(rows);
    if (time) time->begin_ns = std::max(time->begin_ns, host_lane().ns);
    // Only an unsound clock puts an op before its enqueue, and viewers refuse an arrow that points back.
    const auto has_arrow = [&](const OpRow& row) {
      const std::optional<Extent> span = span_of(row);
      return time && span && span->begin_ns >= time->begin_ns;
    };
    const Arrows arrows{next_arrow_, static_cast<uint64_t>(std::ranges::count_if(rows, has_arrow))};
    const OpRow& first = rows.front();
    if (time && first.replay != 0) {
      draw(host_lane(), *time,
           {.label = label(fmt::format("replay trace {}", first.trace_id)), .arrows_out = arrows});
    } else if (time) {
      draw(host_lane(), *time,
           {.label = label("enqueue " + first.name), .op_id = first.op_id, .arrows_out = arrows});
    }
    for (const OpRow& row : rows) {
      const std::optional<Extent> span = span_of(row);
      if (!span) continue;
      place_signposts(span->begin_ns);
      TraceEvent event{.label = label(row.name), .op_id = row.op_id, .finding = row.findings};
      if (has_arrow(row)) event.arrow_in = ArrowHead{arrows, next_arrow_++ - arrows.first};
      draw(free_lane(row.device, span->begin_ns), *span, event);
      last_ns_ = std::max(last_ns_, span->end_ns);
    }
  }

  void finish() { place_signposts(last_ns_); }

 private:
  // Below that of any RISC's track.
  static constexpr int32_t kFirstLaneRank = -(1 << 30);

  struct Extent {
    uint64_t begin_ns = 0;
    uint64_t end_ns = 0;
  };

  struct Lane {
    TrackId track{};
    uint64_t ns = 0;  // from which it is free
  };

  std::optional<Extent> host_extent(std::span<const OpRow> rows) const {
    std::optional<SharedTime> all;
    for (const OpRow& row : rows) {
      if (!row.shared_time) continue;
      const SharedTime so_far = all.value_or(*row.shared_time);
      all = SharedTime{std::min(so_far.begin_ns, row.shared_time->begin_ns),
                       std::max(so_far.end_ns, row.shared_time->end_ns)};
    }
    if (!all) return std::nullopt;
    const std::optional<uint64_t> begin_ns = clock_.ns_at_host(all->begin_ns);
    if (!begin_ns) return std::nullopt;
    return Extent{*begin_ns, clock_.ns_at_host(all->end_ns).value_or(0)};
  }

  std::optional<Extent> span_of(const OpRow& row) const {
    if (!row.firmware.begin_cycle) return std::nullopt;
    const uint64_t begin_ns = clock_.ns_at(row.device, *row.firmware.begin_cycle);
    if (row.firmware.end_cycle) {
      if (!length_of(row.firmware)) return std::nullopt;
      return Extent{begin_ns, clock_.ns_at(row.device, *row.firmware.end_cycle)};
    }
    const auto cut_off = cut_offs_.find({row.device, row.serial});
    if (cut_off == cut_offs_.end()) return std::nullopt;
    return Extent{begin_ns, cut_off->second};
  }

  LabelId label(const std::string& name) {
    const auto [entry, is_new] = labels_.try_emplace(name);
    if (is_new) entry->second = writer_.add_label({name});
    return entry->second;
  }

  Lane& host_lane() {
    if (!host_lane_) host_lane_ = Lane{writer_.add_track({}, "host")};
    return *host_lane_;
  }

  // Ops that overlap get lanes of their own.
  Lane& free_lane(uint16_t device, uint64_t ns) {
    std::vector<Lane>& lanes = lanes_[device];
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& other) { return other.ns <= ns; });
    if (lane != lanes.end()) return *lane;
    const TrackId track = writer_.add_track({device, kFirstLaneRank + static_cast<int32_t>(lanes.size())},
                                            fmt::format("device {}, ops {}", device, lanes.size() + 1));
    return lanes.emplace_back(Lane{track});
  }

  void draw(Lane& lane, const Extent& extent, TraceEvent event) {
    event.track = lane.track;
    event.ns = std::max(lane.ns, extent.begin_ns);
    writer_.begin(event);
    writer_.end(lane.track, lane.ns = std::max(event.ns, extent.end_ns));
  }

  // A signpost whose time was not recorded waits here for the next op's start.
  void place_signposts(uint64_t ns) {
    if (signposts_.empty()) return;
    if (!signpost_lane_) signpost_lane_ = Lane{writer_.add_track({.rank = -1}, "signposts")};
    Lane& lane = *signpost_lane_;
    lane.ns = std::max(lane.ns, ns);
    for (const std::string& name : signposts_) writer_.instant({lane.track, lane.ns, label(name)});
    signposts_.clear();
  }

  const TraceClock& clock_;
  const CutOffs& cut_offs_;
  TraceWriter& writer_;
  std::map<std::string, LabelId> labels_;
  std::optional<Lane> host_lane_;
  std::optional<Lane> signpost_lane_;
  std::map<uint16_t, std::vector<Lane>> lanes_;
  std::vector<std::string> signposts_;
  uint64_t next_arrow_ = 1;
  uint64_t last_ns_ = 0;
};

}  // namespace

void write_op_tracks(std::span<const OpRow> rows, const TraceClock& clock, const CutOffs& cut_offs,
                     TraceWriter& writer) {
  OpTracks tracks(clock, cut_offs, writer);
  while (!rows.empty()) {
    const OpRow& first = rows.front();
    size_t count = 1;
    while (count < rows.size() && is_same_enqueue(first, rows[count])) ++count;
    switch (first.type) {
      case OpRow::Type::kSignpost: tracks.add_signpost(first); break;
      case OpRow::Type::kHost: tracks.add_host_op(first); break;
      case OpRow::Type::kDevice: tracks.add_enqueue(rows.first(count)); break;
    }
    rows = rows.subspan(count);
  }
  tracks.finish();
}

}  // namespace opstamp
