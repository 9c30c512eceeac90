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

std::string describe_sent(const SentLaunch& launch) {
  return fmt::format("op {}{}", value_of(launch.op_id), launch.name.empty() ? "" : " \"" + launch.name + '"');
}

std::string describe_range(const SentLaunch& first, const SentLaunch& last) {
  return fmt::format("from {} to {}", describe_sent(first), describe_sent(last));
}

uint32_t hart_of(const HartOp& op) { return hart_on(op.where.core); }
uint32_t count_of(uint64_t harts) { return std::popcount(harts); }

}  // namespace

void IdCheck::expect(Key key, SentLaunch launch) {
  ++listed_;
  listed_without_harts_ += launch.names_harts() ? 0 : 1;
  listed_by_count_ += launch.harts == 0 && launch.hart_count != 0 ? 1 : 0;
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

bool IdCheck::can_join(const std::deque<std::shared_ptr<HartOp>>& ops, bool are_all) {
  const HartOp& op = *ops.front();
  const uint64_t bit = bit_of_hart(hart_of(op));
  const auto [lane, is_new] = lanes_.try_emplace(op.where);
  if (is_new) harts_with_lanes_ |= std::exchange(harts_with_ops_, harts_with_ops_ | bit) & bit;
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

void IdCheck::report_missing_in_gap(const RiscAddress& where, const SentLaunch& first, const SentLaunch& last,
                                    uint64_t missing) {
  report(FindingKind::kMissingLaunch, where, nullptr, nullptr,
         fmt::format(
             "{} of the launches {} did not run; the buffer has lost their records, and no longer says which",
             grouped(missing), describe_range(first, last)));
}

// The launches up to `until`, or else the next ones, were lost from the buffer or never run. Only their
// number can be checked.
void IdCheck::pass_forgotten(Lane& lane, const RiscAddress& where, uint64_t forgotten,
                             std::optional<Key> until) {
  const uint32_t hart = hart_on(where.core);
  Gap gap{hart, lane.due, until.value_or(UINT64_MAX), forgotten};
  std::vector<Entry> sure;
  bool are_all_sure = true;
  for (Entry entry = list_.next(hart, lane.due); entry != list_.end() && entry->first < gap.end;
       entry = list_.next(hart, entry->first + 1)) {
    if (!until && sure.size() == forgotten) break;
    is_sure(entry->second, hart) ? sure.push_back(entry) : void(are_all_sure = false);
  }
  if (sure.size() > forgotten) {
    report_missing_in_gap(where, sure.front()->second, sure.back()->second, sure.size() - forgotten);
  } else if (sure.size() < forgotten && are_all_sure) {
    report(FindingKind::kUnexpectedLaunch, where, nullptr, nullptr,
           fmt::format("it ran {} where it was sent {}; the buffer no longer says which",
                       counted(forgotten, "op"),
                       sure.empty() ? "none"
                                    : grouped(sure.size()) + ", " +
                                          describe_range(sure.front()->second, sure.back()->second)));
  }
  gap.ops -= std::min<uint64_t>(gap.ops, sure.size());
  if (gap.ops != 0 && !are_all_sure) gaps_.push_back(gap);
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
  if (due != list_.end() && due->second.op_id == op.op_id) return {due};
  if (due != list_.end() && is_sure(due->second, hart)) {
    std::vector<OpId> ahead;
    for (size_t i = 1; i < ops.size() && i <= kOpsAhead && ops[i]->forgotten_before == 0; ++i)
      ahead.push_back(ops[i]->op_id);
    return match_out_of_turn(list_, hart, due, op.op_id, ahead);
  }
  const Entry later = list_.next(hart, lane.due, op.op_id);
  return {later != list_.end() ? later : list_.next(hart, 0, op.op_id)};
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
  launch.seen |= bit_of_hart(hart);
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
                     launch.harts != 0 ? describe_harts(launch.harts)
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

// How many more harts it needs.
uint32_t IdCheck::shortfall(const SentLaunch& launch) const {
  const uint64_t done = launch.seen | launch.lost | launch.missed;
  if (launch.harts != 0) return count_of(launch.harts & ~done);
  const uint32_t wanted = std::max(launch.hart_count, 1U);
  return wanted - std::min(wanted, count_of(done));
}

void IdCheck::settle_if_done(Entry entry) {
  SentLaunch& launch = entry->second;
  const bool may_take_more = !launch.names_harts() && (possible_harts_ & ~launch.seen) != 0;
  if (shortfall(launch) == 0 && !may_take_more && !std::exchange(launch.is_settled, true))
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

// A launch that lacks a hart may have been one of that hart's forgotten ops. Unless the list says no more
// than op ids, or has that id twice, it must lie where those do.
void IdCheck::excuse_by_gaps(bool heeds_places) {
  std::ranges::stable_sort(gaps_, {}, &Gap::end);
  for (Gap& gap : gaps_) {
    for (Entry entry = list_.next(gap.hart, heeds_places ? gap.first : 0);
         gap.ops != 0 && entry != list_.end() && (!heeds_places || entry->first < gap.end);
         entry = list_.next(gap.hart, entry->first + 1)) {
      SentLaunch& launch = entry->second;
      if (shortfall(launch) == 0 || (!heeds_places && launch.names_harts() && !list_.is_repeated(entry)))
        continue;
      launch.lost |= bit_of_hart(gap.hart);
      --gap.ops;
    }
  }
}

// Where a gap has excused as many as it can, which of its launches are left over is a matter of chance.
void IdCheck::report_left_in_gaps() {
  for (const Gap& gap : gaps_) {
    uint64_t missing = 0;
    Entry last = list_.end();
    for (Entry entry = list_.next(gap.hart, gap.first); entry != list_.end() && entry->first < gap.end;
         entry = list_.next(gap.hart, entry->first + 1)) {
      if (shortfall(entry->second) == 0) continue;
      entry->second.missed |= bit_of_hart(gap.hart);
      last = entry;
      ++missing;
    }
    if (missing != 0)
      report_missing_in_gap(track_of_hart(gap.hart), list_.from(gap.first)->second, last->second, missing);
  }
}

std::string IdCheck::describe_check() const {
  const std::string runs =
      fmt::format("{} of {}", counted(joined_, "run"), counted(listed_, "listed launch"));
  std::string text = fmt::format("Op ids and their order were checked on each hart: {}, joined by {}.", runs,
                                 joined_by_serial_ == 0         ? "op id"
                                 : joined_by_serial_ == joined_ ? "serial"
                                                                : "serial or op id");
  if (listed_without_harts_ != 0) {
    text = fmt::format(
        "Op ids were checked against the list: {}. For {}, it was not checked which harts ran them, "
        "or in what order; give the list a HARTS or CORE COUNT column.",
        runs, listed_without_harts_ == listed_ ? "those" : grouped(listed_without_harts_) + " of those");
  } else if (listed_by_count_ != 0) {
    text += " The list says how many harts run an op, not which.";
  }
  if (forgotten_ != 0)
    text += fmt::format(" Of {} that the buffers lost, only the number was checked.",
                        counted(forgotten_, "more run"));
  return text;
}

void IdCheck::finish(bool is_cut, Profile& profile) {
  excuse_by_gaps(true);
  excuse_by_gaps(false);
  if (!is_cut) report_left_in_gaps();
  uint64_t unreached = 0;
  for (Entry entry = list_.begin(); entry != list_.end(); ++entry) {
    SentLaunch& launch = entry->second;
    const uint64_t done = launch.seen | launch.lost | launch.missed;
    const bool was_passed =
        seen_instead_.lower_bound({entry->first, 0}) != seen_instead_.lower_bound({entry->first + 1, 0});
    if (shortfall(launch) != 0 && is_cut && !was_passed) {
      ++unreached;
    } else if (launch.harts != 0) {
      each_hart_in(launch.harts & ~done, [&](uint32_t hart) { report_missing(entry, hart); });
    } else if (shortfall(launch) != 0) {
      report_too_few(entry, done);
    }
    if (!std::exchange(launch.is_settled, true)) on_settled_(launch);
  }
  profile.id_check = describe_check();
  if (unreached != 0)
    profile.id_check += fmt::format(" The capture ends before {}.", counted(unreached, "launch"));
  profile.id_check_is_whole = forgotten_ + unreached + listed_without_harts_ == 0;
}

}  // namespace opstamp::harts
