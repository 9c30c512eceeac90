#include "host/ingest/harts/id_check.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "host/base/hart_set.hpp"
#include "host/base/text.hpp"

namespace opstamp::harts {
namespace {

// In a live capture, a launch is missing once its hart has run this many later ones.
constexpr uint64_t kOpsUntilMissing = 16;

uint32_t hart_of(const HartOp& op) { return hart_on(op.where.core); }
uint32_t count_of(uint64_t harts) { return std::popcount(harts); }

}  // namespace

void IdCheck::expect(Key key, SentLaunch launch) {
  ++listed_;
  listed_without_harts_ += launch.names_harts() ? 0 : 1;
  listed_by_count_ += launch.harts == 0 && launch.hart_count != 0 ? 1 : 0;
  if (launch.harts == 0) {
    Unplaced& unplaced = unplaced_[launch.op_id];
    ++unplaced.launches;
    unplaced.has_counts = unplaced.has_counts && launch.hart_count != 0;
  }
  list_.add(key, std::move(launch));
  if (options_.is_live && options_.has_serials) list_.prune();
}

void IdCheck::set_harts(uint64_t possible, uint64_t started, uint64_t with_tasks) {
  possible_harts_ = possible;
  started_harts_ = started;
  harts_with_tasks_ = with_tasks;
}

// Whether the launch is for this very task.
bool IdCheck::is_sure(const SentLaunch& launch, uint32_t hart) const {
  return (harts_with_lanes_ & bit_of_hart(hart)) == 0 &&
         (launch.harts != 0 || (launch.hart_count != 0 && launch.hart_count >= count_of(started_harts_)));
}

IdCheck::Entry IdCheck::due_in(Lane& lane, uint32_t hart) {
  const Entry due = list_.next(hart, lane.due);
  if (due != list_.end()) lane.due = due->first;
  return due;
}

void IdCheck::count(const HartOp& op) {
  const auto found = unplaced_.find(op.op_id);
  if (found == unplaced_.end() || found->second.launches < 2) return;
  ++found->second.runs;
  ++found->second.runs_by_hart[hart_of(op)];
}

// Null unless the other harts' runs decide which of several launches the op was.
const IdCheck::Unplaced* IdCheck::repeats_of(const HartOp& op) const {
  const auto found = unplaced_.find(op.op_id);
  const bool is_in_doubt = found != unplaced_.end() && found->second.launches > 1 && !is_by_serial(op);
  return is_in_doubt && count_of(possible_harts_) > 1 ? &found->second : nullptr;
}

// The list has the op's id several times, with no number of harts. A hart that ran it as often was in each
// launch. Otherwise its run shares a launch only with runs that it overlaps, if there are runs to spare.
IdCheck::Entry IdCheck::choose_repeat(Entry first, const HartOp& op) {
  const Unplaced* repeats = repeats_of(op);
  if (repeats == nullptr || first == list_.end() || first->second.names_harts()) return first;
  const auto own = repeats->runs_by_hart.find(hart_of(op));
  if (own == repeats->runs_by_hart.end() || own->second >= repeats->launches) return first;
  for (Entry entry = first; entry != list_.end();
       entry = list_.next(hart_of(op), entry->first + 1, op.op_id)) {
    if (entry->second.seen == 0) return entry;
    if (repeats->runs > repeats->launches && op.begin_cycle <= entry->second.end_cycle) return entry;
  }
  return first;
}

bool IdCheck::can_join(const std::deque<std::shared_ptr<HartOp>>& ops, bool are_all) {
  const HartOp& op = *ops.front();
  const uint64_t bit = bit_of_hart(hart_of(op));
  const auto [lane, is_new] = lanes_.try_emplace(op.where);
  if (is_new) harts_with_lanes_ |= std::exchange(harts_with_ops_, harts_with_ops_ | bit) & bit;
  const Unplaced* repeats = are_all ? nullptr : repeats_of(op);
  if (repeats != nullptr && (!repeats->has_counts || op.begin_cycle > horizon_cycle_)) return false;
  if (are_all || ops.size() > kOpsAhead || is_by_serial(op)) return true;
  const Entry due = due_in(lane->second, hart_of(op));
  return due == list_.end() || due->second.op_id == op.op_id || !is_sure(due->second, hart_of(op));
}

void IdCheck::report(FindingKind kind, const RiscAddress& where, const SentLaunch* launch, const HartOp* op,
                     std::string_view text) {
  Finding finding = finding_at(kind, where, text);
  if (op != nullptr)
    std::tie(finding.op_id, finding.actual, finding.serial) = std::tuple(op->op_id, op->op_id, op->serial);
  if (launch != nullptr) finding.op_id = finding.expected = launch->op_id;
  if (launch != nullptr && op == nullptr) finding.serial = launch->serial;
  findings_.add(std::move(finding));
}

// The launches up to `until`, or else the next ones, were lost from the buffer or never run. Only their
// number can be checked.
void IdCheck::pass_forgotten(Lane& lane, const RiscAddress& where, uint64_t forgotten,
                             std::optional<Key> until) {
  const uint32_t hart = hart_on(where.core);
  LostOps::Gap gap{hart, lane.due, until.value_or(UINT64_MAX), forgotten};
  std::vector<Entry> sure;
  bool are_all_sure = true;
  for (Entry entry = list_.next(hart, lane.due); entry != list_.end() && entry->first < gap.end;
       entry = list_.next(hart, entry->first + 1)) {
    if (!until && sure.size() == forgotten) break;
    is_sure(entry->second, hart) ? sure.push_back(entry) : void(are_all_sure = false);
  }
  if (sure.size() > forgotten) {
    lost_ops_.report_missing(where, sure.front()->second, sure.back()->second, sure.size() - forgotten);
  } else if (sure.size() < forgotten && are_all_sure) {
    lost_ops_.report_extra(where, forgotten - sure.size());
  }
  gap.ops -= std::min<uint64_t>(gap.ops, sure.size());
  if (gap.ops != 0 && !are_all_sure) lost_ops_.add(gap);
  lane.due = std::max(lane.due, until.value_or(sure.empty() ? 0 : sure.back()->first + 1));
  forgotten_ += forgotten;
  for (const Entry entry : sure) {
    entry->second.lost |= bit_of_hart(hart);
    settle_if_done(entry);
  }
}

Match IdCheck::match(Lane& lane, const std::deque<std::shared_ptr<HartOp>>& ops) {
  const HartOp& op = *ops.front();
  const uint32_t hart = hart_of(op);
  Entry due = due_in(lane, hart);
  if (op.forgotten_before != 0 && !options_.lists_only_rows) {
    const Entry next = is_by_serial(op)
                           ? list_.at(op.launch_serial)
                           : match_after_loss(list_, hart, lane.due, op.forgotten_before, op.op_id,
                                              due != list_.end() && is_sure(due->second, hart));
    pass_forgotten(lane, op.where, op.forgotten_before,
                   next == list_.end() ? std::nullopt : std::optional(next->first));
    due = due_in(lane, hart);
  }
  if (is_by_serial(op)) {
    const Entry entry = list_.at(op.launch_serial);
    return {entry != list_.end() && LaunchList::is_open_to(entry->second, hart) ? entry : list_.end()};
  }
  if (due != list_.end() && due->second.op_id == op.op_id) return {choose_repeat(due, op)};
  if (due != list_.end() && is_sure(due->second, hart)) {
    std::vector<OpId> ahead;
    for (size_t i = 1; i < ops.size() && i <= kOpsAhead && ops[i]->forgotten_before == 0; ++i)
      ahead.push_back(ops[i]->op_id);
    return match_out_of_turn(list_, hart, due, op.op_id, ahead);
  }
  const Entry later = list_.next(hart, lane.due, op.op_id);
  return {choose_repeat(later != list_.end() ? later : list_.next(hart, 0, op.op_id), op)};
}

void IdCheck::pass_over(Lane& lane, const HartOp& op, Key until) {
  const uint32_t hart = hart_of(op);
  for (Entry entry = list_.next(hart, lane.due); entry != list_.end() && entry->first < until;
       entry = list_.next(hart, entry->first + 1)) {
    if (!is_sure(entry->second, hart)) continue;
    seen_instead_[{entry->first, hart}] =
        lane.last_id ? fmt::format("it went from op {} to op {}", value_of(*lane.last_id), value_of(op.op_id))
                     : fmt::format("it began with op {}", value_of(op.op_id));
    if (options_.is_live && entry->second.harts != 0 && (harts_with_tasks_ & bit_of_hart(hart)) == 0)
      lane.passed.emplace_back(entry->first, lane.ops);
  }
  lane.due = std::max(lane.due, until + 1);
}

void IdCheck::take(Lane& lane, const HartOp& op, Entry entry) {
  SentLaunch& launch = entry->second;
  const uint32_t hart = hart_of(op);
  if (launch.op_id != op.op_id) {
    report(FindingKind::kOpIdMismatch, op.where, &launch, &op,
           fmt::format("expected {}, but the firmware stamped op {}", describe_sent(launch),
                       value_of(op.op_id)));
  }
  // Where other harts may run an op that is listed twice, nothing says which of the two this was.
  const bool has_known_place = is_by_serial(op) || is_sure(launch, hart) || !list_.is_repeated(entry);
  if (launch.names_harts() && has_known_place) {
    if (lane.last && lane.last->first > entry->first) {
      report(FindingKind::kLaunchOrder, op.where, &launch, &op,
             fmt::format("{} ran after op {}, but was sent before it", describe_sent(launch),
                         value_of(lane.last->second)));
    }
    lane.last = {entry->first, launch.op_id};
  }
  if (std::exchange(lane.last_key, entry->first) > entry->first) harts_out_of_order_ |= bit_of_hart(hart);
  launch.seen |= bit_of_hart(hart);
  launch.end_cycle = std::max(launch.end_cycle, op.end_cycle.value_or(UINT64_MAX));
  seen_instead_.erase({entry->first, hart});
  ++joined_;
  joined_by_serial_ += is_by_serial(op) ? 1 : 0;
  settle_if_done(entry);
}

void IdCheck::report_unsent(const HartOp& op, Key due) {
  const Entry entry = is_by_serial(op) ? list_.at(op.launch_serial) : list_.nearest(due, op.op_id);
  const std::string ran = fmt::format("op {}{}", value_of(op.op_id),
                                      is_by_serial(op) ? fmt::format(" as launch {}", op.launch_serial) : "");
  if (entry == list_.end())
    return report(FindingKind::kUnexpectedLaunch, op.where, nullptr, &op,
                  "ran " + ran + ", which it was not sent");
  const SentLaunch& launch = entry->second;
  if (((launch.seen | launch.lost) & bit_of_hart(hart_of(op))) != 0 && op.op_id != OpId::kUntagged) {
    return report(FindingKind::kDuplicateLaunch, op.where, &launch, &op,
                  fmt::format("{} was sent once, and ran again{}", describe_sent(launch),
                              op.op_id == launch.op_id ? "" : fmt::format(" as op {}", value_of(op.op_id))));
  }
  report(FindingKind::kUnexpectedLaunch, op.where, nullptr, &op,
         fmt::format("ran {}, but {} was sent to {}", ran, describe_sent(launch),
                     launch.is_for_other_device ? fmt::format("device {}", launch.listed->device.value_or(0))
                     : launch.harts != 0        ? describe_harts(launch.harts)
                                                : counted(launch.hart_count, "hart") + ", and ran on " +
                                               describe_harts(launch.seen)));
}

void IdCheck::join(const std::deque<std::shared_ptr<HartOp>>& ops,
                   const std::function<void(SentLaunch*)>& place) {
  const HartOp& op = *ops.front();
  Lane& lane = lanes_[op.where];
  const auto [entry, moves_on] = match(lane, ops);
  place(entry == list_.end() ? nullptr : &entry->second);
  if (entry == list_.end()) {
    report_unsent(op, lane.due);
  } else {
    if (moves_on) pass_over(lane, op, entry->first);
    take(lane, op, entry);
  }
  lane.last_id = op.op_id;
  for (++lane.ops; !lane.passed.empty() && lane.ops - lane.passed.front().second > kOpsUntilMissing;
       lane.passed.pop_front()) {
    const Entry passed = list_.at(lane.passed.front().first);
    if (passed == list_.end() || !LaunchList::is_open_to(passed->second, hart_of(op))) continue;
    report_missing(passed, hart_of(op));
    settle_if_done(passed);
  }
}

void IdCheck::end_task(const RiscAddress& where, uint64_t forgotten) {
  if (forgotten != 0 && !options_.lists_only_rows)
    pass_forgotten(lanes_[where], where, forgotten, std::nullopt);
}

void IdCheck::settle_if_done(Entry entry) {
  SentLaunch& launch = entry->second;
  const bool may_take_more = !launch.names_harts() && (possible_harts_ & ~launch.seen) != 0;
  if (launch.shortfall() == 0 && !may_take_more && !std::exchange(launch.is_settled, true))
    on_settled_(launch);
}

void IdCheck::report_missing(Entry entry, uint32_t hart) {
  std::string seen = "it ran no op";
  if (const auto passed = seen_instead_.extract({entry->first, hart})) {
    seen = passed.mapped();
  } else if ((started_harts_ & bit_of_hart(hart)) == 0) {
    seen = "it never called opstamp_start(), or the input lacks its buffer";
  } else if (const auto lane = lanes_.find(track_of_hart(hart));
             lane != lanes_.end() && lane->second.last_id) {
    seen = fmt::format("its last op was {}", value_of(*lane->second.last_id));
  }
  entry->second.missed |= bit_of_hart(hart);
  report(
      FindingKind::kMissingLaunch, track_of_hart(hart), &entry->second, nullptr,
      fmt::format("expected {}, but there is no record that it ran; {}", describe_sent(entry->second), seen));
}

// For a launch that does not list its harts. Where it is clear which they are, each is named.
void IdCheck::report_too_few(Entry entry, uint64_t done) {
  const SentLaunch& launch = entry->second;
  for (const uint64_t harts :
       {started_harts_, started_harts_ | first_harts(launch.hart_count), possible_harts_}) {
    if (count_of(harts | done) != std::max(launch.hart_count, 1U)) continue;
    return each_hart_in(harts & ~done, [&](uint32_t hart) { report_missing(entry, hart); });
  }
  findings_.add({.kind = FindingKind::kMissingLaunch,
                 .message = fmt::format(
                     "expected {}{}, but {}", describe_sent(launch),
                     launch.hart_count == 0 ? "" : " on " + counted(launch.hart_count, "hart"),
                     done == 0 ? "there is no record that it ran" : "it ran only on " + describe_harts(done)),
                 .device = launch.listed != nullptr ? launch.listed->device : std::nullopt,
                 .op_id = launch.op_id,
                 .expected = launch.op_id,
                 .serial = launch.serial});
}

std::string IdCheck::describe_check() const {
  const std::string runs =
      fmt::format("{} of {}", counted(joined_, "run"), counted(listed_, "listed launch"));
  const std::string_view join = joined_ == 0                   ? ""
                                : joined_by_serial_ == 0       ? ", joined by op id"
                                : joined_by_serial_ == joined_ ? ", joined by serial"
                                                               : ", joined by serial or op id";
  std::string text = fmt::format("Op ids and their order were checked on each hart: {}{}.", runs, join);
  if (harts_with_lanes_ != 0)
    text += " Where several tasks run ops, their order was checked only within each task.";
  if (listed_without_harts_ != 0) {
    text = fmt::format(
        "Op ids were checked against the list: {}. For {}, it was not checked which harts ran them, "
        "or in what order; give the list a HARTS or CORE COUNT column.",
        runs, listed_without_harts_ == listed_ ? "those" : grouped(listed_without_harts_) + " of those");
  } else if (listed_by_count_ != 0) {
    text += " The list says how many harts run an op, not which.";
  }
  if (options_.has_bad_serials)
    text += " Its SERIAL column was not used, as each row needs a number of its own, from 1 up.";
  if (forgotten_ != 0)
    text += fmt::format(" Of {} that the buffers lost, only the number was checked.",
                        counted(forgotten_, "more run"));
  return text;
}

uint64_t IdCheck::finish(bool is_cut, Profile& profile) {
  const uint64_t out_of_place = lost_ops_.share_out(harts_out_of_order_);
  if (!is_cut) lost_ops_.report_left(listed_without_harts_ == 0);
  uint64_t unreached = 0;
  for (Entry entry = list_.begin(); entry != list_.end(); ++entry) {
    SentLaunch& launch = entry->second;
    const uint64_t done = launch.seen | launch.lost | launch.missed;
    const bool was_passed =
        seen_instead_.lower_bound({entry->first, 0}) != seen_instead_.lower_bound({entry->first + 1, 0});
    if (launch.shortfall() != 0 && is_cut && !was_passed) {
      ++unreached;
    } else if (launch.harts != 0) {
      each_hart_in(launch.harts & ~done, [&](uint32_t hart) { report_missing(entry, hart); });
    } else if (launch.shortfall() != 0) {
      report_too_few(entry, done);
    }
    if (!std::exchange(launch.is_settled, true)) on_settled_(launch);
  }
  profile.id_check = describe_check();
  if (out_of_place != 0)
    profile.id_check +=
        fmt::format(" The harts did not keep the list's order, so {} with no record may not have run.",
                    counted(out_of_place, "launch"));
  if (unreached != 0)
    profile.id_check += fmt::format(" The capture ends before {}.", counted(unreached, "launch"));
  profile.id_check_is_whole = forgotten_ + unreached + listed_without_harts_ == 0;
  return unreached;
}

}  // namespace opstamp::harts
