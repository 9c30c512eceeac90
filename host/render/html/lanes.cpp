#include "host/render/html/lanes.hpp"

#include <algorithm>
#include <utility>

namespace opstamp::page {
namespace {

constexpr uint64_t kFirstGrainCycles = 64;
constexpr uint64_t kLastGrainCycles = uint64_t{1} << 62;

uint64_t op_in_span(const Origin& origin) { return uint64_t{value_of(origin.op_id)} + 1; }

}  // namespace

void Lanes::begin(const RunInfo& /*run*/, const SiteTable& sites) {
  *this = Lanes(max_bytes_);
  sites_ = &sites;
}

void Lanes::add(SpanRow& row, const Span& span) {
  const size_t before = row.bytes();
  row.add(span, grain_cycles_);
  bytes_ += row.bytes() - before;
}

void Lanes::close_innermost(Track& track, uint64_t op, uint32_t flags) {
  const Begun begun = track.open.back();
  track.open.pop_back();
  const size_t depth = track.open.size();
  if (depth >= kMaxDepth) {
    ++zones_too_deep_;
    return;
  }
  if (depth >= track.lane.zones.size()) track.lane.zones.resize(depth + 1);
  if (begun.site == SiteTable::stall()) flags |= kStall;
  add(track.lane.zones[depth],
      {begun.cycle, track.cycle, index_of(begun.site) + 1, op, 1, flags | begun.flags});
}

void Lanes::end_zone(Track& track, SiteId site, uint64_t op, uint32_t flags) {
  if (!track.open.empty() && track.open.back().site == site) return close_innermost(track, op, flags);
  // In an imported log, the two halves may have different source lines.
  const auto match = std::find_if(track.open.rbegin(), track.open.rend(), [&](const Begun& begun) {
    return begun.site == site || (*sites_)[begun.site].name == (*sites_)[site].name;
  });
  if (match == track.open.rend()) return;
  for (auto inside = match - track.open.rbegin(); inside > 0; --inside) close_innermost(track, op, kOpen);
  close_innermost(track, op, flags);
}

[[gnu::flatten]] void Lanes::markers(const Origin& origin, std::span<const Marker> markers) {
  Track& track = tracks_[origin.where];
  const uint64_t op = op_in_span(origin);
  if (!track.run_begin_cycle && !markers.empty())
    track.run_begin_cycle = std::max(track.cycle, markers.front().cycle);
  for (const Marker& marker : markers) {
    const uint32_t flags =
        marker.trust != Trust::kExact || marker.cycle < track.cycle ? kUntrusted : SpanFlag{};
    track.cycle = std::max(track.cycle, marker.cycle);
    if (marker.type == MarkerType::kZoneStart) {
      track.open.push_back({track.cycle, marker.site, flags});
    } else if (marker.type == MarkerType::kZoneEnd) {
      end_zone(track, marker.site, op, flags);
    } else {
      add(track.lane.points,
          {track.cycle, track.cycle, index_of(marker.site) + 1, op, 1, flags,
           marker.type == MarkerType::kEvent ? std::nullopt : std::optional(marker.value)});
    }
  }
  keep_within_budget();
}

// A zone that never ended runs to the halt, or else to the run's last marker.
void Lanes::run_ended(const RiscRun& run) {
  Track& track = tracks_[run.origin.where];
  const uint64_t op = op_in_span(run.origin);
  track.cycle = std::max(track.cycle, run.halt_cycle.value_or(0));
  while (!track.open.empty()) close_innermost(track, op, kOpen);
  const std::optional<uint64_t> begin_cycle = std::exchange(track.run_begin_cycle, std::nullopt);
  const uint32_t flags =
      (run.lost_markers != 0 ? kLoss : SpanFlag{}) | (run.is_damaged ? kDamage : SpanFlag{});
  if (flags != 0 && begin_cycle)
    add(track.lane.marks, {*begin_cycle, track.cycle, 0, op, 1, flags, run.lost_markers});
  keep_within_budget();
}

// It goes well under, so that this is seldom needed.
[[gnu::noinline]] void Lanes::keep_within_budget() {
  if (bytes_ <= max_bytes_) return;
  while (bytes_ > max_bytes_ / 4 * 3 && grain_cycles_ < kLastGrainCycles) {
    grain_cycles_ = std::max(kFirstGrainCycles, grain_cycles_ * 8);
    bytes_ = 0;
    const auto coarsen = [this](SpanRow& row) {
      row.coarsen(grain_cycles_);
      bytes_ += row.bytes();
    };
    for (auto& entry : tracks_) {
      Lane& lane = entry.second.lane;
      std::ranges::for_each(lane.zones, coarsen);
      coarsen(lane.points);
      coarsen(lane.marks);
    }
  }
}

std::map<RiscAddress, Lane> Lanes::take() {
  std::map<RiscAddress, Lane> lanes;
  for (auto& [where, track] : std::exchange(tracks_, {})) {
    if (!track.lane.zones.empty() || track.lane.points.size() != 0) lanes[where] = std::move(track.lane);
  }
  return lanes;
}

}  // namespace opstamp::page
