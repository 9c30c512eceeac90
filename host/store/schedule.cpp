#include "host/store/schedule.hpp"

#include <algorithm>

namespace opstamp {

void Schedule::Stretches::add(const Turn& turn) {
  if (!all.empty() && all.back().end_cycle == turn.begin_cycle) {
    all.back().end_cycle = turn.end_cycle;
  } else {
    all.push_back({turn.begin_cycle, turn.end_cycle, cycles_until(turn.begin_cycle)});
  }
}

uint64_t Schedule::Stretches::cycles_until(uint64_t cycle) const {
  const auto after = std::ranges::upper_bound(all, cycle, {}, &Stretch::begin_cycle);
  if (after == all.begin()) return 0;
  const Stretch& last = *(after - 1);
  return last.cycles_before + std::min(cycle, last.end_cycle) - last.begin_cycle;
}

void Schedule::add(CoreCoord core, uint64_t cycle, Risc who, SiteId name) {
  Hart& hart = harts_[core];
  if (cycle < hart.current.begin_cycle) return;
  hart.current.end_cycle = cycle;
  if (hart.current.who != kUnknown && cycle > hart.current.begin_cycle) {
    const bool goes_on = !hart.turns.empty() && hart.turns.back().who == hart.current.who &&
                         hart.turns.back().end_cycle == hart.current.begin_cycle;
    if (!goes_on) hart.turns.push_back(hart.current);
    hart.turns.back().end_cycle = cycle;
    hart.known.add(hart.current);
    hart.by_track[hart.current.who].add(hart.current);
  }
  hart.current = {cycle, cycle, who, name};
}

std::optional<uint64_t> Schedule::running_cycles(const RiscAddress& where, uint64_t begin_cycle,
                                                 uint64_t end_cycle) const {
  const auto hart = harts_.find(where.core);
  if (hart == harts_.end()) return end_cycle - begin_cycle;
  const auto cycles_in = [&](const Stretches& stretches) {
    return stretches.cycles_until(end_cycle) - stretches.cycles_until(begin_cycle);
  };
  if (cycles_in(hart->second.known) != end_cycle - begin_cycle) return std::nullopt;
  const auto track = hart->second.by_track.find(where.risc);
  return track == hart->second.by_track.end() ? 0 : cycles_in(track->second);
}

}  // namespace opstamp
