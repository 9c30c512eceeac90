// Pairs one RISC's markers into zones, for one launch, and keeps its accounts of loss and overhead.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "host/base/findings.hpp"
#include "host/compat/plain_page.hpp"
#include "host/compat/profile_sink.hpp"

namespace opstamp {

inline constexpr size_t kMaxZoneDepth = 4096;

// Stays empty: a begin whose end is lost never reaches the sink.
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
  bool is_from_dump = false;         // so the costs are unknown, and the clock may be slower than the core
  std::unique_ptr<PlainPage> plain;  // not used
};

class RunBuilder {
 public:
  RunBuilder(RunContext& context, const Origin& origin);

  RunBuilder(RunBuilder&&) noexcept;
  ~RunBuilder();

  const Origin& origin() const;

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
  void add_record_bytes(uint64_t bytes);

  // Markers are missing here, nobody knows how many. No zone can be paired across this.
  void forget_open_zones();
  // Likewise, but a PageBatch has told which zones are open.
  void resume(uint32_t depth, std::span<const uint64_t> positions);

  void distrust_clock();

  // Adds a finding about this run, unless it has one of that kind.
  void report(FindingKind kind, std::string_view text);

  // The sink gets the markers and zones from finish(), when it is known which begins have lost their ends.
  void flush();
  RiscRun finish(std::optional<uint64_t> halt_cycle);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace opstamp
