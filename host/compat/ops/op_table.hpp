// A row for each launch on each device, and for each signpost. Times are in that device's cycles.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/compat/ops/ops_sheet.hpp"
#include "host/compat/profile_sink.hpp"
#include "host/store/cycles.hpp"
#include "host/store/profile.hpp"
#include "host/store/timeline.hpp"

namespace opstamp {

struct OpRow {
  enum class Type : uint8_t { kDevice, kHost, kSignpost };

  uint64_t order = 0;
  Type type = Type::kDevice;
  std::string name;
  OpId op_id = OpId::kUntagged;
  uint32_t serial = 0;
  uint16_t device = 0;
  uint32_t trace_id = 0;
  uint32_t replay = 0;
  uint64_t program_hash = 0;
  bool is_cache_hit = false;
  uint32_t core_count = 0;
  std::shared_ptr<const OpDetails> details;     // null if there are none
  std::shared_ptr<const HostCells> host_cells;  // for an imported op, in place of details
  std::optional<uint64_t> host_start_ns;
  std::optional<uint64_t> host_end_ns;
  std::optional<SharedTime> shared_time;  // of a launch, its enqueue

  // Each runs from the first begin to the last end. A zone that is still open leaves it without an end.
  Interval firmware;
  Interval kernel;
  std::array<Cycles, index_of(Risc::kErisc) + 1> risc_kernel;
  std::optional<uint64_t> mover_begin_cycle;  // the first kernel start on BRISC, NCRISC or ERISC
  Cycles first_to_last_start;
  Cycles core_kernel_min;
  Cycles core_kernel_max;
  std::optional<double> core_kernel_mean;
  Cycles wait_front;
  Cycles reserve_back;
  Cycles op_to_op;
  Cycles op_to_op_movers;

  Cycles dispatcher;
  // On the clock that the devices share: the kernel's start, and its spread over the devices.
  std::optional<Estimate> start_ns;
  std::optional<Estimate> start_skew_ns;

  // The profiler's own part.
  Cycles corrected_kernel;
  Cycles stall;         // of the RISC that stalled longest
  Cycles flush_after;   // the host's time on reading this op's markers once it was done
  Cycles flush_before;  // the part of op_to_op that earlier ops' flushes took
  uint64_t markers = 0;
  uint64_t lost_markers = 0;
  std::string findings;
};

class OpTable final : public ProfileSink {
 public:
  OpTable();
  void begin(const RunInfo& run, const SiteTable& sites) override;
  void sync_point(const SyncPoint& point) override;
  void op(const OpRecord& op) override;
  void host_op(uint64_t order, const HostOp& op) override;
  void signpost(uint64_t order, const Signpost& signpost) override;

  // In launch order. Call it once, after the decode.
  std::vector<OpRow> take_rows(const Findings& findings);
  std::vector<DeviceClock> clocks() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace opstamp
