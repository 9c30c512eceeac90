// Pairs begins with ends, for one RISC's part in one launch. Every reader's markers go through it, and
// nothing else in the host pairs them.
#pragma once

#include <array>

#include "host/store/columns.hpp"

namespace opstamp {

// An end looks for its begin in its own layer only, so a stray marker among users' zones spoils neither the
// kernel zone nor the firmware zone.
enum class Layer : uint8_t { kUser, kFirmware, kKernel };

// A zone whose row is still to be filled in.
struct OpenRow {
  uint64_t begin_cycle = 0;
  SiteId site{};
  ZoneShape shape;
  uint64_t tag = 0;  // the reader's own: where in its input the begin was
  // A zone whose begin was lost has none. It is only there to take an end.
  std::optional<RowPlace> place;
  uint64_t order = 0;      // among the run's begins
  uint64_t end_cycle = 0;  // once it has ended, or once the zone around it has
  // The builder's counts at its begin. Once it has ended, the first is its own overhead.
  uint64_t overhead_cycles = 0;
  uint32_t losses = 0;

  bool has_begin() const { return place || shape.begin_is_point != 0; }
  bool is_exact() const { return shape.begin_trust == 0 && shape.end_trust == 0 && end_cycle >= begin_cycle; }
  std::optional<uint64_t> overhead() const {
    return shape.has_no_overhead != 0 ? std::nullopt : std::optional(overhead_cycles);
  }
};

// Users' zones and points that were paired among themselves, apart from any builder. Their depths, counts and
// overheads are from their own start, so a depth may be below 0.
struct PairedRows {
  // Of a zone that began earlier.
  struct OuterEnd {
    uint64_t cycle = 0;
    uint64_t overhead_cycles = 0;
  };
  struct LeftOpen {
    uint32_t row = 0;
    uint64_t overhead_cycles = 0;
    uint64_t tag = 0;
  };

  Slab zones;
  Slab points;
  uint32_t zone_rows = 0;
  uint32_t point_rows = 0;
  std::vector<OuterEnd> outer_ends;
  std::vector<LeftOpen> left_open;
  uint64_t markers = 0;
  uint64_t latest_cycle = 0;  // of a begin or an end
  uint64_t overhead_cycles = 0;
  uint64_t stall_cycles = 0;
};

class ZoneBuilder {
 public:
  ZoneBuilder() = default;
  ZoneBuilder(const ZoneBuilder&) = delete;
  ZoneBuilder& operator=(const ZoneBuilder&) = delete;
  ~ZoneBuilder();

  // Call it first, and again after finish() for another run. Unless it `knows_costs`, no zone has an
  // overhead.
  void start(std::shared_ptr<RunRows> rows, bool knows_costs);
  const RunRows& rows() const { return *rows_; }

  // Outermost first. The functions below name a zone by its place in this.
  std::span<const OpenRow> open(Layer layer) const { return stacks_[static_cast<size_t>(layer)]; }
  // The innermost open zone with that site's name, since a log's two halves may have different source lines.
  std::optional<size_t> find_by_name(Layer layer, SiteId site, const SiteTable& sites) const;

  void begin(Layer layer, const Marker& marker, uint64_t tag = 0);
  // For a begin whose time puts it outside the zones that are really around it. Its end shows its place.
  void begin_astray(Layer layer, const Marker& marker, uint64_t tag);
  void begin_unseen(uint64_t tag);
  // `own_cycles` of the two markers' cost lie inside the zone. Zones that are open inside it outlast it.
  OpenRow end(Layer layer, size_t index, const Marker& marker, uint64_t own_cycles = 0);
  // For the innermost, whose end was lost.
  void orphan(Layer layer);
  // For the innermost, which never ended. It runs to the end of the zone around it, or else to `cycle`.
  void cut_off(Layer layer, uint64_t cycle);
  void point(const Marker& marker, bool opens = false);
  // Takes the rows' slabs. Returns false, having done nothing, unless each outer end has a row to fill in.
  bool append(PairedRows& rows, uint64_t own_cycles);

  // The profiler's own time, in every zone that is open.
  void add_overhead(uint64_t cycles) { overhead_cycles_ += cycles; }
  // Markers are missing here, so the open zones' overheads are unknown.
  void note_loss() { ++losses_; }
  // Writes the row of a zone that end() returned again, with whatever the caller has changed.
  void fill(const OpenRow& zone);

  uint32_t depth() const { return depth_; }
  uint64_t markers() const { return markers_; }  // orphans' begins too
  uint64_t kept_markers() const { return markers_ - orphans_; }
  uint64_t latest_cycle() const { return latest_cycle_; }

  // No zone may be open.
  std::shared_ptr<const RunRows> finish();

 private:
  std::vector<OpenRow>& stack_of(Layer layer) { return stacks_[static_cast<size_t>(layer)]; }
  OpenRow& push(Layer layer, const Marker& marker, uint64_t tag);
  void add_row(OpenRow& zone);
  bool can_end(std::span<const PairedRows::OuterEnd> ends) const;
  void append_points(PairedRows& rows);
  OpenRow take(Layer layer, size_t index, uint64_t cycle);

  std::shared_ptr<RunRows> rows_;
  ColumnWriter<ZoneColumns> zones_;
  ColumnWriter<PointColumns> points_;
  std::array<std::vector<OpenRow>, 3> stacks_;
  bool knows_costs_ = false;
  uint32_t depth_ = 0;  // of the next row
  uint32_t losses_ = 0;
  uint64_t overhead_cycles_ = 0;
  uint64_t markers_ = 0;
  uint64_t orphans_ = 0;
  uint64_t latest_cycle_ = 0;
};

}  // namespace opstamp
