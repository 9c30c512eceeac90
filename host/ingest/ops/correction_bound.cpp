#include "host/ingest/ops/correction_bound.hpp"

#include <algorithm>

namespace opstamp {
namespace {

// A marker changes the code around it, usually by a load or a spill. This is the time of one load from L1.
constexpr uint64_t kRearrangedCyclesPerMarker = 8;
// The compiler keeps no value from memory in a register across a marker. Loading 16 again from L1 takes this
// long, as do three divisions that it could otherwise have done once. It is allowed on one RISC only.
constexpr uint64_t kRedoneCyclesPerMarker = 128;
// Those of the firmware and kernel zones are outside the kernel's code.
constexpr uint64_t kFirmwareMarkers = 4;

uint64_t markers_in_kernel(const RiscRun& run) {
  uint64_t markers = run.kept_markers - std::min(run.kept_markers, kFirmwareMarkers + run.totals.size());
  for (const Marker& total : run.totals) markers += 2 * uint64_t{total.sum.count};
  return markers;
}

}  // namespace

void CorrectionBound::add(const RiscRun& run) {
  if (!run.kernel.begin_cycle) return;
  cycles_ += run.kernel_overhead_cycles.value_or(0) + kRearrangedCyclesPerMarker * run.kept_markers;
  most_redone_cycles_ = std::max(most_redone_cycles_, kRedoneCyclesPerMarker * markers_in_kernel(run));
  // The profiler's work before each kernel moves the kernels' starts apart.
  const Cycles lead = length_of({run.firmware.begin_cycle, run.kernel.begin_cycle});
  longest_lead_cycles_ = std::max(longest_lead_cycles_, lead.value_or(0));
}

int64_t CorrectionBound::cycles(int64_t raw_cycles) const {
  return std::min(static_cast<int64_t>(cycles_ + most_redone_cycles_), raw_cycles) + longest_lead_cycles_;
}

void share_bounds(Ops& ops, std::span<const size_t> rows) {
  for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    Cycles sum = 0;
    uint64_t end_cycle = 0;
    const auto overlaps = [&](size_t row) {
      return ops.device[row] == ops.device[rows[begin]] && ops.kernel_begin_cycle.or_zero(row) < end_cycle;
    };
    do {
      const size_t row = rows[end++];
      const Cycles own = ops.corrected_error_cycles[row];
      sum = sum && own ? Cycles(*sum + *own) : std::nullopt;
      end_cycle = std::max(end_cycle, ops.kernel_end_cycle.or_zero(row));
    } while (end < rows.size() && overlaps(rows[end]));
    if (end - begin == 1) continue;
    for (const size_t row : rows.subspan(begin, end - begin)) ops.corrected_error_cycles.set(row, sum);
  }
}

}  // namespace opstamp
