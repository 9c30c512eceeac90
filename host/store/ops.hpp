// The `ops` table: a row for each launch on each device, for each host op and for each signpost.
#pragma once

#include <deque>

#include "host/base/findings.hpp"
#include "host/store/code_profile.hpp"
#include "host/store/cycles.hpp"
#include "host/store/host_cells.hpp"
#include "host/store/nullable_column.hpp"
#include "host/store/op_calls.hpp"
#include "host/store/op_measures.hpp"
#include "host/store/timeline.hpp"
#include "host/store/wait_graph.hpp"

namespace opstamp {

// The reader decides it, and nothing works it out again.
enum class OpKind : uint8_t { kDevice, kHost, kSignpost };
inline constexpr std::array<std::string_view, 3> kOpKindNames{"device", "host", "signpost"};

// tt-metal puts the device in an op id's low bits, since April 2025.
inline constexpr uint64_t kDeviceBitsOfId = 10;

inline constexpr std::string_view kUnnamedOp = "(unnamed)";

// An input or an output of an op, in tt-metal's terms. Its texts are in capitals.
struct OpTensor {
  using Sizes = std::array<std::optional<uint64_t>, 4>;  // W, Z, Y and X

  Sizes padded;
  Sizes logical;
  std::string layout;
  std::string type;
  std::string memory;  // "DEV_0_DRAM_INTERLEAVED"

  // The padded sizes, if all are known.
  std::optional<std::array<double, 4>> shape() const;
};

// What an op was asked to do. Repeats of an op share one.
struct OpDescription {
  std::string attributes;  // "{'name': 'value'; ...}"
  std::string fidelity;
  std::vector<OpTensor> inputs;
  std::vector<OpTensor> outputs;
  std::optional<double> operations;
  std::optional<double> dram_bytes;
  std::shared_ptr<const OpDetails> details;  // a capture's fuller account, if it has one
  std::shared_ptr<const HostCells> cells;    // from --expect, for the ops CSV to repeat
};

// What an input says of its chip.
struct ChipFacts {
  std::string arch;
  std::optional<double> workers;
  std::optional<double> clock_mhz;
  std::optional<double> dram_banks;  // only a capture has it
  std::string cpu;                   // of our own chip, if the input says
};

// A row's number is its key. An ops CSV keeps its file's order, and other inputs are in launch order.
struct Ops {
  // Returns the new row, in which all else is null.
  size_t append(OpKind op_kind, std::string_view op_name);
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Puts the rows in order of `order` and device, and prepares find(). Earlier row numbers no longer hold.
  void sort_launches();
  std::optional<size_t> find(uint32_t launch_serial, uint16_t on_device) const;

  OpKind kind(size_t row) const { return kinds_.or_zero(row); }
  const OpDescription& description(size_t row) const;
  // Each runs from the first begin to the last end. A zone that is still open leaves it without an end.
  Interval firmware(size_t row) const { return {firmware_begin_cycle[row], firmware_end_cycle[row]}; }
  Interval kernel(size_t row) const { return {kernel_begin_cycle[row], kernel_end_cycle[row]}; }

  // From every kind of input.
  TextColumn name;
  TextColumn findings;  // the kinds that touch it, separated by spaces
  NullableColumn<uint64_t> op_id, device, cores, lost_markers;
  NullableColumn<uint64_t> replay;                    // from 1, and null outside a trace
  NullableColumn<const OpDescription*> described_by;  // one of `descriptions`
  NullableColumn<double> kernel_ns, gap_ns, core_min_ns, core_max_ns, core_mean_ns, host_ns;
  NullableColumn<uint64_t> trace_id;  // it means something only beside a replay

  // Only from an ops CSV.
  NullableColumn<double> listed_start_ns;  // HOST START TS, which a spreadsheet may have rounded
  NullableColumn<double> ideal_ns;         // by tt-metal's performance model, where it has one
  NullableColumn<uint64_t> available_cores, sub_device;
  NullableColumn<bool> is_recording;  // the row is of an op's capture into a trace, and not of a launch

  // Only from a capture or a device log.
  NullableColumn<uint64_t> order, program_hash, markers;
  NullableColumn<uint64_t> harts;  // a bit for each that ran it, if each hart was checked against a list
  NullableColumn<uint32_t> serial;
  NullableColumn<bool> is_cache_hit;
  NullableColumn<uint64_t> host_start_ns, host_end_ns;
  NullableColumn<SharedTime> shared_time;  // of a launch, its enqueue
  NullableColumn<uint64_t> firmware_begin_cycle, firmware_end_cycle, kernel_begin_cycle, kernel_end_cycle;
  NullableColumn<uint64_t> mover_begin_cycle;  // the first kernel start on BRISC, NCRISC or ERISC
  std::array<NullableColumn<int64_t>, index_of(Risc::kErisc) + 1> risc_kernel_cycles;
  NullableColumn<int64_t> start_spread_cycles;  // from the first kernel's start to the last one's
  NullableColumn<int64_t> core_min_cycles, core_max_cycles;
  NullableColumn<double> core_mean_cycles;
  NullableColumn<int64_t> wait_front_cycles, reserve_back_cycles, dispatcher_cycles;
  NullableColumn<int64_t> gap_cycles, mover_gap_cycles;
  // On the clock that the devices share: the kernel's start, and its spread over the devices.
  NullableColumn<Estimate> start_ns, start_skew_ns;

  // The profiler's own part.
  NullableColumn<int64_t> corrected_cycles, corrected_error_cycles;
  NullableColumn<int64_t> stall_cycles;         // of the RISC that stalled longest
  NullableColumn<int64_t> flush_after_cycles;   // the host's time on reading its markers once it was done
  NullableColumn<int64_t> flush_before_cycles;  // the part of the gap that earlier ops' flushes took

  std::deque<OpDescription> descriptions;
  OpCalls calls;
  ChipFacts chip;
  OpMeasures measures;
  std::shared_ptr<const CodeProfile> code;  // null unless cycles were recorded by instruction
  bool opens_whole = false;                 // its signposts cut a window only when one is named
  std::shared_ptr<WaitGraph> waits;         // null unless some were recorded

  // Null if that op has none.
  const WaitGraph::Op* waits_of(size_t row) const {
    return waits && serial[row] ? waits->find(serial.or_zero(row), device.or_zero(row)) : nullptr;
  }

 private:
  void reorder(std::span<const size_t> sources);

  size_t size_ = 0;
  NullableColumn<OpKind> kinds_;
  std::vector<std::pair<uint64_t, size_t>> by_launch_;  // serial and device as one number, and the row
};

}  // namespace opstamp
