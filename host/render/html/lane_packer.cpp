#include "host/render/html/lane_packer.hpp"

#include <algorithm>
#include <utility>
#include "host/store/point_fields.hpp"

namespace opstamp::page {
namespace {

constexpr uint64_t kFirstGrainCycles = 64;
constexpr uint64_t kLastGrainCycles = uint64_t{1} << 62;

}  // namespace

inline void LanePacker::pack(SpanRow& row, const Span& span) {
  const size_t before = row.bytes();
  row.add(span, grain_cycles_);
  bytes_ += row.bytes() - before;
  if (bytes_ > max_bytes_ && grain_cycles_ < kLastGrainCycles) [[unlikely]]
    coarsen();
}

inline void LanePacker::close_to(Drawn& track, size_t depth, uint32_t flags) {
  for (; open_.size() > depth; open_.pop_back()) {
    if (open_.size() > kMaxDepth) {
      ++zones_too_deep_;
      continue;
    }
    if (open_.size() > track.lane.zones.size()) track.lane.zones.resize(open_.size());
    open_.back().end_cycle = track.cycle;
    open_.back().flags |= flags;
    pack(track.lane.zones[open_.size() - 1], open_.back());
  }
}

inline void LanePacker::draw(Drawn& track, const Marker& marker, MarkerCursor::Step step, uint64_t op,
                             const SiteTable& sites) {
  const uint32_t flags =
      marker.trust != Trust::kExact || marker.cycle < track.cycle ? kUntrusted : SpanFlag{};
  track.cycle = std::max(track.cycle, marker.cycle);
  if (marker.type == MarkerType::kZoneEnd) {
    close_to(track, step.depth + 1, kOpen);
    return close_to(track, step.depth, flags);
  }
  close_to(track, step.depth, kOpen);
  Span span{track.cycle, track.cycle, index_of(marker.site) + 1, op, 1, flags};
  if (step.opens) {
    if (sites[marker.site].role == Role::kStall) span.flags |= kStall;
    return open_.push_back(span);
  }
  if (marker.type == MarkerType::kData || marker.type == MarkerType::kZoneTotal)
    span.value = shown_value(sites[marker.site], marker.value);
  pack(track.lane.points, span);
}

[[gnu::flatten]] void LanePacker::add(const RiscRun& run, const SiteTable& sites) {
  Drawn& track = tracks_[run.origin.where];
  const uint64_t op = uint64_t{value_of(run.origin.op_id)} + 1;
  std::optional<uint64_t> begin_cycle;
  MarkerCursor(run).advance(UINT64_MAX, [&](const Marker& marker, MarkerCursor::Step step) {
    draw(track, marker, step, op, sites);
    if (!begin_cycle) begin_cycle = track.cycle;
  });
  // A zone that never ended runs to the halt, or else to the run's last marker.
  track.cycle = std::max(track.cycle, run.halt_cycle.value_or(0));
  close_to(track, 0, kOpen);
  const uint32_t flags =
      (run.lost_markers != 0 ? kLoss : SpanFlag{}) | (run.is_damaged ? kDamage : SpanFlag{});
  if (flags != 0 && begin_cycle)
    pack(track.lane.marks, {*begin_cycle, track.cycle, 0, op, 1, flags, run.lost_markers});
}

void LanePacker::add(const Schedule& schedule) {
  schedule.each_hart([&](CoreCoord core, const std::vector<Schedule::Turn>& turns) {
    std::vector<SpanRow>& rows = tracks_[{0, core, Schedule::kUnknown}].lane.zones;
    rows.resize(turns.empty() ? 0 : 1);
    for (const Schedule::Turn& turn : turns)
      pack(rows[0], {turn.begin_cycle, turn.end_cycle, index_of(turn.name) + 1});
  });
}

// It goes well under the budget, so that this is seldom needed.
[[gnu::noinline]] void LanePacker::coarsen() {
  while (bytes_ > max_bytes_ / 4 * 3 && grain_cycles_ < kLastGrainCycles) {
    grain_cycles_ = std::max(kFirstGrainCycles, grain_cycles_ * 8);
    bytes_ = 0;
    const auto coarsen_row = [this](SpanRow& row) {
      row.coarsen(grain_cycles_);
      bytes_ += row.bytes();
    };
    for (auto& entry : tracks_) {
      Lane& lane = entry.second.lane;
      std::ranges::for_each(lane.zones, coarsen_row);
      coarsen_row(lane.points);
      coarsen_row(lane.marks);
    }
  }
}

std::map<RiscAddress, Lane> LanePacker::take() {
  std::map<RiscAddress, Lane> lanes;
  for (auto& [where, track] : std::exchange(tracks_, {})) {
    if (!track.lane.zones.empty() || track.lane.points.size() != 0) lanes[where] = std::move(track.lane);
  }
  return lanes;
}

}  // namespace opstamp::page
