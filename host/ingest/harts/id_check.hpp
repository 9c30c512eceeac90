// Checks each hart's ops against the launches that the host sent it.
#pragma once

#include <array>
#include <functional>

#include "host/ingest/harts/hart_op.hpp"
#include "host/ingest/harts/launch_match.hpp"
#include "host/ingest/harts/lost_ops.hpp"
#include "host/store/profile.hpp"

namespace opstamp::harts {

class IdCheck {
 public:
  struct Options {
    bool has_serials = false;      // its keys are the serials that firmware records
    bool lists_only_rows = false;  // it is an earlier decode's, and so lacks the launches that were lost
    bool is_live = false;          // a missing launch is reported soon, and old ones are forgotten
    bool has_bad_serials = false;  // the list gives some, but not one for each launch
  };

  // `on_settled` gets each launch once no more harts are awaited for it.
  IdCheck(const Options& options, Findings& findings, std::function<void(const SentLaunch&)> on_settled)
      : options_(options), findings_(findings), on_settled_(std::move(on_settled)) {}

  void expect(LaunchList::Key key, SentLaunch launch);
  // `possible` are the harts that the input or the firmware speaks of, and `started` those that have a
  // buffer.
  void set_harts(uint64_t possible, uint64_t started, uint64_t with_tasks);

  // Each op, as it begins.
  void count(const HartOp& op);
  // No hart will begin an op before this.
  void set_horizon(uint64_t cycle) { horizon_cycle_ = cycle; }

  // `ops` are a task's that wait to be joined, and `are_all` if no more will come. Whether the first can be.
  bool can_join(const std::deque<std::shared_ptr<HartOp>>& ops, bool are_all);
  // Calls `place` with the first one's launch, or null if it has none, which must give the op its serial.
  void join(const std::deque<std::shared_ptr<HartOp>>& ops, const std::function<void(SentLaunch*)>& place);
  void end_task(const RiscAddress& where, uint64_t forgotten);

  // If the capture `is_cut`, launches after a hart's last may not have been reached. Returns how many.
  uint64_t finish(bool is_cut, Profile& profile);

 private:
  using Entry = LaunchList::Entry;
  using Key = LaunchList::Key;

  // One task's way through the list.
  struct Lane {
    Key due = 0;
    std::optional<std::pair<Key, OpId>> last;  // the launch that it last ran
    Key last_key = 0;
    std::optional<OpId> last_id;  // that it stamped
    uint64_t ops = 0;
    std::deque<std::pair<Key, uint64_t>> passed;  // launches that it went past, with `ops` then
  };
  // An op id that the list has without its harts.
  struct Unplaced {
    uint64_t launches = 0;
    bool has_counts = true;
    uint64_t runs = 0;
    std::map<uint32_t, uint64_t> runs_by_hart;
  };

  bool is_sure(const SentLaunch& launch, uint32_t hart) const;
  bool is_by_serial(const HartOp& op) const { return options_.has_serials && op.launch_serial != 0; }
  Entry due_in(Lane& lane, uint32_t hart);
  const Unplaced* repeats_of(const HartOp& op) const;
  Entry choose_repeat(Entry first, const HartOp& op);
  Match match(Lane& lane, const std::deque<std::shared_ptr<HartOp>>& ops);
  void pass_forgotten(Lane& lane, const RiscAddress& where, uint64_t forgotten, std::optional<Key> until);
  void pass_over(Lane& lane, const HartOp& op, Key until);
  void take(Lane& lane, const HartOp& op, Entry entry);
  void report_unsent(const HartOp& op, Key due);
  void report_missing(Entry entry, uint32_t hart);
  void report_too_few(Entry entry, uint64_t done);
  void report(FindingKind kind, const RiscAddress& where, const SentLaunch* launch, const HartOp* op,
              std::string_view text);
  void settle_if_done(Entry entry);
  std::string describe_check() const;

  Options options_;
  Findings& findings_;
  std::function<void(const SentLaunch&)> on_settled_;
  LaunchList list_;
  std::map<RiscAddress, Lane> lanes_;
  LostOps lost_ops_{list_, findings_};
  std::map<OpId, Unplaced> unplaced_;
  std::map<std::pair<Key, uint32_t>, std::string> seen_instead_;  // for launches that a hart went past
  uint64_t possible_harts_ = 0;
  uint64_t started_harts_ = 0;
  uint64_t harts_with_tasks_ = 0;
  uint64_t harts_with_ops_ = 0;
  uint64_t harts_with_lanes_ = 0;  // several, so that no one task is sure to run a launch
  uint64_t harts_out_of_order_ = 0;
  uint64_t horizon_cycle_ = 0;
  uint64_t listed_ = 0;
  uint64_t listed_without_harts_ = 0;
  uint64_t listed_by_count_ = 0;
  uint64_t joined_ = 0;
  uint64_t joined_by_serial_ = 0;
  uint64_t forgotten_ = 0;
};

}  // namespace opstamp::harts
