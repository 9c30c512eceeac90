#include "host/ingest/harts/launch_match.hpp"

namespace opstamp::harts {

Match match_out_of_turn(LaunchList& list, uint32_t hart, LaunchList::Entry due, OpId op_id,
                        std::span<const OpId> ahead) {
  Match best{list.end(), false};
  std::optional<size_t> best_score;
  // How many of the next ops would then be the ones that are due. The first of equals wins.
  const auto consider = [&](const Match& match) {
    size_t score = 0;
    for (auto next = match.moves_on ? list.next(hart, match.entry->first + 1) : due;
         score < ahead.size() && next != list.end(); next = list.next(hart, next->first + 1)) {
      if (next == match.entry) continue;
      if (next->second.op_id != ahead[score]) break;
      ++score;
    }
    if (score > best_score) std::tie(best, best_score) = std::pair(match, score);
  };
  if (const auto late = list.next(hart, 0, op_id); late != list.end() && late->first < due->first)
    consider({late, false});
  const auto later = list.next(hart, due->first, op_id);
  const bool is_next = later != list.end() && later == list.next(hart, due->first + 1);
  // An op that is listed again further on may as well be a repeat, which is likelier than several skips.
  const bool ran_before = list.nearest(due->first, op_id) != later;
  if (later != list.end() && ran_before && !is_next && !ahead.empty()) consider({list.end(), false});
  if (later != list.end()) consider({later, true});
  if (is_next) consider({later, false});
  consider({due, true});
  if (later != list.end() && !ran_before) consider({later, false});
  consider({list.end(), false});
  return best;
}

LaunchList::Entry match_after_loss(LaunchList& list, uint32_t hart, LaunchList::Key from, uint64_t forgotten,
                                   OpId op_id, bool is_sure) {
  auto entry = list.next(hart, from);
  auto before = list.end();
  uint64_t distance = 0;
  for (; forgotten != 0 && entry != list.end(); --forgotten, entry = list.next(hart, entry->first + 1)) {
    if (entry->second.op_id == op_id) std::tie(before, distance) = std::pair(entry, forgotten);
  }
  if (entry == list.end()) return before;
  const auto after = list.next(hart, entry->first, op_id);
  if (after == list.end() || before == list.end() || !is_sure) return after != list.end() ? after : before;
  for (; distance != 0 && entry != after; --distance) entry = list.next(hart, entry->first + 1);
  return entry == after ? after : before;
}

}  // namespace opstamp::harts
