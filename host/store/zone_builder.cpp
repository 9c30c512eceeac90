#include "host/store/zone_builder.hpp"

#include <algorithm>

namespace opstamp {

void ZoneBuilder::start(std::shared_ptr<RunRows> rows, bool knows_costs) {
  rows_ = std::move(rows);
  zones_.start(*rows_->space, rows_->zones);
  points_.start(*rows_->space, rows_->points);
  knows_costs_ = knows_costs;
  markers_ = orphans_ = latest_cycle_ = 0;
}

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
  OpenRow& zone = push(layer, marker, tag);
  // A zone's row has no place for a value, which only a log's begin can have.
  if (marker.value != 0) {
    zone.shape.begin_is_point = 1;
    point(marker, true);
  } else {
    ++markers_;
    latest_cycle_ = std::max(latest_cycle_, marker.cycle);
  }
  add_row(zone);
  ++depth_;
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
  zone.shape.has_loss_inside = zone.losses != losses_ ? 1 : 0;
  zone.shape.has_no_overhead = knows_costs_ ? zone.shape.has_loss_inside : 1;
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

void ZoneBuilder::point(const Marker& marker, bool opens) {
  const size_t row = points_.add_row().row;
  const PointColumns& columns = points_.open();
  columns.cycle[row] = marker.cycle;
  columns.value[row] = marker.value;
  columns.zones_before[row] = zones_.size();
  columns.site[row] = marker.site;
  columns.shape[row] = {depth_, opens ? 1U : 0U, static_cast<uint32_t>(marker.type),
                        static_cast<uint32_t>(marker.trust)};
  ++markers_;
  latest_cycle_ = std::max(latest_cycle_, marker.cycle);
}

bool ZoneBuilder::can_end(std::span<const PairedRows::OuterEnd> ends) const {
  const std::span<const OpenRow> stack = open(Layer::kUser);
  if (ends.size() > stack.size()) return false;
  for (size_t i = 0; i < ends.size(); ++i) {
    const OpenRow& zone = stack[stack.size() - 1 - i];
    if (!zone.place || zone.shape.outlasts_parent != 0 || zone.shape.depth + 1 + i != depth_) return false;
  }
  return true;
}

void ZoneBuilder::append_points(PairedRows& rows) {
  if (rows.point_rows == 0) return;
  const PointColumns points = columns_in<PointColumns>(rows.points);
  for (size_t row = 0; row < rows.point_rows; ++row) {
    points.zones_before[row] += zones_.size();
    points.shape[row].depth += depth_;
  }
  latest_cycle_ = std::max(latest_cycle_, points.cycle[rows.point_rows - 1]);
  points_.add_rows(std::move(rows.points), rows.point_rows);
}

bool ZoneBuilder::append(PairedRows& rows, uint64_t own_cycles) {
  if (!knows_costs_ || !can_end(rows.outer_ends)) return false;
  append_points(rows);
  // In steps of a fixed length, which the compiler makes into vector code.
  constexpr size_t kStep = 16;
  static_assert(kSlabRows<ZoneColumns> % kStep == 0);
  ZoneShape* const shapes = columns_in<ZoneColumns>(rows.zones).shape;
  for (size_t first = 0, depth = depth_; first < rows.zone_rows; first += kStep) {
    std::array<uint32_t, kStep> words;
    std::memcpy(words.data(), shapes + first, sizeof words);
    for (uint32_t& word : words) word += static_cast<uint32_t>(depth);
    std::memcpy(static_cast<void*>(shapes + first), words.data(), sizeof words);
  }
  const uint64_t markers = markers_;
  const uint64_t overhead_cycles = overhead_cycles_;
  for (const PairedRows::OuterEnd& outer : rows.outer_ends) {
    overhead_cycles_ = overhead_cycles + outer.overhead_cycles;
    const std::span<const OpenRow> stack = open(Layer::kUser);
    end(Layer::kUser, stack.size() - 1, {.cycle = outer.cycle, .site = stack.back().site}, own_cycles);
  }
  const RowPlace first = zones_.add_rows(std::move(rows.zones), rows.zone_rows);
  for (const PairedRows::LeftOpen& begin : rows.left_open) {
    const uint32_t row = first.row + begin.row;
    overhead_cycles_ = overhead_cycles + begin.overhead_cycles;
    OpenRow& zone = push(
        Layer::kUser, {.cycle = zones_.open().begin_cycle[row], .site = zones_.open().site[row]}, begin.tag);
    zone.place = {first.block, row};
    zone.shape.depth = depth_++;
    ++markers_;
  }
  markers_ = markers + rows.markers;
  overhead_cycles_ = overhead_cycles + rows.overhead_cycles;
  latest_cycle_ = std::max(latest_cycle_, rows.latest_cycle);
  return true;
}

ZoneBuilder::~ZoneBuilder() {
  zones_.rest();
  points_.rest();
}

std::shared_ptr<const RunRows> ZoneBuilder::finish() {
  zones_.seal();
  points_.seal();
  return rows_;
}

}  // namespace opstamp
