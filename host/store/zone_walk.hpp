// Reads one run's zones and points back from the store.
#pragma once

#include "host/store/columns.hpp"

namespace opstamp {

// One pass through a zone.
struct ZoneRow {
  SiteId site{};
  uint32_t depth = 0;  // how many zones are around it
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = 0;  // of an open zone, where it was cut off
  uint64_t overhead_cycles = 0;
  ZoneShape shape;
  // These are known once it has been left.
  uint64_t inner_cycles = 0;  // in the exact zones inside it
  uint64_t stall_cycles = 0;

  bool is_open() const { return shape.is_open != 0; }
  bool is_trusted() const { return (shape.begin_trust | shape.end_trust) == 0 && end_cycle >= begin_cycle; }
  // Only an exact zone has the times below.
  bool is_exact() const { return !is_open() && is_trusted(); }
  uint64_t cycles() const { return end_cycle - begin_cycle; }
  uint64_t self_cycles() const { return cycles() - std::min(cycles(), inner_cycles); }
  // Less the profiler's own time. Unknown if markers were lost inside it, or if their costs are.
  std::optional<uint64_t> corrected_cycles() const {
    if (shape.has_no_overhead != 0) return std::nullopt;
    return cycles() - std::min(cycles(), overhead_cycles);
  }
};

inline void read_zone(const ZoneColumns& columns, size_t row, const RowSpace& space, ZoneRow& zone) {
  zone.site = columns.site[row];
  zone.shape = columns.shape[row];
  zone.begin_cycle = columns.begin_cycle[row];
  zone.end_cycle = zone.begin_cycle + columns.cycles[row];
  zone.overhead_cycles = columns.overhead_cycles[row];
  if (zone.shape.is_wide != 0) [[unlikely]] {
    zone.end_cycle = space.wide[columns.cycles[row]].end_cycle;
    zone.overhead_cycles = space.wide[columns.cycles[row]].overhead_cycles;
  }
}

// Calls enter(zone) in the order of begins, and leave(zone) after the zones inside it. Orphans are passed
// over.
void walk_zones(const RiscRun& run, const SiteTable& sites, auto enter, auto leave) {
  if (!run.rows) return;
  RowSpace& space = *run.rows->space;
  std::vector<ZoneRow> stack(8);
  size_t depth = 0;
  const auto leave_down_to = [&](uint32_t stored_depth) {
    for (; depth > 0 && stack[depth - 1].shape.depth >= stored_depth; --depth) {
      ZoneRow& zone = stack[depth - 1];
      if (run.stall_cycles != 0 && sites[zone.site].role == Role::kStall && zone.is_exact())
        zone.stall_cycles = zone.cycles();
      leave(std::as_const(zone));
      if (depth == 1) continue;
      const bool is_inside = zone.is_exact() && zone.shape.outlasts_parent == 0;
      stack[depth - 2].inner_cycles += is_inside ? zone.cycles() : zone.inner_cycles;
      stack[depth - 2].stall_cycles += zone.stall_cycles;
    }
  };
  for (ColumnReader<ZoneColumns> rows(space.slabs, run.rows->zones); rows.has_row(); ++rows.row) {
    const ZoneShape shape = rows.columns.shape[rows.row];
    leave_down_to(shape.depth);
    if (shape.is_orphan != 0) continue;
    if (depth == stack.size()) stack.resize(2 * depth);
    ZoneRow& zone = stack[depth];
    read_zone(rows.columns, rows.row, space, zone);
    zone.depth = depth++;
    zone.inner_cycles = zone.stall_cycles = 0;
    enter(std::as_const(zone));
  }
  leave_down_to(0);
}

inline Marker read_point(const PointColumns& columns, size_t row) {
  return {columns.cycle[row], columns.value[row], columns.site[row],
          static_cast<MarkerType>(columns.shape[row].type), static_cast<Trust>(columns.shape[row].trust)};
}

// Calls visit(marker) for each event, data marker and total, in time order.
void walk_points(const RiscRun& run, auto visit) {
  if (!run.rows) return;
  for (ColumnReader<PointColumns> rows(run.rows->space->slabs, run.rows->points); rows.has_row();
       ++rows.row) {
    const Marker marker = read_point(rows.columns, rows.row);
    if (marker.type > MarkerType::kZoneEnd) visit(marker);
  }
}

// A run's zones and points as its markers, in the order that they were stamped.
class MarkerCursor {
 public:
  // Where a marker stands on a timeline.
  struct Step {
    uint32_t depth = 0;  // how many zones stay open around it; any others have ended, or been cut off
    bool opens = false;  // it begins a zone at that depth
  };

