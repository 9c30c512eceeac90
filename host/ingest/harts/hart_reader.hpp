// One hart's frames, from one call of opstamp_start(). It puts its streams' rounds in order, and tells when
// an op can get no more runs.
#pragma once

#include <list>

#include "host/ingest/harts/launches.hpp"
#include "host/ingest/harts/stream_reader.hpp"

namespace opstamp::harts {

MarkerCosts whole_cycles_of(const opstamp_costs& costs);

class HartReader {
 public:
  // `store`, `launches` and `on_zone` must outlast it.
  HartReader(uint32_t hart, Store& store, Launches& launches, const ZoneHandler* on_zone);
  HartReader(const HartReader&) = delete;
  HartReader& operator=(const HartReader&) = delete;

  SiteNames& sites() { return context_.sites; }
  HartAudit& audit() { return context_.audit; }

  // Null until its first buffer has been described.
  const opstamp_buffer* description() const { return levels_[0] ? &levels_[0]->buffer : nullptr; }
  bool has_level(uint32_t level) const { return levels_.at(level) != nullptr; }
  // Whether the frame is of a later call of opstamp_start() than those so far.
  bool is_of_new_start(const Frame& frame) const;
  void add(const Frame& frame);

  // Whether its last frame leaves a drain unfinished.
  bool is_in_round() const { return round_is_open_; }
  // At the end of the input. `has_all_levels` unless a buffer that it had is missing.
  void end_last_round(bool has_all_levels);
  // `halt_cycle` is the last that anything is known of. The audit needs a capture that `is_whole`.
  void finish(uint64_t halt_cycle, bool is_whole);

  uint64_t last_cycle() const;
  uint64_t unreported_loss() const;
  void add_tracks_now(std::vector<TrackNow>& tracks) const;

 private:
  struct Level {
    opstamp_buffer buffer{};
    std::deque<StreamReader> streams;
  };

  bool check_number(const Frame& frame);
  void describe(const Frame& frame);
  void add_described(const Frame& frame);
  void end_round(const opstamp_end_frame& end, bool is_last);
  void release_ops(uint64_t until_cycle);
  Stop stop_of(const RiscAddress& where) const;
  void finish_audit();
  void report(FindingKind kind, std::string_view text);
  void each_stream(auto visit) const;

  uint32_t hart_;
  Store& store_;
  Launches& launches_;
  MarkerCosts costs_;
  HartContext context_;
  TaskWindows windows_;
  Turns turns_;
  std::array<std::unique_ptr<Level>, OPSTAMP_DUMP_LEVELS> levels_;
  std::vector<std::pair<opstamp_frame, std::string>> undescribed_;
  std::list<std::shared_ptr<HartOp>> unreleased_;
  std::optional<uint64_t> first_cycle_;
  uint64_t anchor_cycle_ = 0;  // the latest full time in earlier rounds
  uint32_t next_number_ = 0;
  uint64_t lost_frames_ = 0;
  uint64_t skipped_frames_ = 0;
  bool round_lacks_frames_ = false;
  bool round_is_open_ = false;
  bool is_skipping_ = false;
};

}  // namespace opstamp::harts
