// The page's timeline: a lane for each RISC, in a bounded number of bytes however long the run.
#pragma once

#include <map>
#include <vector>

#include "host/render/html/spans.hpp"
#include "host/store/records.hpp"

namespace opstamp::page {

struct Lane {
  std::vector<SpanRow> zones;  // by depth
  SpanRow points;              // events, data markers and totals
  SpanRow marks;               // launches with loss or damage
};

class Lanes final : public ProfileSink {
 public:
  static constexpr size_t kMaxDepth = 64;

  explicit Lanes(size_t max_bytes) : max_bytes_(max_bytes) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void run_ended(const RiscRun& run) override;

  std::map<RiscAddress, Lane> take();
  uint64_t grain_cycles() const { return grain_cycles_; }  // 0 if nothing was merged
  uint64_t zones_too_deep() const { return zones_too_deep_; }

 private:
  struct Begun {
    uint64_t cycle = 0;
    SiteId site{};
    uint32_t flags = 0;
  };
  struct Track {
    Lane lane;
    std::vector<Begun> open;
    uint64_t cycle = 0;  // of its last marker, since a time that runs backwards cannot be drawn
    std::optional<uint64_t> run_begin_cycle;
  };

  void end_zone(Track& track, SiteId site, uint64_t op, uint32_t flags);
  void close_innermost(Track& track, uint64_t op, uint32_t flags);
  void add(SpanRow& row, const Span& span);
  void keep_within_budget();

  size_t max_bytes_;
  const SiteTable* sites_ = nullptr;
  std::map<RiscAddress, Track> tracks_;
  size_t bytes_ = 0;
  uint64_t grain_cycles_ = 0;
  uint64_t zones_too_deep_ = 0;
};

}  // namespace opstamp::page
