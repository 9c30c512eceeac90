#include "host/store/schedule.hpp"

namespace opstamp {

void Schedule::add(CoreCoord core, uint64_t cycle, Risc who, SiteId name) {
  Hart& hart = harts_[core];
  if (cycle < hart.current.begin_cycle) return;
  hart.current.end_cycle = cycle;
  if (hart.current.who != kUnknown && cycle > hart.current.begin_cycle) {
    const bool goes_on = !hart.turns.empty() && hart.turns.back().who == hart.current.who &&
                         hart.turns.back().end_cycle == hart.current.begin_cycle;
    if (!goes_on) hart.turns.push_back(hart.current);
    hart.turns.back().end_cycle = cycle;
    hart.known.add(hart.current.begin_cycle, cycle);
    hart.by_track[hart.current.who].add(hart.current.begin_cycle, cycle);
  }
  hart.current = {cycle, cycle, who, name};
}

std::optional<uint64_t> Schedule::running_cycles(const RiscAddress& where, uint64_t begin_cycle,
                                                 uint64_t end_cycle) const {
  const auto hart = harts_.find(where.core);
  if (hart == harts_.end()) return end_cycle - begin_cycle;
  if (hart->second.known.cycles_between(begin_cycle, end_cycle) != end_cycle - begin_cycle)
    return std::nullopt;
  const auto track = hart->second.by_track.find(where.risc);
  return track == hart->second.by_track.end() ? 0 : track->second.cycles_between(begin_cycle, end_cycle);
}

}  // namespace opstamp
