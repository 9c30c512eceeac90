#include "host/render/trace/op_tracks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/query/ops/common_clock.hpp"

namespace opstamp {
namespace {

// The host sends a launch to every device in one go, and likewise all the launches of a replay.
bool is_same_enqueue(const Ops& ops, size_t first, size_t row) {
  if (ops.kind(first) != OpKind::kDevice || ops.kind(row) != OpKind::kDevice) return false;
  return ops.order[row] == ops.order[first] || (ops.replay[first] && ops.replay[row] == ops.replay[first] &&
                                                ops.trace_id[row] == ops.trace_id[first]);
}

class OpTracks {
 public:
  OpTracks(const Ops& ops, const CommonClock& clock, const CutOffs& cut_offs, TraceWriter& writer)
      : ops_(ops), clock_(clock), cut_offs_(cut_offs), writer_(writer) {}

  void add_signpost(size_t row) {
    signposts_.emplace_back(ops_.name[row]);
    if (const std::optional<Extent> time = host_extent(row, row + 1)) place_signposts(time->begin_ns);
  }

  void add_host_op(size_t row) {
    const std::optional<Extent> time = host_extent(row, row + 1);
    if (!time) return;
    draw(host_lane(), *time,
         {.label = label(ops_.name[row]),
          .op_id = op_id(row),
          .real_ns = length_of({ops_.host_start_ns[row], ops_.host_end_ns[row]})});
  }

  void add_enqueue(size_t first, size_t end) {
    std::optional<Extent> time = host_extent(first, end);
    if (time) time->begin_ns = std::max(time->begin_ns, host_lane().ns);
    // Only an unsound clock puts an op before its enqueue, and viewers refuse an arrow that points back.
    const auto has_arrow = [&](size_t row) {
      const std::optional<Extent> span = span_of(row);
      return time && span && span->begin_ns >= time->begin_ns;
    };
    uint64_t arrow_count = 0;
    for (size_t row = first; row < end; ++row) arrow_count += has_arrow(row) ? 1 : 0;
    const Arrows arrows{next_arrow_, arrow_count};
    if (time && ops_.replay[first]) {
      draw(host_lane(), *time,
           {.label = label(fmt::format("replay trace {}", ops_.trace_id.or_zero(first))),
            .arrows_out = arrows});
    } else if (time) {
      draw(host_lane(), *time,
           {.label = label("enqueue " + ops_.name[first]), .op_id = op_id(first), .arrows_out = arrows});
    }
    for (size_t row = first; row < end; ++row) {
      const std::optional<Extent> span = span_of(row);
      if (!span) continue;
      place_signposts(span->begin_ns);
      TraceEvent event{.label = label(ops_.name[row]), .op_id = op_id(row), .finding = ops_.findings[row]};
      if (has_arrow(row)) event.arrow_in = ArrowHead{arrows, next_arrow_++ - arrows.first};
      draw(free_lane(ops_.device.or_zero(row), span->begin_ns), *span, event);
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

  std::optional<Extent> host_extent(size_t first, size_t end) const {
    std::optional<SharedTime> all;
    for (size_t row = first; row < end; ++row) {
      const std::optional<SharedTime> time = ops_.shared_time[row];
      if (!time) continue;
      const SharedTime so_far = all.value_or(*time);
      all = SharedTime{std::min(so_far.begin_ns, time->begin_ns), std::max(so_far.end_ns, time->end_ns)};
    }
    if (!all) return std::nullopt;
    const std::optional<uint64_t> begin_ns = clock_.ns_at_host(all->begin_ns);
    if (!begin_ns) return std::nullopt;
    return Extent{*begin_ns, clock_.ns_at_host(all->end_ns).value_or(0)};
  }

  std::optional<Extent> span_of(size_t row) const {
    const Interval firmware = ops_.firmware(row);
    const uint16_t device = ops_.device.or_zero(row);
    if (!firmware.begin_cycle) return std::nullopt;
    const uint64_t begin_ns = clock_.ns_at(device, *firmware.begin_cycle);
    if (firmware.end_cycle) {
      if (!length_of(firmware)) return std::nullopt;
      return Extent{begin_ns, clock_.ns_at(device, *firmware.end_cycle)};
    }
    const auto cut_off = cut_offs_.find({device, ops_.serial.or_zero(row)});
    if (cut_off == cut_offs_.end()) return std::nullopt;
    return Extent{begin_ns, cut_off->second};
  }

  OpId op_id(size_t row) const { return static_cast<OpId>(ops_.op_id.or_zero(row)); }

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

  const Ops& ops_;
  const CommonClock& clock_;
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

void write_op_tracks(const Ops& ops, const CommonClock& clock, const CutOffs& cut_offs, TraceWriter& writer) {
  OpTracks tracks(ops, clock, cut_offs, writer);
  for (size_t first = 0, end = 0; first < ops.size(); first = end) {
    end = first + 1;
    while (end < ops.size() && is_same_enqueue(ops, first, end)) ++end;
    switch (ops.kind(first)) {
      case OpKind::kSignpost: tracks.add_signpost(first); break;
      case OpKind::kHost: tracks.add_host_op(first); break;
      case OpKind::kDevice: tracks.add_enqueue(first, end); break;
    }
  }
  tracks.finish();
}

}  // namespace opstamp
