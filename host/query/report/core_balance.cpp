#include "host/query/report/core_balance.hpp"

#include <algorithm>
#include <vector>

#include "host/base/tensor/placement.hpp"

namespace opstamp::report {
namespace {

constexpr auto kWaitZones = std::to_array<std::string_view>(
    {"DMA-READ-BARRIER", "DMA-WRITE-BARRIER", "SEMAPHORE-WAIT", "TRISC-SYNC", "CB-WAIT-FRONT",
     "CB-RESERVE-BACK", "CB-COMPUTE-WAIT-FRONT", "CB-COMPUTE-RESERVE-BACK"});

struct CoreRuns {
  uint64_t begin_cycle = UINT64_MAX;
  uint64_t end_cycle = 0;
  std::vector<const RiscRun*> runs;

  double cycles() const { return static_cast<double>(end_cycle - begin_cycle); }
};
using RunsByCore = std::map<CoreCoord, CoreRuns>;

RunsByCore group_by_core(std::span<const RiscRun> runs) {
  RunsByCore cores;
  for (const RiscRun& run : runs) {
    if (!run.clock_is_sound || !run.kernel.begin_cycle || run.origin.where.core == kDispatchCore) continue;
    if (!run.kernel.end_cycle || *run.kernel.end_cycle < *run.kernel.begin_cycle) return {};
    CoreRuns& core = cores[run.origin.where.core];
    core.begin_cycle = std::min(core.begin_cycle, *run.kernel.begin_cycle);
    core.end_cycle = std::max(core.end_cycle, *run.kernel.end_cycle);
    core.runs.push_back(&run);
  }
  return cores;
}

double kernel_cycles(const RiscRun* run) {
  return static_cast<double>(*run->kernel.end_cycle - *run->kernel.begin_cycle);
}

using Waits = std::map<std::string_view, double>;

// Returns the run's own waiting, in cycles.
double add_waits(const RiscRun* run, const SiteTable& sites, Waits& waits) {
  double cycles = 0;
  for (const Marker& total : run->totals) {
    const auto* const zone = std::ranges::find(kWaitZones, sites[total.site].name);
    if (zone == kWaitZones.end()) continue;
    waits[*zone] += static_cast<double>(total.value);
    cycles += static_cast<double>(total.value);
  }
  return std::min(cycles, kernel_cycles(run));
}

std::optional<TimeSplit> split_time(const CoreRuns& core, const SiteTable& sites, bool records_waits) {
  const auto is_trisc = [](const RiscRun* run) {
    return run->origin.where.risc >= Risc::kTrisc0 && run->origin.where.risc <= Risc::kTrisc2;
  };
  const bool has_trisc = std::ranges::any_of(core.runs, is_trisc);
  Waits waits;
  double total = 0;
  double waiting = 0;
  for (const RiscRun* run : core.runs) {
    if (has_trisc && !is_trisc(run)) continue;
    // tt-metal times the waits of only some RISCs.
    if (!records_waits && run->totals.empty()) continue;
    if (run->is_damaged) return std::nullopt;
    total += kernel_cycles(run);
    waiting += add_waits(run, sites, waits);
    // Totals come last, so they may be among the markers that were lost.
    if (run->lost_markers > 0 && run->totals.empty()) return std::nullopt;
  }
  if (total == 0 || (waits.empty() && !records_waits)) return std::nullopt;
  const auto longest = std::ranges::max_element(waits, {}, &Waits::value_type::second);
  return TimeSplit{100 * (total - waiting) / total, 100 * waiting / total,
                   std::string(waits.empty() ? "" : longest->first)};
}

std::optional<PageShare> share_pages(const OpDetails& details, const RunsByCore& cores, CoreCoord slowest) {
  for (const auto* tensors : {&details.outputs, &details.inputs}) {
    const auto tensor = std::ranges::find(*tensors, Memory::kL1, &TensorInfo::memory);
    if (tensor == tensors->end()) continue;
    try {
      const Placement placement(tensor->spec);
      double pages = 0;
      for (const auto& core : cores) pages += static_cast<double>(placement.pages_on(core.first));
      return PageShare{tensor->name, placement.pages_on(slowest), pages / static_cast<double>(cores.size())};
    } catch (const InvalidSpec&) {
      return std::nullopt;  // The times still hold.
    }
  }
  return std::nullopt;
}

}  // namespace

void BalanceSink::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  clock_mhz_ = std::max(run.chip.clock_mhz, 1U);
  records_waits_ = run.profiled && run.chip.arch == Chip().arch;
  launches_.clear();
}

void BalanceSink::op(const OpRecord& op) {
  const RunsByCore cores = group_by_core(op.runs);
  if (cores.empty()) return;
  const auto span_ns = [&](const auto& core) { return core.second.cycles() * 1000 / clock_mhz_; };
  const auto busy_cycles = [&](const RiscRun* run) {
    Waits waits;
    return kernel_cycles(run) - add_waits(run, *sites_, waits);
  };
  const auto slowest = std::ranges::max_element(cores, {}, span_ns);
  const std::vector<const RiscRun*>& runs = slowest->second.runs;
  double sum_ns = 0;
  for (const auto& core : cores) sum_ns += span_ns(core);
  launches_[{op.launch.serial, op.device}] = {
      .slowest_core = slowest->first,
      .slowest_risc = (*std::ranges::max_element(runs, {}, kernel_cycles))->origin.where.risc,
      .busiest_risc = (*std::ranges::max_element(runs, {}, busy_cycles))->origin.where.risc,
      .cores = cores.size(),
      .slowest_ns = span_ns(*slowest),
      .mean_ns = sum_ns / static_cast<double>(cores.size()),
      .fastest_ns = span_ns(*std::ranges::min_element(cores, {}, span_ns)),
      .pages = share_pages(op.launch.details, cores, slowest->first),
      .split = split_time(slowest->second, *sites_, records_waits_)};
}

std::optional<CoreBalance> BalanceSink::find(uint32_t serial, uint16_t device) const {
  const auto found = launches_.find({serial, device});
  return found == launches_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace opstamp::report
