#include "host/store/core_spans.hpp"

#include <algorithm>

namespace opstamp {

std::vector<CoreSpan> core_spans(std::span<const RiscRun> runs) {
  std::vector<const RiscRun*> sorted;
  sorted.reserve(runs.size());
  for (const RiscRun& run : runs) {
    if (!is_interrupt(run.origin.where.risc)) sorted.push_back(&run);
  }
  const auto core_of_run = [](const RiscRun* run) { return run->origin.where.core; };
  if (!std::ranges::is_sorted(sorted, {}, core_of_run)) std::ranges::stable_sort(sorted, {}, core_of_run);
  std::vector<CoreSpan> cores;
  Hull kernels;
  for (const RiscRun* run : sorted) {
    if (cores.empty() || cores.back().core != core_of_run(run)) {
      cores.push_back({core_of_run(run)});
      cores.back().runs.reserve(kRiscs.size());
      kernels = {};
    }
    if (!run->clock_is_sound) continue;
    kernels.add(run->kernel);
    cores.back().kernel = kernels.interval();
    if (run->kernel.begin_cycle) cores.back().runs.push_back(run);
  }
  return cores;
}

}  // namespace opstamp
