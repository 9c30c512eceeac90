// What `opstamp watch` shows while a capture is being read.
#pragma once

#include "host/ingest/live_view.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

class LiveText {
 public:
  // The profile is the one that is being filled in.
  explicit LiveText(const Profile& profile) : profile_(profile) {}

  void add_zone(SiteId site, uint64_t cycles);
  void add_op(const FinishedOp& op);

  // A line for each op and each finding since the last call, or for the first few of many.
  std::string take_lines(bool with_findings = true);
  // The counts so far, the top zones, and what each track is in. No line is wider than `columns`.
  std::string status(std::span<const TrackNow> tracks, uint64_t lost_markers, size_t columns) const;
  // By their total time. Empty if none has ended.
  std::string top_zones() const;

 private:
  struct Zone {
    uint64_t passes = 0;
    uint64_t cycles = 0;
    uint64_t longest_cycles = 0;
  };

  std::string ns_text(uint64_t cycles) const;
  std::string describe_now(const TrackNow& track) const;

  const Profile& profile_;
  std::vector<Zone> zones_;  // by site
  std::string op_lines_;
  uint64_t ops_ = 0;
  uint64_t new_ops_ = 0;
  size_t shown_findings_ = 0;
};

}  // namespace opstamp
