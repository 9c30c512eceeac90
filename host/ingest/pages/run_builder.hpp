// Pairs one RISC's markers into zones, for one launch, and keeps its accounts of loss and overhead.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "host/base/findings.hpp"
#include "host/ingest/pages/plain_page.hpp"
#include "host/store/records.hpp"

namespace opstamp {

inline constexpr size_t kMaxZoneDepth = 4096;

// A zone that lost its end must write no begin, but the loss shows only after the begin has gone to the
// sinks. So a decode numbers its begins and lists those; a second decode, given the list, leaves them out.
struct Orphans {
  uint64_t begins_seen = 0;
  std::set<uint64_t> known;
  std::set<uint64_t> found;
};

struct RunContext {
  MarkerCosts costs;
  const SiteTable& sites;
  Findings& findings;
  Orphans& orphans;
  ProfileSink& sink;
  bool is_from_dump = false;  // so the costs are unknown, and the clock may be slower than the core
  // Shared by all RISCs, so that it stays in the cache. Without it, every page takes the general way.
  std::unique_ptr<PlainPage> plain;
};

class RunBuilder {
 public:
  RunBuilder(RunContext& context, const Origin& origin);

  const Origin& origin() const { return run_.origin; }

  void begin_firmware(uint64_t cycle);
  void end_firmware(uint64_t cycle);
  void begin_kernel(uint64_t cycle);
  void end_kernel(uint64_t cycle);
  // `position` is a begin_position().
  void begin(const Marker& marker, uint64_t position);
  // Returns whether the end was kept. If not, it is counted as lost unless `is_counted` already.
  bool end(Marker marker, bool is_counted = false);
  void point(const Marker& marker);
  // Does for a whole page what the three above would, and flushes; or returns false, having done nothing.
  bool add_plain_page(const opstamp_page& header, std::span<const uint32_t> words,
                      const ImageSymbols& symbols);
  void turn_page(uint64_t close_cycle, uint64_t open_cycle, bool stalled);

  // Loss that the policy allows. The halves of zones must be among those passed to lose().
  void lose(uint64_t markers);
  void begin_lost();
  void end_lost();
  void add_record_bytes(uint64_t bytes) { run_.record_bytes += bytes; }

  // Markers are missing here, nobody knows how many. No zone can be paired across this.
  void forget_open_zones();
  // Likewise, but a PageBatch has told which zones are open.
  void resume(uint32_t depth, std::span<const uint64_t> positions);

  void distrust_clock() { run_.clock_is_sound = false; }

  // Adds a finding about this run, unless it has one of that kind.
  void report(FindingKind kind, std::string_view text);

  // Sends the markers and zones so far to the sink.
  void flush();
  RiscRun finish(std::optional<uint64_t> halt_cycle);

 private:
  struct Frame {
    enum class State : uint8_t { kWhole, kDropped, kDamaged } state = State::kWhole;
    Marker begin;
    uint64_t position = 0;
    uint64_t number = 0;  // among the decode's begins
    uint64_t overhead_cycles = 0;
    uint64_t stall_cycles = 0;
    uint32_t losses = 0;
  };

  Frame frame_at(const Marker& begin) const;
  void push(const Frame& frame);
  void send(std::span<const Marker> markers, std::span<const Zone> zones);
  void fill(Zone& zone, const Frame& frame, uint64_t end_cycle, uint64_t own_overhead_cycles) const;
  void close(const Frame& frame, Marker end, uint32_t depth, uint64_t own_overhead_cycles);
  void orphan(const Frame& frame);
  void report_open(const Frame& frame, std::optional<uint64_t> halt_cycle);
  Finding finding(FindingKind kind, std::string_view text) const;

  RunContext& context_;
  RiscRun run_;
  std::optional<Frame> firmware_;
  std::optional<Frame> kernel_;
  std::vector<Frame> stack_;
  bool depth_is_known_ = true;
  uint64_t overhead_cycles_ = 0;
  uint32_t losses_ = 0;
  uint32_t reported_kinds_ = 0;
  std::vector<Marker> markers_;
  std::vector<Zone> zones_;
  std::optional<Zone> kernel_zone_;  // waits for the sum totals, which add to its overhead
};

}  // namespace opstamp
