// Takes one RISC's markers for one launch from a capture, and keeps its accounts of loss and overhead.
#pragma once

#include <span>

#include "host/ingest/live_view.hpp"
#include "host/store/store.hpp"
#include "host/store/zone_builder.hpp"

namespace opstamp {

// What the readers of all tracks share.
struct PageContext {
  Store& store;
  const SiteTable& sites;
  Findings& findings;
  const MarkerCosts* own_costs = nullptr;  // in place of the run's
  const ZoneHandler* on_zone = nullptr;

  const MarkerCosts& costs() const { return own_costs != nullptr ? *own_costs : store.profile.run.costs; }
  // If so, the clock may be slower than the core.
  bool is_from_dump() const { return store.profile.run.is_from_dump; }
};

class RunReader {
 public:
  static constexpr size_t kMaxDepth = 4096;

  RunReader(const PageContext& context, const Origin& origin);

  const Origin& origin() const { return run_.origin; }

  void begin_firmware(uint64_t cycle);
  void end_firmware(uint64_t cycle);
  void begin_kernel(uint64_t cycle);
  void end_kernel(uint64_t cycle);
  // `position` is a begin_position().
  void begin(const Marker& marker, uint64_t position);
  // Returns whether the end was kept. If not, it is counted as lost unless `is_counted` already.
  bool end(Marker marker, bool is_counted = false);
  // For standalone firmware, whose ends name their begins' positions, and whose reader has reported what is
  // amiss.
  void end_at(uint64_t position, Marker marker);
  void abandon(uint64_t cycle);
  void add_overhead(uint64_t cycles) { zones_.add_overhead(cycles); }
  void note_damage();
  void point(Marker marker);
  void turn_page(uint64_t close_cycle, uint64_t open_cycle, bool stalled);
  // Does for several pages what the four above would; or returns false, having done nothing.
  bool add(PairedRows& rows);

  // Loss that the policy allows. The halves of zones must be among those passed to lose().
  void lose(uint64_t markers);
  void begin_lost();
  void end_lost();
  void add_record_bytes(uint64_t bytes) { run_.record_bytes += bytes; }

  // Markers are missing here, nobody knows how many. No zone can be paired across this.
  void forget_open_zones();
  // Likewise, but a PageBatch has told which zones are open.
  void resume(uint32_t depth, std::span<const uint64_t> positions);

  TrackNow now() const;

  void distrust_clock() { run_.clock_is_sound = false; }

  // Adds a finding about this run, unless it has one of that kind.
  void report(FindingKind kind, std::string_view text);

  // Tells the store that the markers so far have arrived.
  void flush();
  // The caller adds it to the store.
  RiscRun finish(std::optional<uint64_t> halt_cycle);

 private:
  std::span<const OpenRow> open_zones() const { return zones_.open(Layer::kUser); }
  void begin_outer(Layer layer, SiteId site, uint64_t cycle);
  OpenRow end_innermost(Layer layer, Marker marker, uint64_t own_cycles);
  void make_room();
  void count_zone(const OpenRow& zone);
  void set_kernel_overhead(std::optional<uint64_t> cycles);
  void report_open(const OpenRow& zone, std::optional<uint64_t> halt_cycle);

  const PageContext& context_;
  RiscRun run_;
  ZoneBuilder zones_;
  bool depth_is_known_ = true;
  uint32_t reported_kinds_ = 0;
  uint64_t flushed_markers_ = 0;
  std::optional<OpenRow> kernel_zone_;  // once it has ended; the sum totals after it add to its overhead
};

}  // namespace opstamp
