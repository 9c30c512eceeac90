// Gathers the harts' ops into launches, and hands each to the store and to the LaunchCheck once it is whole.
#pragma once

#include "host/base/hart_set.hpp"
#include "host/ingest/expect/expected_launches.hpp"
#include "host/ingest/harts/id_check.hpp"
#include "host/ingest/harts/run_draft.hpp"
#include "host/ingest/live_view.hpp"
#include "host/ingest/pages/launch_check.hpp"

namespace opstamp::harts {

class Launches {
 public:
  // `list` and `live` may be null. With no list, the capture's own launches are one, if it has any.
  Launches(Store& store, LaunchCheck& rows, const ExpectedLaunches* list, const LiveView* live);

  void expect(const Launch& launch);
  // The input or the firmware speaks of these harts.
  void add_possible_harts(uint64_t harts);
  // This one has a buffer.
  void add_hart(uint32_t hart, bool has_tasks);

  void begin(const std::shared_ptr<HartOp>& op);
  void add(EndedRun run);
  // Its hart will add no more runs to it.
  void release(HartOp& op);
  void end_task(const RiscAddress& where, uint64_t forgotten_ops);

  // The hart has sent all that it recorded until then.
  void note_drained(uint32_t hart, uint64_t until_cycle);
  // Joins the ops that can be, in the order of their times.
  void join(bool are_all = false);
  void finish(bool is_cut);

  // Of the launch that is being handed on. The first may be null, and the second is 0 if there is no list.
  const ExpectedOp* listed() const { return settling_ != nullptr ? settling_->listed : nullptr; }
  uint64_t checked_harts() const { return settling_ != nullptr && check_ ? settling_->harts : 0; }
  std::string name_of(uint32_t serial) const;
  // The listed launches that a cut capture ends before.
  uint64_t unreached() const { return unreached_; }
  uint64_t unreported_loss() const { return waiting_loss_; }

 private:
  // An op's id, and the host's serial or 0.
  using FreeKey = std::pair<OpId, uint32_t>;

  struct Group {
    Launch launch;
    const ExpectedOp* listed = nullptr;
    std::vector<std::shared_ptr<HartOp>> ops;
    uint64_t harts = 0;
    std::optional<FreeKey> key;  // if it is in no list, and may take more harts
    bool is_closed = false;
    bool is_shown = false;  // in the live view
  };

  void start_check(const IdCheck::Options& options, Findings& findings);
  Group& open_group(OpId op_id, const std::string& name);
  void place(const std::shared_ptr<HartOp>& op, SentLaunch* sent);
  Group* free_group_for(const HartOp& op);
  void close(uint32_t serial);
  void report_lost_parts(const SentLaunch& sent);
  void store_joined_runs();
  void settle_ready();
  void settle(Group& group);

  Store& store_;
  LaunchCheck& rows_;
  const LiveView* live_;
  bool has_given_list_;
  std::optional<IdCheck> check_;
  std::map<RiscAddress, std::deque<std::shared_ptr<HartOp>>> unjoined_;  // by task
  std::map<RiscAddress, std::deque<std::shared_ptr<HartOp>>> between_ops_;
  std::map<RiscAddress, std::deque<EndedRun>> unstored_;  // by track
  std::vector<std::pair<RiscAddress, uint64_t>> forgotten_at_end_;
  std::map<uint32_t, Group> groups_;  // by serial
  std::set<std::pair<FreeKey, uint32_t>> free_groups_;
  std::map<std::pair<RiscAddress, FreeKey>, uint32_t> last_taken_;  // by a task, of ops that repeat
  std::set<uint32_t> touched_;
  std::array<uint64_t, kMaxHarts> drained_cycles_{};
  const Group* settling_ = nullptr;
  uint32_t serials_ = 0;
  uint64_t possible_harts_ = 0;
  uint64_t started_harts_ = 0;
  uint64_t harts_with_tasks_ = 0;
  uint64_t waiting_loss_ = 0;
  uint64_t unreached_ = 0;
  bool has_forgotten_ops_ = false;
  bool is_cut_ = false;
};

}  // namespace opstamp::harts
