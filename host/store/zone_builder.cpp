#include "host/store/zone_builder.hpp"

#include <algorithm>

namespace opstamp {

ZoneBuilder::ZoneBuilder(std::shared_ptr<RunRows> rows, bool knows_costs)
    : rows_(std::move(rows)),
      zones_(*rows_->space, rows_->zones),
      points_(*rows_->space, rows_->points),
      knows_costs_(knows_costs) {}

std::optional<size_t> ZoneBuilder::find_by_name(Layer layer, SiteId site, const SiteTable& sites) const {
  // Search this many open zones for the begin. A deeper match is probably an unrelated zone of the same name.
  constexpr size_t kMaxSearch = 4096;
  const std::span<const OpenRow> stack = open(layer);
  for (size_t index = stack.size(); index-- > stack.size() - std::min(stack.size(), kMaxSearch);) {
    if (stack[index].site == site || sites[stack[index].site].name == sites[site].name) return index;
  }
  return std::nullopt;
}

OpenRow& ZoneBuilder::push(Layer layer, const Marker& marker, uint64_t tag) {
  OpenRow& zone = stack_of(layer).emplace_back();
  zone.begin_cycle = marker.cycle;
  zone.site = marker.site;
  zone.shape.begin_trust = static_cast<uint32_t>(marker.trust);
  zone.tag = tag;
  zone.order = markers_;
  zone.overhead_cycles = overhead_cycles_;
  zone.losses = losses_;
  return zone;
}

void ZoneBuilder::add_row(OpenRow& zone) {
  const RowPlace place = zone.place.emplace(zones_.add_row());
  zone.shape.depth = depth_;
  zones_.open().begin_cycle[place.row] = zone.begin_cycle;
  zones_.open().site[place.row] = zone.site;
}

void ZoneBuilder::begin(Layer layer, const Marker& marker, uint64_t tag) {
  if (depth_ == ZoneShape::kMaxDepth) return begin_astray(layer, marker, tag);
  add_row(push(layer, marker, tag));
  ++depth_;
  ++markers_;
  latest_cycle_ = std::max(latest_cycle_, marker.cycle);
}

void ZoneBuilder::begin_astray(Layer layer, const Marker& marker, uint64_t tag) {
  push(layer, marker, tag).shape.begin_is_point = 1;
  point(marker);
}

void ZoneBuilder::begin_unseen(uint64_t tag) { push(Layer::kUser, {}, tag); }

// Takes the zone off its stack and out of the nesting, which ends there for all the zones inside it too.
OpenRow ZoneBuilder::take(Layer layer, size_t index, uint64_t cycle) {
  std::vector<OpenRow>& own = stack_of(layer);
  OpenRow zone = own[index];
  own.erase(own.begin() + static_cast<ptrdiff_t>(index));
  if (zone.shape.outlasts_parent != 0 || !zone.has_begin()) return zone;
  zone.end_cycle = cycle;
  if (!zone.place) {
    add_row(zone);
    return zone;
  }
  for (auto stack = stacks_.begin(); depth_ > zone.shape.depth + 1U && stack != stacks_.end(); ++stack) {
    for (auto inner = stack->rbegin(); inner != stack->rend() && inner->order > zone.order; ++inner) {
      if (!inner->place || inner->shape.outlasts_parent != 0) continue;
      inner->shape.outlasts_parent = 1;
      inner->end_cycle = cycle;
    }
  }
  depth_ = zone.shape.depth;
  return zone;
}

OpenRow ZoneBuilder::end(Layer layer, size_t index, const Marker& marker, uint64_t own_cycles) {
  OpenRow zone = take(layer, index, marker.cycle);
  if (!zone.place) return zone;
  zone.end_cycle = marker.cycle;
  zone.shape.end_trust = static_cast<uint32_t>(marker.trust);
  zone.overhead_cycles = overhead_cycles_ - zone.overhead_cycles + own_cycles;
  zone.shape.has_no_overhead = !knows_costs_ || zone.losses != losses_ ? 1 : 0;
  if (zone.shape.outlasts_parent != 0 || marker.site != zone.site || marker.value != 0) {
    zone.shape.end_is_point = 1;
    point({marker.cycle, marker.value, marker.site, MarkerType::kZoneEnd, marker.trust});
  } else {
    ++markers_;
    latest_cycle_ = std::max(latest_cycle_, marker.cycle);
  }
  fill(zone);
  return zone;
}

void ZoneBuilder::orphan(Layer layer) {
  OpenRow zone = take(layer, open(layer).size() - 1, latest_cycle_);
  if (!zone.place) return;
  zone.shape.is_orphan = zone.shape.has_no_overhead = 1;
  if (zone.shape.begin_is_point == 0) ++orphans_;
  fill(zone);
}

void ZoneBuilder::cut_off(Layer layer, uint64_t cycle) {
  OpenRow zone = take(layer, open(layer).size() - 1, cycle);
  if (!zone.place) return;
  zone.shape.is_open = zone.shape.has_no_overhead = 1;
  fill(zone);
}

void ZoneBuilder::fill(const OpenRow& zone) {
  ZoneShape shape = zone.shape;
  uint64_t cycles = zone.end_cycle - zone.begin_cycle;
  const uint64_t overhead_cycles = zone.overhead().value_or(0);
  if (zone.end_cycle < zone.begin_cycle || std::max(cycles, overhead_cycles) > UINT32_MAX) {
    shape.is_wide = 1;
    cycles = rows_->space->wide.size();
    rows_->space->wide.push_back({zone.end_cycle, overhead_cycles});
  }
  zones_.change(*zone.place, [&](const ZoneColumns& columns, size_t row) {
    columns.cycles[row] = cycles;
    columns.overhead_cycles[row] = overhead_cycles;
    columns.shape[row] = shape;
  });
}

void ZoneBuilder::point(const Marker& marker) {
  const size_t row = points_.add_row().row;
  const PointColumns& columns = points_.open();
  columns.cycle[row] = marker.cycle;
  columns.value[row] = marker.value;
  columns.zones_before[row] = zones_.size();
  columns.site[row] = marker.site;
  columns.shape[row] = {depth_, static_cast<uint32_t>(marker.type), static_cast<uint32_t>(marker.trust)};
  ++markers_;
  latest_cycle_ = std::max(latest_cycle_, marker.cycle);
}

std::shared_ptr<const RunRows> ZoneBuilder::finish() {
  zones_.seal();
  points_.seal();
  return rows_;
}

}  // namespace opstamp
