#include "host/query/ops/op_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace opstamp {
namespace {

// The first begin and the last end of some intervals.
class Span {
 public:
  void add(const Interval& interval) {
    if (interval.begin_cycle) {
      first_ = std::min(first_.value_or(UINT64_MAX), *interval.begin_cycle);
      last_begin_ = std::max(last_begin_, *interval.begin_cycle);
      ++begins_;
    }
    if (interval.end_cycle) last_ = std::max(last_.value_or(0), *interval.end_cycle);
    is_open_ = is_open_ || (interval.begin_cycle && !interval.end_cycle);
  }

  Interval interval() const { return {first_, is_open_ ? std::nullopt : last_}; }
  Cycles length() const { return length_of(interval()); }
  Cycles spread_of_begins() const { return begins_ > 1 ? Cycles(last_begin_ - *first_) : std::nullopt; }

 private:
  std::optional<uint64_t> first_;
  std::optional<uint64_t> last_;
  uint64_t last_begin_ = 0;
  uint32_t begins_ = 0;
  bool is_open_ = false;
};

void add_core_figures(const std::map<CoreCoord, Span>& cores, OpRow& row) {
  double sum = 0;
  int count = 0;
  for (const auto& [core, span] : cores) {
    const Cycles cycles = span.length();
    if (!cycles) continue;
    row.core_kernel_min = std::min(row.core_kernel_min.value_or(INT64_MAX), *cycles);
    row.core_kernel_max = std::max(row.core_kernel_max.value_or(0), *cycles);
    sum += static_cast<double>(*cycles);
    ++count;
  }
  if (count > 0) row.core_kernel_mean = sum / count;
  row.core_count = cores.size();
}

void add_spans(std::span<const RiscRun> runs, OpRow& row) {
  Span firmware;
  Span kernel;
  Span movers;
  Span corrected;
  std::array<Span, index_of(Risc::kErisc) + 1> riscs;
  std::map<CoreCoord, Span> cores;
  auto last_core = cores.end();
  for (const RiscRun& run : runs) {
    const RiscAddress& where = run.origin.where;
    if (is_interrupt(where.risc)) continue;
    if (last_core == cores.end() || last_core->first != where.core)
      last_core = cores.try_emplace(cores.end(), where.core);
    Span& core = last_core->second;
    if (!run.clock_is_sound) continue;
    firmware.add(run.firmware);
    for (Span* span : {&kernel, &core, &riscs[index_of(where.risc)]}) span->add(run.kernel);
    if (where.risc <= Risc::kNcrisc || where.risc == Risc::kErisc) movers.add(run.kernel);
    Interval shortened{run.kernel.begin_cycle};
    if (const Cycles cycles = length_of(run.kernel); cycles && run.kernel_overhead_cycles) {
      shortened.end_cycle = *run.kernel.end_cycle - std::min<uint64_t>(*cycles, *run.kernel_overhead_cycles);
    }
    corrected.add(shortened);
    row.stall = std::max<int64_t>(row.stall.value_or(0), run.stall_cycles);
  }
  row.firmware = firmware.interval();
  row.kernel = kernel.interval();
  row.mover_begin_cycle = movers.interval().begin_cycle;
  row.first_to_last_start = kernel.spread_of_begins();
  row.corrected_kernel = corrected.length();
  std::ranges::transform(riscs, row.risc_kernel.begin(), &Span::length);
  add_core_figures(cores, row);
}

// Each gap runs from the kernel end of the op that started before, on the same device.
void add_gaps(std::vector<OpRow>& rows) {
  std::vector<OpRow*> by_time;
  for (OpRow& row : rows) {
    if (row.kernel.begin_cycle || row.firmware.begin_cycle) by_time.push_back(&row);
  }
  std::ranges::stable_sort(by_time, {}, [](const OpRow* row) {
    return std::pair(row->device, row->kernel.begin_cycle.value_or(row->firmware.begin_cycle.value_or(0)));
  });
  const OpRow* previous = nullptr;
  int64_t flush_cycles = 0;
  for (OpRow* row : by_time) {
    if (previous != nullptr && previous->device != row->device) previous = nullptr;
    if (row->kernel.begin_cycle) {
      const auto gap_to = [&](std::optional<uint64_t> begin) -> Cycles {
        if (!begin || (previous != nullptr && !previous->kernel.end_cycle)) return std::nullopt;
        return previous == nullptr ? 0 : static_cast<int64_t>(*begin - *previous->kernel.end_cycle);
      };
      row->op_to_op = gap_to(row->kernel.begin_cycle);
      row->op_to_op_movers = gap_to(row->mover_begin_cycle);
      if (row->op_to_op) row->flush_before = std::max<int64_t>(0, std::min(flush_cycles, *row->op_to_op));
      previous = row;
      flush_cycles = 0;
    }
    flush_cycles = static_cast<int64_t>(static_cast<uint64_t>(flush_cycles) + row->flush_after.value_or(0));
  }
}

// `rows` are those of one launch.
void add_skew(std::span<OpRow> rows) {
  std::vector<Estimate> starts;
  for (const OpRow& row : rows) {
    if (row.start_ns) starts.push_back(*row.start_ns);
  }
  if (starts.size() < 2) return;
  const auto [first, last] = std::ranges::minmax(starts, {}, &Estimate::value);
  const Estimate skew{last.value - first.value, 2 * std::ranges::max(starts, {}, &Estimate::error).error};
  for (OpRow& row : rows) row.start_skew_ns = skew;
}

}  // namespace

