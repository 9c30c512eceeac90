// What one pass over an op's steps adds up.
#pragma once

#include <set>

#include "host/store/ops.hpp"

namespace opstamp::explain {

// One op that has steps, and the profile that it is in.
struct Subject {
  const Ops& ops;
  size_t row = 0;
  const WaitGraph& graph = *ops.waits;
  const RunInfo& run = graph.info;
  const WaitGraph::Op& op = *ops.waits_of(row);

  uint64_t cycles() const { return op.end_cycle() - op.begin_cycle(); }
};

// Tells apart the objects of different cores.
using ObjectKey = std::pair<CoreCoord, SyncObject>;

// Of the object that a step of that run waits for or signals.
inline ObjectKey key_of(const RiscStep& step, const WaitGraph::Run& run) {
  if (step.object.kind == SyncObject::kKey) return {{}, step.object};
  return {step.kind == RiscStep::kWait || step.kind == RiscStep::kRead ? run.where.core : step.peer,
          step.object};
}

struct Survey {
  struct Run {
    uint64_t work_cycles = 0;
    uint64_t wait_cycles = 0;
    std::optional<RiscStep> open_wait;
  };
  struct Traffic {
    uint64_t bytes = 0;
    uint64_t busy_cycles = 0;
    uint64_t queued_cycles = 0;
  };
  struct Mean {
    uint64_t sum = 0;
    uint64_t count = 0;

    void add(uint64_t value) { sum += value, ++count; }
    uint64_t value_or(uint64_t usual) const { return count == 0 ? usual : sum / count; }
  };
  // The runs that have used an object.
  struct Users {
    std::set<size_t> signallers;
    std::set<size_t> waiters;
  };

  explicit Survey(const Subject& subject);

  std::vector<Run> runs;  // as the op's
  std::map<Resource, Traffic> traffic;
  std::map<ObjectKey, Users> users;
  std::set<uint32_t> places;  // that have work
  uint64_t unknown_waits = 0;
  bool has_untied_tests = false;  // it may test words in ways that are recorded only when they hold it up
  // By the kind of object: a wait that passes at once, and the time from a signal to the end of its wait.
  std::array<Mean, SyncObject::kKey + 1> passing, waking;
};

}  // namespace opstamp::explain
