// The HTML report's timeline: a lane for each track, in a bounded number of bytes however long the profile.
#pragma once

#include <map>
#include <vector>

#include "host/render/html/spans.hpp"
#include "host/store/store.hpp"

namespace opstamp::page {

class LanePacker final : public Fold {
 public:
  static constexpr size_t kMaxDepth = 64;

  explicit LanePacker(size_t max_bytes) : max_bytes_(max_bytes) {}

  void run(const Store& store, const RiscRun& run) override { add(run, store.profile.sites); }
  void add(const RiscRun& run, const SiteTable& sites);
  // Each hart's turns become a lane at Schedule::kUnknown.
  void add(const Schedule& schedule);

  std::map<RiscAddress, Lane> take();
  uint64_t grain_cycles() const { return grain_cycles_; }  // 0 if nothing was merged
  uint64_t zones_too_deep() const { return zones_too_deep_; }

 private:
  struct Drawn {
    Lane lane;
    uint64_t cycle = 0;  // of its last marker, since a time that runs backwards cannot be drawn
  };

  void draw(Drawn& track, const Marker& marker, MarkerCursor::Step step, uint64_t op, const SiteTable& sites);
  void close_to(Drawn& track, size_t depth, uint32_t flags);
  void pack(SpanRow& row, const Span& span);
  void coarsen();

  size_t max_bytes_;
  std::map<RiscAddress, Drawn> tracks_;
  std::vector<Span> open_;  // of the run under way, still without their ends
  size_t bytes_ = 0;
  uint64_t grain_cycles_ = 0;
  uint64_t zones_too_deep_ = 0;
};

}  // namespace opstamp::page