Cycles length_of(const Interval& interval) {
  if (!interval.begin_cycle || !interval.end_cycle) return std::nullopt;
  const auto cycles = static_cast<int64_t>(*interval.end_cycle - *interval.begin_cycle);
  return cycles >= 0 ? Cycles(cycles) : std::nullopt;
}

int64_t to_ns(int64_t cycles, uint32_t clock_mhz) {
  const __int128 scaled = (cycles < 0 ? -__int128{cycles} : __int128{cycles}) * 1000;
  __int128 ns = scaled / clock_mhz;
  const __int128 twice_rest = scaled % clock_mhz * 2;
  if (twice_rest > clock_mhz || (twice_rest == clock_mhz && ns % 2 == 1)) ++ns;
  const auto size = static_cast<int64_t>(std::min<__int128>(ns, INT64_MAX));
  return cycles < 0 ? -size : size;
}

int64_t to_ns(double cycles, uint32_t clock_mhz) {
  return std::llrint(std::clamp(cycles * 1000 / clock_mhz, -9e18, 9e18));
}

Cycles OpTable::total_of(std::span<const RiscRun> runs, Risc risc, std::string_view name) const {
  std::optional<uint64_t> sum;
  for (const RiscRun& run : runs) {
    if (run.origin.where.risc != risc) continue;
    for (const Marker& total : run.totals) {
      if ((*sites_)[total.site].name != name || total.trust != Trust::kExact) continue;
      sum = sum.value_or(0) + total.value;
    }
  }
  return sum;
}

void OpTable::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  has_host_ = !run.is_from_dump;
  rows_.clear();
  timelines_.assign(run.devices, Timeline(run.chip.clock_mhz));
}

void OpTable::sync_point(const SyncPoint& point) {
  if (point.device < timelines_.size()) timelines_[point.device].add(point);
}

std::vector<DeviceClock> OpTable::clocks() const {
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

void OpTable::op(const OpRecord& op) {
  if (are_only_interrupts(op.runs)) return;
  OpRow& row = rows_.emplace_back(OpRow{op.order, OpRow::Type::kDevice, op.launch.name, op.launch.op_id,
                                        op.launch.serial, op.device, op.launch.trace_id, op.launch.replay,
                                        op.launch.program_hash, op.launch.is_cache_hit});
  row.dispatcher = op.dispatcher_cycles;
  if (op.end != nullptr && has_host_) {
    row.host_start_ns = op.end->host_start_ns;
    row.host_end_ns = op.end->host_end_ns;
    row.shared_time = op.end->enqueue;
    row.flush_after = op.end->flush_cycles;
  }
  const OpDetails& details = op.launch.details;
  if (!details.inputs.empty() || !details.outputs.empty() || !details.attributes.empty() ||
      details.operations + details.moved_bytes > 0) {
    row.details = std::make_shared<OpDetails>(details);
  }
  add_spans(op.runs, row);
  row.wait_front = total_of(op.runs, Risc::kTrisc0, "CB-COMPUTE-WAIT-FRONT");
  row.reserve_back = total_of(op.runs, Risc::kTrisc2, "CB-COMPUTE-RESERVE-BACK");
  for (const RiscRun& run : op.runs) {
    row.markers += run.kept_markers;
    row.lost_markers += run.lost_markers;
  }
}

void OpTable::host_op(uint64_t order, const HostOp& op) {
  rows_.push_back({.order = order,
                   .type = OpRow::Type::kHost,
                   .name = op.name,
                   .op_id = op.op_id,
                   .details = std::make_shared<OpDetails>(op.details),
                   .host_start_ns = op.start_ns,
                   .host_end_ns = op.end_ns,
                   .shared_time = op.shared_time});
}

void OpTable::signpost(uint64_t order, const Signpost& signpost) {
  rows_.push_back({.order = order,
                   .type = OpRow::Type::kSignpost,
                   .name = signpost.name,
                   .host_start_ns = signpost.host_ns,
                   .shared_time = signpost.shared_time});
}

std::vector<OpRow> OpTable::take_rows(const Findings& findings) {
  const auto order = [](const OpRow& row) { return std::pair(row.order, row.device); };
  if (!std::ranges::is_sorted(rows_, {}, order)) std::ranges::stable_sort(rows_, {}, order);
  add_gaps(rows_);
  for (OpRow& row : rows_) {
    row.findings = findings.kinds_touching(row.serial, row.device);
    const std::optional<uint64_t> start =
        row.kernel.begin_cycle ? row.kernel.begin_cycle : row.firmware.begin_cycle;
    if (start && row.device < timelines_.size()) row.start_ns = timelines_[row.device].ns_at(*start);
  }
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto end =
        std::find_if(first, rows_.end(), [&](const OpRow& row) { return row.order != first->order; });
    add_skew({std::exchange(first, end), end});
  }
  return std::move(rows_);
}

}  // namespace opstamp
