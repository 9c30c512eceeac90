#include "host/ingest/ops/appender.hpp"

#include <algorithm>
#include <utility>

#include "host/base/track_names.hpp"
#include "host/ingest/ops/correction_bound.hpp"
#include "host/store/core_spans.hpp"

namespace opstamp {
namespace {

void add_core_figures(std::span<const RiscRun> runs, Ops& ops, size_t row) {
  const std::vector<CoreSpan> cores = core_spans(runs);
  ops.cores.set(row, cores.size());
  int64_t least = INT64_MAX;
  int64_t most = 0;
  double sum = 0;
  int count = 0;
  for (const CoreSpan& core : cores) {
    const Cycles cycles = length_of(core.kernel);
    if (!cycles) continue;
    least = std::min(least, *cycles);
    most = std::max(most, *cycles);
    sum += static_cast<double>(*cycles);
    ++count;
  }
  if (count == 0) return;
  ops.core_min_cycles.set(row, least);
  ops.core_max_cycles.set(row, most);
  ops.core_mean_cycles.set(row, sum / count);
}

void add_spans(std::span<const RiscRun> runs, const RunInfo& info, Ops& ops, size_t row) {
  Hull firmware;
  Hull kernel;
  Hull movers;
  Hull corrected;
  CorrectionBound bound;
  std::array<Hull, index_of(Risc::kErisc) + 1> riscs;
  Cycles stall;
  uint64_t last_begin_cycle = 0;
  size_t begins = 0;
  for (const RiscRun& run : runs) {
    const Risc risc = is_task(run.origin.where.risc) ? Risc::kBrisc : run.origin.where.risc;
    if (is_guest(run) || !run.clock_is_sound) continue;
    firmware.add(run.firmware);
    kernel.add(run.kernel);
    last_begin_cycle = std::max(last_begin_cycle, run.kernel.begin_cycle.value_or(0));
    begins += run.kernel.begin_cycle ? 1 : 0;
    if (!is_foreign(risc)) riscs.at(index_of(risc)).add(run.kernel);
    if (is_data_mover(risc, info)) movers.add(run.kernel);
    Interval shortened{run.kernel.begin_cycle};
    if (const Cycles cycles = length_of(run.kernel); cycles && run.kernel_overhead_cycles) {
      shortened.end_cycle = *run.kernel.end_cycle - std::min<uint64_t>(*cycles, *run.kernel_overhead_cycles);
    }
    corrected.add(shortened);
    bound.add(run);
    stall = std::max<int64_t>(stall.value_or(0), run.stall_cycles);
  }
  ops.firmware_begin_cycle.set(row, firmware.interval().begin_cycle);
  ops.firmware_end_cycle.set(row, firmware.interval().end_cycle);
  ops.kernel_begin_cycle.set(row, kernel.interval().begin_cycle);
  ops.kernel_end_cycle.set(row, kernel.interval().end_cycle);
  ops.mover_begin_cycle.set(row, movers.interval().begin_cycle);
  if (begins > 1) ops.start_spread_cycles.set(row, last_begin_cycle - ops.kernel_begin_cycle.or_zero(row));
  ops.corrected_cycles.set(row, length_of(corrected.interval()));
  if (const Cycles raw = length_of(kernel.interval()); raw && ops.corrected_cycles[row])
    ops.corrected_error_cycles.set(row, info.profiled ? bound.cycles(*raw) : 0);
  ops.stall_cycles.set(row, stall);
  for (size_t risc = 0; risc < riscs.size(); ++risc)
    ops.risc_kernel_cycles.at(risc).set(row, length_of(riscs.at(risc).interval()));
}

uint64_t flush_cycles_of(const LaunchEnd& end, std::optional<uint64_t> firmware_end_cycle) {
  const uint64_t from_cycle = std::min(end.caught_up_cycle, firmware_end_cycle.value_or(UINT64_MAX));
  return end.flush_cycles + (end.caught_up_cycle - from_cycle);
}

std::optional<uint64_t> start_cycle(const Ops& ops, size_t row) {
  return ops.kernel_begin_cycle[row] ? ops.kernel_begin_cycle[row] : ops.firmware_begin_cycle[row];
}

// Each op's device, start cycle and row, sorted.
using Starts = std::vector<std::tuple<uint64_t, uint64_t, size_t>>;

Starts starts_of(const Ops& ops) {
  Starts by_time;
  by_time.reserve(ops.size());
  for (size_t row = 0; row < ops.size(); ++row) {
    if (const auto start = start_cycle(ops, row)) by_time.emplace_back(ops.device.or_zero(row), *start, row);
  }
  std::ranges::sort(by_time);
  return by_time;
}

// Each gap runs from the kernel end of the op that started before, on the same device.
void add_gaps(Ops& ops, const Starts& by_time) {
  std::optional<uint64_t> previous_device;
  std::optional<uint64_t> previous_end;
  uint64_t flush_cycles = 0;
  for (const auto& [device, start, row] : by_time) {
    if (ops.kernel_begin_cycle[row]) {
      const bool is_first = previous_device != device;
      const auto gap_to = [&](std::optional<uint64_t> begin) -> Cycles {
        if (!begin || (!is_first && !previous_end)) return std::nullopt;
        return is_first ? 0 : static_cast<int64_t>(*begin - *previous_end);
      };
      const Cycles gap = gap_to(start);
      ops.gap_cycles.set(row, gap);
      ops.mover_gap_cycles.set(row, gap_to(ops.mover_begin_cycle[row]));
      if (gap)
        ops.flush_before_cycles.set(row,
                                    std::max<int64_t>(0, std::min(static_cast<int64_t>(flush_cycles), *gap)));
      previous_device = device;
      previous_end = ops.kernel_end_cycle[row];
      flush_cycles = 0;
    }
    flush_cycles += ops.flush_after_cycles.or_zero(row);
  }
}

void add_skews(Ops& ops) {
  std::vector<Estimate> starts;
  for (size_t begin = 0, end = 0; begin < ops.size(); begin = end) {
    starts.clear();
    for (; end < ops.size() && ops.order[end] == ops.order[begin]; ++end) {
      if (const std::optional<Estimate> start = ops.start_ns[end]) starts.push_back(*start);
    }
    if (starts.size() < 2) continue;
    const auto [first, last] = std::ranges::minmax(starts, {}, &Estimate::value);
    const Estimate skew{last.value - first.value, 2 * std::ranges::max(starts, {}, &Estimate::error).error};
    for (size_t row = begin; row < end; ++row) ops.start_skew_ns.set(row, skew);
  }
}

bool says_anything(const OpDetails& details) {
  return !details.inputs.empty() || !details.outputs.empty() || !details.attributes.empty() ||
         details.operations + details.moved_bytes > 0;
}

}  // namespace

OpsAppender::OpsAppender(Ops& ops, const RunInfo& run, const SiteTable& sites)
    : ops_(ops),
      run_(run),
      sites_(sites),
      describer_(ops),
      timelines_(run.devices, Timeline(run.chip.clock_mhz)) {}

Cycles OpsAppender::total_of(std::span<const RiscRun> runs, Risc risc, std::string_view name) const {
  std::optional<uint64_t> sum;
  for (const RiscRun& run : runs) {
    if (run.origin.where.risc != risc) continue;
    for (const Marker& total : run.totals) {
      if (sites_[total.site].name != name || total.trust != Trust::kExact) continue;
      sum = sum.value_or(0) + total.value;
    }
  }
  return sum;
}

std::optional<size_t> OpsAppender::add_launch(const OpRecord& op, const ExpectedOp* expected) {
  if (are_only_interrupts(op.runs)) return std::nullopt;
  const Launch& launch = op.launch;
  const size_t row = ops_.append(
      OpKind::kDevice, expected != nullptr && !expected->name.empty() ? expected->name : launch.name);
  ops_.order.set(row, op.order);
  ops_.op_id.set(row, value_of(launch.op_id));
  ops_.serial.set(row, launch.serial);
  ops_.device.set(row, op.device);
  ops_.trace_id.set(row, launch.trace_id);
  if (launch.replay != 0) ops_.replay.set(row, launch.replay);
  if (launch.program_hash != 0) ops_.program_hash.set(row, launch.program_hash);
  ops_.is_cache_hit.set(row, launch.is_cache_hit);
  ops_.dispatcher_cycles.set(row, op.dispatcher_cycles);
  if (op.end != nullptr && !run_.is_from_dump) {
    ops_.host_start_ns.set(row, op.end->host_start_ns);
    ops_.host_end_ns.set(row, op.end->host_end_ns);
    ops_.shared_time.set(row, op.end->enqueue);
  }
  describer_.describe(row, says_anything(launch.details) ? &launch.details : nullptr,
                      expected != nullptr ? expected->cells : nullptr);
  add_spans(op.runs, run_, ops_, row);
  if (op.end != nullptr && !run_.is_from_dump)
    ops_.flush_after_cycles.set(row, flush_cycles_of(*op.end, ops_.firmware_end_cycle[row]));
  ops_.measures.add_launch(row, op.runs, sites_);
  add_core_figures(op.runs, ops_, row);
  ops_.wait_front_cycles.set(row, total_of(op.runs, Risc::kTrisc0, "CB-COMPUTE-WAIT-FRONT"));
  ops_.reserve_back_cycles.set(row, total_of(op.runs, Risc::kTrisc2, "CB-COMPUTE-RESERVE-BACK"));
  uint64_t kept = 0;
  uint64_t lost = 0;
  for (const RiscRun& run : op.runs) {
    kept += run.kept_markers;
    lost += run.lost_markers;
  }
  ops_.markers.set(row, kept);
  ops_.lost_markers.set(row, lost);
  return row;
}

void OpsAppender::add_host_op(uint64_t order, const HostOp& op) {
  const size_t row = ops_.append(OpKind::kHost, op.name);
  ops_.order.set(row, order);
  ops_.op_id.set(row, value_of(op.op_id));
  ops_.host_start_ns.set(row, op.start_ns);
  ops_.host_end_ns.set(row, op.end_ns);
  ops_.shared_time.set(row, op.shared_time);
  describer_.describe(row, &op.details, nullptr);
}

void OpsAppender::add_signpost(uint64_t order, const Signpost& signpost) {
  const size_t row = ops_.append(OpKind::kSignpost, signpost.name);
  ops_.order.set(row, order);
  ops_.host_start_ns.set(row, signpost.host_ns);
  ops_.shared_time.set(row, signpost.shared_time);
}

void OpsAppender::add_sync_point(const SyncPoint& point) {
  if (point.device < timelines_.size()) timelines_[point.device].add(point);
}

void OpsAppender::finish(const Findings& findings) {
  ops_.sort_launches();
  const Starts by_time = starts_of(ops_);
  add_gaps(ops_, by_time);
  std::vector<size_t> rows;
  rows.reserve(by_time.size());
  for (const auto& [device, start, row] : by_time) {
    if (ops_.kernel_begin_cycle[row]) rows.push_back(row);
  }
  share_bounds(ops_, rows);
  for (size_t row = 0; row < ops_.size(); ++row) {
    const auto device = static_cast<uint16_t>(ops_.device.or_zero(row));
    ops_.findings.set(row, findings.kinds_touching(ops_.serial.or_zero(row), device));
    if (const auto start = start_cycle(ops_, row); start && device < timelines_.size())
      ops_.start_ns.set(row, timelines_[device].ns_at(*start));
  }
  add_skews(ops_);
  opstamp::set_chip(ops_, run_.chip);
}

std::vector<DeviceClock> OpsAppender::clocks() const {
  std::vector<DeviceClock> clocks;
  for (size_t device = 0; device < timelines_.size(); ++device) {
    const std::optional<Estimate> offset = timelines_[device].offset_ns();
    if (!offset) continue;
    DeviceClock& clock =
        clocks.emplace_back(DeviceClock{static_cast<uint16_t>(device), offset->value, offset->error});
    if (const std::optional<Estimate> drift = timelines_[device].drift_ppm()) {
      clock.drift_ppm = drift->value;
      clock.drift_error_ppm = drift->error;
    }
  }
  return clocks;
}

void set_chip(Ops& ops, const Chip& chip) {
  const auto ns = [&](const auto& cycles) -> std::optional<double> {
    return cycles ? std::optional(static_cast<double>(to_ns(*cycles, chip))) : std::nullopt;
  };
  bool has_launches = false;
  for (size_t row = 0; row < ops.size(); ++row) {
    has_launches = has_launches || ops.kind(row) == OpKind::kDevice;
    ops.kernel_ns.set(row, ns(length_of(ops.kernel(row))));
    ops.gap_ns.set(row, ns(ops.gap_cycles[row]));
    ops.core_min_ns.set(row, ns(ops.core_min_cycles[row]));
    ops.core_max_ns.set(row, ns(ops.core_max_cycles[row]));
    ops.core_mean_ns.set(row, ns(ops.core_mean_cycles[row]));
    ops.host_ns.set(row, length_of({ops.host_start_ns[row], ops.host_end_ns[row]}));
  }
  // As in the ops CSV, only a launch speaks for its chip.
  if (!has_launches) return;
  const Chip ours;
  ops.chip = {.arch = chip.arch, .clock_mhz = mhz_of(chip), .cpu = chip.cpu == ours.cpu ? "" : chip.cpu};
  if (!has_harts(chip.arch) && chip.grid_x != 0) ops.chip.workers = chip.grid_x * chip.grid_y;
}

}  // namespace opstamp
