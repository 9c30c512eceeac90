// Which launch a hart's op was, going by op ids alone. Where it is not the one that was due, the next few ops
// tell a launch that was skipped from one that was repeated, swapped or stamped wrongly.
#pragma once

#include <span>

#include "host/ingest/harts/launch_list.hpp"

namespace opstamp::harts {

inline constexpr size_t kOpsAhead = 3;

struct Match {
  LaunchList::Entry entry;  // the list's end if it was none
  bool moves_on = true;     // if not, the launches before it are still due
};

// `due` is the first launch that is open to the hart, which must be sure to run it. `ahead` are the ids of
// the hart's next ops.
Match match_out_of_turn(LaunchList& list, uint32_t hart, LaunchList::Entry due, OpId op_id,
                        std::span<const OpId> ahead);

// After `forgotten` ops that left no record, counting from `from`: the launch that the next op was, or the
// list's end. If `is_sure` is false, the hart may have passed over some launches without running them.
LaunchList::Entry match_after_loss(LaunchList& list, uint32_t hart, LaunchList::Key from, uint64_t forgotten,
                                   OpId op_id, bool is_sure);

}  // namespace opstamp::harts
