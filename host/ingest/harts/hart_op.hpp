// One hart's part in one launch, from when it begins until its launch has its row.
#pragma once

#include <deque>

#include "host/store/records.hpp"

namespace opstamp::harts {

struct HartOp {
  RiscAddress where;  // of the task that began it
  OpId op_id = OpId::kUntagged;
  uint32_t launch_serial = 0;     // the host's, if the firmware recorded one
  uint64_t forgotten_before = 0;  // the task's ops since its last one that is known
  bool is_between_ops = false;    // it is no op, but what a guest stamped outside one
  uint64_t begin_cycle = 0;
  std::optional<uint64_t> end_cycle;
  uint64_t last_cycle = 0;  // of any of its runs

  uint32_t serial = 0;  // of its launch in the profile, once it has been joined to one
  uint32_t holds = 1;   // its runs that are not yet in `runs`, and one until its hart can add no more
  std::vector<RiscRun> runs;
  std::vector<Stop> stops;
  bool is_hung = false;
};

// The ops of a hart's task 0, which give their ids to its guests: interrupts, and tasks with no op of their
// own.
class OpLine {
 public:
  struct Place {
    std::shared_ptr<HartOp> op;  // null between ops
    uint64_t ops_before = 0;
    bool operator==(const Place&) const = default;
  };

  void begin(const std::shared_ptr<HartOp>& op, uint64_t number);
  // The ops after the last that has ended are not known, until the next begin() or remember().
  void forget();
  void remember(uint64_t cycle);
  // No guest will ask for it again.
  void remove(const HartOp& op);

  // Nothing if its op is not known.
  std::optional<Place> at(uint64_t cycle) const;

 private:
  struct Span {
    uint64_t begin_cycle = 0;
    uint64_t end_cycle = UINT64_MAX;  // if it has no op
    Place place;
  };

  std::deque<Span> spans_;
  std::shared_ptr<HartOp> last_;
  uint64_t begun_ = 0;
  uint64_t removed_ = 0;  // the highest number
};

}  // namespace opstamp::harts
