#include "host/query/explain/occupancy.hpp"

#include <algorithm>

namespace opstamp::explain {

void each_occupancy(const Subject& subject, const std::function<void(const Occupancy&)>& visit) {
  std::map<CoreCoord, std::vector<StepCursor>> cores;
  for (const WaitGraph::Run& run : subject.op.runs) cores[run.where.core].emplace_back(subject.graph, run);
  const auto next_cycle = [](StepCursor& cursor) {
    while (cursor.step() != nullptr &&
           !(cursor.step()->kind == RiscStep::kSignal && cursor.step()->object.is_buffer()))
      cursor.next();
    return cursor.step() != nullptr ? cursor.step()->begin_cycle : UINT64_MAX;
  };
  for (auto& [core, cursors] : cores) {
    std::map<SyncObject, int64_t> counts;
    for (auto next = cursors.begin();
         next_cycle(*(next = std::ranges::min_element(cursors, {}, next_cycle))) != UINT64_MAX;
         next->next()) {
      const RiscStep& signal = *next->step();
      int64_t& count = counts[signal.object];
      count = signal.adds ? count + signal.count : signal.count;
      const uint32_t index = signal.object.index;
      const int64_t pages = counts[{SyncObject::kPushed, index}] - counts[{SyncObject::kPopped, index}];
      visit({core, index, signal.begin_cycle, static_cast<uint64_t>(std::max<int64_t>(pages, 0))});
    }
    cursors.clear();
  }
}

}  // namespace opstamp::explain
