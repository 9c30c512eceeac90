#include "host/store/core_spans.hpp"

#include <algorithm>

namespace opstamp {

std::vector<CoreSpan> core_spans(std::span<const RiscRun> runs) {
  std::vector<const RiscRun*> sorted;
  sorted.reserve(runs.size());
  for (const RiscRun& run : runs) {
    if (!is_guest(run)) sorted.push_back(&run);
  }
  const auto core_of_run = [](const RiscRun* run) { return run->origin.where.core; };
  if (!std::ranges::is_sorted(sorted, {}, core_of_run)) std::ranges::stable_sort(sorted, {}, core_of_run);
  std::vector<CoreSpan> cores;
  for (auto next = sorted.begin(); next != sorted.end();) {
    CoreSpan& span = cores.emplace_back(CoreSpan{core_of_run(*next)});
    span.runs.reserve(kRiscs.size());
    Hull kernels;
    for (; next != sorted.end() && core_of_run(*next) == span.core; ++next) {
      if (!(*next)->clock_is_sound) continue;
      kernels.add((*next)->kernel);
      if ((*next)->kernel.begin_cycle) span.runs.push_back(*next);
    }
    span.kernel = kernels.interval();
  }
  return cores;
}

}  // namespace opstamp
