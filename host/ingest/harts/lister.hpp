// One stream's records, once they have their times, to runs. It keeps the stream's account of lost markers.
#pragma once

#include <unordered_map>

#include "host/ingest/harts/hart_audit.hpp"
#include "host/ingest/harts/record_source.hpp"
#include "host/ingest/harts/run_draft.hpp"
#include "host/ingest/harts/site_names.hpp"

namespace opstamp::harts {

inline constexpr uint64_t kFrameMarkers = 4;  // an op's firmware and kernel zones

// What a hart's streams share.
struct HartContext {
  PageContext pages;
  SiteNames sites;
  HartAudit audit;
  OpLine line;
  std::function<void(const std::shared_ptr<HartOp>&)> on_op;
  std::function<void(EndedRun)> on_run;
};

class Lister {
 public:
  // `buffer`, `slots` and `hart` must outlast it.
  Lister(const RiscAddress& where, const opstamp_buffer& buffer, const RecordSource& slots, HartContext& hart)
      : where_(where), buffer_(buffer), slots_(slots), hart_(hart) {}

  // For an op whose records may be lost. `number` counts the stream's ops from 1.
  void know(uint64_t number, const LoggedOp& op);
  // Some of its markers were outside any op, so an end whose begin was not recorded is a loss too.
  void note_strays() { has_strays_ = true; }
  // Lists the first `count`. The others are only looked through for ends, and need not have their times. If
  // they are `all` that the buffer held, a zone that has no end among them is open or has lost it.
  void list(std::span<LogRecord> records, size_t count, bool are_all);

  // Ends a guest's run in the op, and returns true, unless that has a zone open.
  bool leave(const HartOp& op);

  // The stream's last state, the totals that were still in their slots, and whether its last markers are
  // missing. Call it before finish().
  void catch_up(const opstamp_stream_state& state, std::span<LogRecord> totals, bool is_cut);
  // Returns whether the stream was stopped in a run, which then has `stop`.
  bool finish(uint64_t halt_cycle, const Stop& stop, bool is_in_handler);

  const RunDraft* draft() const { return draft_.get(); }
  uint64_t ops() const { return ops_; }
  uint64_t forgotten_ops() const { return forgotten_ops_; }
  bool has_forgotten_later_ops() const { return has_forgotten_later_ops_; }  // than the first
  uint64_t forgotten_since_last_op() const { return newly_forgotten_; }
  bool is_whole() const { return !has_gaps_ && unaccounted_markers() == 0; }
  uint64_t markers() const { return markers_; }
  // Those that were stamped and are in no run, not even as its loss.
  uint64_t unaccounted_markers() const;
  uint64_t last_cycle() const { return last_cycle_; }

 private:
  bool is_main_line() const { return where_.risc == Risc::kBrisc; }
  bool has_end_ahead(uint64_t tag);
  bool may_end(const RunDraft::Zone& zone) { return has_end_ahead(zone.tag) || slots_.awaits_end(zone.tag); }
  void order_held(std::span<LogRecord> records);

  void add(const LogRecord& record);
  void add_marker(const LogRecord& record);
  bool takes_held(const LogRecord& record);
  void add_begin(RunDraft& draft, const LogRecord& record);
  bool add_end(RunDraft& draft, const LogRecord& record);
  SiteId site_of(RunDraft& draft, const LogRecord& record);
  void check(RunDraft& draft, const LogRecord& record);
  void close_unended(RunDraft& draft, size_t depth, uint64_t cycle, const std::string& when);

  RunDraft* draft_for(const LogRecord& record);
  std::unique_ptr<RunDraft> guest_draft(const OpLine::Place& place, uint64_t cycle);
  void account_for(RunDraft& draft, uint64_t end_marker);
  void end_guest(std::unique_ptr<RunDraft>& draft);

  void begin_op(uint64_t number, const LoggedOp& op);
  void end_op(std::optional<uint64_t> cycle, uint64_t end_marker);
  void end_op_unseen();
  void end_op_if_passed(uint64_t markers);
  void forget_ops(uint64_t until_number);
  void skip_to(uint64_t markers, uint64_t ops);

  RiscAddress where_;
  const opstamp_buffer& buffer_;
  const RecordSource& slots_;
  HartContext& hart_;
  std::unique_ptr<RunDraft> draft_;
  std::unique_ptr<RunDraft> late_totals_;  // a guest's, of an op whose run it has ended
  std::map<uint64_t, LoggedOp> known_;
  std::span<const LogRecord> ahead_;
  std::optional<std::unordered_map<uint64_t, size_t>> ends_ahead_;  // by tag, once one has been asked for
  bool sees_all_ = false;
  uint64_t ops_ = 0;
  uint64_t forgotten_ops_ = 0;
  uint64_t newly_forgotten_ = 0;
  uint64_t markers_ = 0;
  uint64_t accounted_ = 0;  // in runs that have ended
  uint64_t last_cycle_ = 0;
  uint64_t cycle_before_gap_ = 0;
  bool is_in_forgotten_op_ = false;
  bool has_forgotten_later_ops_ = false;
  bool op_has_gap_ = false;
  bool has_gaps_ = false;
  bool has_strays_ = false;
  bool is_damaged_here_ = false;  // since the last marker
};

}  // namespace opstamp::harts
