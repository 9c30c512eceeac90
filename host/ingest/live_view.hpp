// What can be seen of a capture while it is still being read.
#pragma once

#include <functional>

#include "host/store/records.hpp"

namespace opstamp {

// What a RISC, a hart, a task or a level of interrupt was in when it was last heard from.
struct TrackNow {
  RiscAddress where;
  std::optional<OpId> op_id;
  uint32_t serial = 0;
  std::vector<SiteId> zones;  // outermost first
  std::string op_name;
};

// A launch that has finished, or one hart's part in one.
struct FinishedOp {
  OpId op_id = OpId::kUntagged;
  std::string_view name;
  uint16_t device = 0;
  std::span<const RiscRun> runs;
  bool is_further_part = false;  // of a launch that another hart has finished
};

using ZoneHandler = std::function<void(SiteId site, uint64_t cycles)>;

struct LiveView {
  // The reader calls these. A zone's time is exact.
  ZoneHandler on_zone;
  std::function<void(const FinishedOp&)> on_op;

  // The reader sets these while it reads. They may be called from inside its source.
  std::function<std::vector<TrackNow>()> tracks;
  std::function<uint64_t()> lost_markers;
};

}  // namespace opstamp
