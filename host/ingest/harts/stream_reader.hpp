// One stream of a hart: it gathers the stream's frames, and lists their records once their times are known.
#pragma once

#include "host/ingest/harts/lister.hpp"
#include "host/ingest/harts/slot_times.hpp"
#include "host/ingest/harts/turns.hpp"
#include "host/ingest/live_view.hpp"

namespace opstamp::harts {

// What is known of the frames that a hart has sent since its last end.
struct Round {
  uint64_t list_until = UINT64_MAX;  // a guest's later records may be in an op that has not come yet
  // Its markers, or else those of earlier rounds, are no later than these.
  std::optional<uint64_t> sent_by;
  std::optional<uint64_t> earlier_sent_by;
  bool is_last = false;
};

class StreamReader {
 public:
  // All that it takes by reference must outlast it.
  StreamReader(uint32_t hart, uint32_t number, const opstamp_buffer& buffer, HartContext& context,
               TaskWindows& windows, Turns& turns);

  void add(const Frame& frame);
  void expect_lost_frames() { source_->expect_lost_frames(); }
  // `is_still` if the hart stood still while its frames were read.
  void end_round(const Round& round, bool is_still);

  // For a guest. Ends its run in the op and returns true, unless it may yet add to that.
  bool leave(const HartOp& op);
  // Its ops have not all been listed.
  bool is_behind() const {
    return state_.ops > lister_.ops() || state_.has_dropped != 0 || source_->may_lack_frames();
  }
  // When the handler began that it is in, if any.
  std::optional<uint64_t> handler_cycle() const;

  // After the last round. Returns whether it was stopped in a run.
  bool finish(uint64_t halt_cycle, const Stop& stop);
  void report_loss(FrameSource source) const;
  // With two for each op, as the audit counts them.
  uint64_t stamped_markers() const;
  uint64_t most_unfinished() const { return source_->most_unfinished(); }
  std::optional<TrackNow> now() const;

  const RiscAddress& where() const { return where_; }
  bool has_switches() const { return opstamp::has_switches(buffer_, number_); }
  const opstamp_stream_state& state() const { return state_; }
  const Lister& lister() const { return lister_; }
  uint64_t last_cycle() const { return std::max(source_->last_cycle(), lister_.last_cycle()); }
  uint64_t last_anchor_cycle() const { return source_->last_cycle(); }

 private:
  void add_state(const Frame& frame);
  void add_handlers_entries();
  void time_records(const Round* round);
  void list_timed(uint64_t until_cycle, bool are_all);
  std::vector<LogRecord> unwritten_totals();

  RiscAddress where_;
  uint32_t number_;
  const opstamp_buffer& buffer_;
  HartContext& context_;
  TaskWindows& windows_;
  Turns& turns_;
  std::unique_ptr<RecordSource> source_;
  MarkerClock clock_;
  Lister lister_;
  opstamp_stream_state state_{};
  std::vector<opstamp_unwritten_sum> sums_;
  std::vector<LogRecord> last_totals_;  // those since the last record of another kind
  size_t timed_ = 0;                    // of the records that wait
  size_t from_earlier_rounds_ = 0;
  size_t unwritten_ = 0;  // totals that were taken from their slots
  bool has_new_state_ = false;
  bool is_cut_ = false;
  bool is_entered_ = false;  // the running handler has its kEnter
  std::optional<uint64_t> last_entry_cycle_;
};

}  // namespace opstamp::harts
