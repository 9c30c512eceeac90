#include "host/query/report/balances.hpp"

#include <algorithm>
#include <vector>
#include "host/base/track_names.hpp"

#include "host/base/tensor/placement.hpp"
#include "host/store/core_spans.hpp"

namespace opstamp::report {
namespace {

// The cores that ran a kernel, or none if any kernel lacks its end.
std::vector<CoreSpan> finished_cores(std::span<const RiscRun> runs) {
  std::vector<CoreSpan> cores = core_spans(runs);
  std::erase_if(cores, [](const CoreSpan& core) { return core.runs.empty() || core.core == kDispatchCore; });
  for (const CoreSpan& core : cores) {
    if (std::ranges::any_of(core.runs, [](const RiscRun* run) { return !length_of(run->kernel); })) return {};
  }
  return cores;
}

double kernel_cycles(const RiscRun* run) { return static_cast<double>(length_of(run->kernel).value_or(0)); }

using Waits = std::map<std::string_view, double>;

// Returns the run's own waiting, in cycles.
double add_waits(const RiscRun* run, const SiteTable& sites, Waits& waits) {
  double cycles = 0;
  for (const Marker& total : run->totals) {
    if (sites[total.site].role != Role::kWait || total.trust != Trust::kExact) continue;
    waits[sites[total.site].name] += static_cast<double>(total.value);
    cycles += static_cast<double>(total.value);
  }
  return std::min(cycles, kernel_cycles(run));
}

std::optional<TimeSplit> split_time(const CoreSpan& core, const SiteTable& sites, const RunInfo& info) {
  // Our firmware times every wait, so a kernel of ours with no wait total has not waited.
  const bool records_waits = info.profiled && info.chip.arch == Chip().arch;
  const auto computes = [&](const RiscRun* run) { return is_trisc(run->origin.where.risc, info); };
  const bool has_trisc = std::ranges::any_of(core.runs, computes);
  Waits waits;
  double total = 0;
  double waiting = 0;
  for (const RiscRun* run : core.runs) {
    if (has_trisc && !computes(run)) continue;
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

std::optional<PageShare> share_pages(const OpDetails& details, std::span<const CoreSpan> cores,
                                     CoreCoord slowest) {
  for (const auto* tensors : {&details.outputs, &details.inputs}) {
    const auto tensor = std::ranges::find(*tensors, Memory::kL1, &TensorInfo::memory);
    if (tensor == tensors->end()) continue;
    try {
      const Placement placement(tensor->spec);
      double pages = 0;
      for (const CoreSpan& core : cores) pages += static_cast<double>(placement.pages_on(core.core));
      return PageShare{tensor->name, placement.pages_on(slowest), pages / static_cast<double>(cores.size())};
    } catch (const InvalidSpec&) {
      return std::nullopt;  // The times still hold.
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<CoreBalance> balance_of(const OpRecord& op, const RunInfo& info, const SiteTable& sites) {
  const std::vector<CoreSpan> cores = finished_cores(op.runs);
  if (cores.empty()) return std::nullopt;
  const auto span_ns = [&](const CoreSpan& core) {
    return static_cast<double>(length_of(core.kernel).value_or(0)) * 1000 / std::max(mhz_of(info.chip), 1e-6);
  };
  const auto busy_cycles = [&](const RiscRun* run) {
    Waits waits;
    return kernel_cycles(run) - add_waits(run, sites, waits);
  };
  const CoreSpan& slowest = *std::ranges::max_element(cores, {}, span_ns);
  double sum_ns = 0;
  for (const CoreSpan& core : cores) sum_ns += span_ns(core);
  const Risc slowest_risc = std::ranges::max(slowest.runs, {}, kernel_cycles)->origin.where.risc;
  const Risc busiest_risc = std::ranges::max(slowest.runs, {}, busy_cycles)->origin.where.risc;
  return CoreBalance{.slowest_core = slowest.core,
                     .slowest_risc = slowest_risc,
                     .busiest_risc = busiest_risc,
                     .cores = cores.size(),
                     .slowest_ns = span_ns(slowest),
                     .mean_ns = sum_ns / static_cast<double>(cores.size()),
                     .fastest_ns = span_ns(*std::ranges::min_element(cores, {}, span_ns)),
                     .pages = share_pages(op.launch.details, cores, slowest.core),
                     .split = split_time(slowest, sites, info),
                     .slowest_name = name_of(slowest.core, info),
                     .slowest_risc_name = std::string(name_of(slowest_risc, info)),
                     .busiest_risc_name = std::string(name_of(busiest_risc, info))};
}

void Balances::launch(const Store& store, const OpRecord& op) {
  if (const std::optional<CoreBalance> balance = balance_of(op, store.profile.run, store.profile.sites))
    set(op.launch.serial, op.device, *balance);
}

void Balances::set(uint32_t serial, uint16_t device, const CoreBalance& balance) {
  const PageShare pages = balance.pages.value_or(PageShare{});
  const TimeSplit split = balance.split.value_or(TimeSplit{});
  rows_.set(serial, device,
            {balance.slowest_ns, balance.mean_ns, balance.fastest_ns, pages.on_slowest, pages.mean,
             split.compute_percent, split.wait_percent, names_.number_of(pages.tensor),
             names_.number_of(split.longest_wait), names_.number_of(balance.slowest_name),
             names_.number_of(balance.slowest_risc_name), names_.number_of(balance.busiest_risc_name),
             static_cast<uint32_t>(balance.cores), balance.slowest_core, balance.slowest_risc,
             balance.busiest_risc, balance.pages.has_value(), balance.split.has_value()});
}

std::optional<CoreBalance> Balances::find(uint32_t serial, uint16_t device) const {
  const Row* row = rows_.find(serial, device);
  if (row == nullptr) return std::nullopt;
  CoreBalance balance{row->slowest_core, row->slowest_risc, row->busiest_risc, row->cores,
                      row->slowest_ns,   row->mean_ns,      row->fastest_ns};
  balance.slowest_name = names_[row->slowest_name];
  balance.slowest_risc_name = names_[row->slowest_risc_name];
  balance.busiest_risc_name = names_[row->busiest_risc_name];
  if (row->has_pages) balance.pages = {names_[row->tensor], row->pages_on_slowest, row->mean_pages};
  if (row->has_split) balance.split = {row->compute_percent, row->wait_percent, names_[row->longest_wait]};
  return balance;
}

}  // namespace opstamp::report