  // The run must outlast it.
  explicit MarkerCursor(const RiscRun& run) : totals_(run.totals) {
    if (!run.rows) return;
    space_ = run.rows->space.get();
    zones_ = {space_->slabs, run.rows->zones};
    points_ = {space_->slabs, run.rows->points};
  }

  // Calls visit(marker, step) for the next `count` markers, or all that are left. An orphan's begin is
  // counted, but not visited. Returns whether there were that many.
  bool advance(uint64_t count, auto visit) {
    while (count > 0) {
      const bool is_point = points_.has_row() && points_.columns.zones_before[points_.row] == zones_read_;
      const bool is_zone = !is_point && zones_.has_row();
      const uint32_t depth = is_point  ? points_.columns.shape[points_.row].depth
                             : is_zone ? zones_.columns.shape[zones_.row].depth
                                       : 0;
      if (!open_.empty() && open_.back().shape.depth >= depth) {
        count -= leave(visit);
      } else if (is_zone) {
        count -= enter(visit);
      } else if (is_point) {
        count -= pass_point(visit);
      } else {
        return false;
      }
    }
    return true;
  }

  // The zone that the visited marker has just begun; null if that begin is a point.
  const ZoneRow* begun(const Marker& marker) const {
    return !open_.empty() && open_.back().begin_cycle == marker.cycle && open_.back().site == marker.site
               ? &open_.back()
               : nullptr;
  }

  bool is_done() { return open_.empty() && !zones_.has_row() && !points_.has_row(); }

 private:
  // These three return how many markers they have passed.
  uint64_t enter(auto& visit) {
    ++zones_read_;
    const size_t row = zones_.row++;
    if (zones_.columns.shape[row].is_orphan != 0) return 1 - zones_.columns.shape[row].begin_is_point;
    ZoneRow& zone = open_.emplace_back();
    read_zone(zones_.columns, row, *space_, zone);
    if (zone.shape.begin_is_point != 0) return 0;
    visit(Marker{zone.begin_cycle, 0, zone.site, MarkerType::kZoneStart,
                 static_cast<Trust>(zone.shape.begin_trust)},
          Step{static_cast<uint32_t>(open_.size() - 1), true});
    return 1;
  }

  uint64_t leave(auto& visit) {
    const ZoneRow& zone = open_.back();
    const bool has_end = (zone.shape.is_open | zone.shape.end_is_point) == 0;
    if (has_end) {
      visit(Marker{zone.end_cycle, 0, zone.site, MarkerType::kZoneEnd,
                   static_cast<Trust>(zone.shape.end_trust)},
            Step{static_cast<uint32_t>(open_.size() - 1)});
    }
    open_.pop_back();
    return has_end ? 1 : 0;
  }

  uint64_t pass_point(auto& visit) {
    const bool opens = points_.columns.shape[points_.row].opens != 0;
    Marker marker = read_point(points_.columns, points_.row++);
    if (marker.type == MarkerType::kZoneTotal && totals_read_ < totals_.size())
      marker.sum = totals_[totals_read_++].sum;
    visit(std::as_const(marker), Step{static_cast<uint32_t>(open_.size()), opens});
    return 1;
  }

  RowSpace* space_ = nullptr;
  ColumnReader<ZoneColumns> zones_;
  ColumnReader<PointColumns> points_;
  std::span<const Marker> totals_;
  std::vector<ZoneRow> open_;
  uint64_t zones_read_ = 0;
  size_t totals_read_ = 0;
};

}  // namespace opstamp
