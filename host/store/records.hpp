// What readers hand to the store: markers, runs and launches.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "host/base/findings.hpp"
#include "host/base/sites.hpp"

namespace opstamp {

// The launch that a RISC stamped its markers with.
struct Origin {
  RiscAddress where;
  OpId op_id = OpId::kUntagged;
  uint32_t serial = 0;
  uint32_t trace_id = 0;
  uint32_t replay = 0;
};

// A finding about one run. Its message is the place and the op, then `text`.
inline Finding finding_in(FindingKind kind, const Origin& run, std::string_view text) {
  Finding finding =
      finding_at(kind, run.where, "in op " + std::to_string(value_of(run.op_id)).append(", ").append(text));
  finding.op_id = run.op_id;
  finding.serial = run.serial;
  return finding;
}

enum class MarkerType : uint8_t { kZoneStart, kZoneEnd, kZoneTotal, kData, kEvent };

// Anything but kExact comes with a finding.
enum class Trust : uint8_t { kExact, kAmbiguous, kAnomalous };

struct SumStats {
  uint32_t count = 0;
  uint32_t min_cycles = 0;
  uint32_t max_cycles = 0;
};

struct Marker {
  uint64_t cycle = 0;
  uint64_t value = 0;  // a data marker's value, or a total's cycles
  SiteId site{};
  MarkerType type = MarkerType::kEvent;
  Trust trust = Trust::kExact;
  SumStats sum;
};

struct OpenZone {
  std::optional<SiteId> site;  // unknown if its begin was lost
  uint64_t begin_cycle = 0;
};

struct RunRows;

// One RISC's part in one launch.
struct RiscRun {
  Origin origin;
  Interval firmware;
  Interval kernel;
  std::optional<uint64_t> kernel_overhead_cycles;
  uint64_t stall_cycles = 0;
  uint64_t kept_markers = 0;
  uint64_t lost_markers = 0;  // to the overflow policy
  uint64_t record_bytes = 0;  // kept or not
  std::vector<Marker> totals;
  bool is_damaged = false;     // an unknown number of markers is missing
  bool clock_is_sound = true;  // if not, it is left out of its op's spans
  // If the RISC was halted during the launch:
  std::optional<uint64_t> halt_cycle;
  std::vector<OpenZone> open_zones;  // outermost first
  std::vector<Marker> last_markers;
  std::shared_ptr<const RunRows> rows;  // its zones and points; null if it has no markers
};

// An interrupt's run, or a task's in an op that it did not begin. It has no firmware or kernel zone.
inline bool is_guest(const RiscRun& run) {
  return is_interrupt(run.origin.where.risc) || (is_task(run.origin.where.risc) && !run.firmware.begin_cycle);
}

// Guests between launches are recorded as if they were one, but are not counted or given a row.
inline bool are_only_interrupts(std::span<const RiscRun> runs) {
  return !runs.empty() && std::ranges::all_of(runs, is_guest);
}

// One launch on one device, checked against what the host sent.
struct OpRecord {
  uint64_t order = 0;  // among launches and signposts
  const Launch& launch;
  uint16_t device = 0;
  const LaunchEnd* end = nullptr;  // null if the capture lacks it
  std::span<const RiscRun> runs;
  std::optional<uint64_t> dispatcher_cycles;  // if its zones were recorded
};

// What a RISC was doing when the run was stopped.
struct HaltReport {
  Stop stop;
  OpId op_id = OpId::kUntagged;
  std::string op_name;
  std::optional<RiscRun> run;  // absent if it was between launches
};

}  // namespace opstamp
