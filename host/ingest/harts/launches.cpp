#include "host/ingest/harts/launches.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "host/base/hart_set.hpp"
#include "host/base/text.hpp"

namespace opstamp::harts {
namespace {

// With no list, a launch waits for other harts until this many later ones do.
constexpr size_t kMaxFreeGroups = 65536;

bool overlap(const HartOp& one, const HartOp& other) {
  return one.begin_cycle <= other.end_cycle.value_or(UINT64_MAX) &&
         other.begin_cycle <= one.end_cycle.value_or(UINT64_MAX);
}

}  // namespace

Launches::Launches(Store& store, LaunchCheck& rows, const ExpectedLaunches* list, const LiveView* live)
    : store_(store), rows_(rows), live_(live), has_given_list_(list != nullptr) {
  if (list == nullptr) return;
  const std::vector<ExpectedOp>& ops = list->ops();
  std::set<uint32_t> serials;
  for (const ExpectedOp& op : ops) serials.insert(op.serial);
  const bool has_serials = serials.size() == ops.size() && !serials.contains(0);
  start_check({.has_serials = has_serials,
               .lists_only_rows = list->lists_only_rows(),
               .has_bad_serials = !has_serials && !serials.empty() && *serials.rbegin() != 0},
              list->findings());
  // The harts are one device's: the only one that the list has, or else device 0.
  const auto device_of = [](const ExpectedOp& op) { return op.device.value_or(0); };
  const bool has_one_device = std::ranges::adjacent_find(ops, std::not_equal_to(), device_of) == ops.end();
  for (const ExpectedOp& op : ops)
    check_->expect(has_serials ? op.serial : &op - ops.data(),
                   {op.op_id, op.name, op.harts, op.hart_count, &op, !has_one_device && device_of(op) != 0});
}

void Launches::start_check(const IdCheck::Options& options, Findings& findings) {
  IdCheck::Options all = options;
  all.is_live = store_.profile.run.frames.value_or(FrameInfo{}).is_live;
  check_.emplace(all, findings, [this](const SentLaunch& sent) {
    report_lost_parts(sent);
    close(sent.serial);
  });
}

void Launches::expect(const Launch& launch) {
  if (has_given_list_) return;
  if (!check_) start_check({.has_serials = true}, store_.profile.findings);
  SentLaunch sent{launch.op_id, launch.name};
  for (const CoreCoord& core : launch.cores) sent.harts |= bit_of_hart(hart_on(core));
  check_->expect(launch.serial, std::move(sent));
}

void Launches::add_possible_harts(uint64_t harts) { possible_harts_ |= harts; }

void Launches::add_hart(uint32_t hart, bool has_tasks) {
  possible_harts_ |= bit_of_hart(hart);
  started_harts_ |= bit_of_hart(hart);
  harts_with_tasks_ |= has_tasks ? bit_of_hart(hart) : 0;
}

void Launches::begin(const std::shared_ptr<HartOp>& op) {
  has_forgotten_ops_ = has_forgotten_ops_ || op->forgotten_before != 0;
  if (check_ && !op->is_between_ops) check_->count(*op);
  (op->is_between_ops ? between_ops_ : unjoined_)[op->where].push_back(op);
}

void Launches::add(EndedRun run) {
  waiting_loss_ += run.run.lost_markers;
  unstored_[run.run.origin.where].push_back(std::move(run));
}

void Launches::release(HartOp& op) {
  --op.holds;
  touched_.insert(op.serial);
}

void Launches::end_task(const RiscAddress& where, uint64_t forgotten_ops) {
  if (forgotten_ops != 0) forgotten_at_end_.emplace_back(where, forgotten_ops);
}

Launches::Group& Launches::open_group(OpId op_id, const std::string& name) {
  Group& group = groups_[++serials_];
  group.launch = {serials_, op_id,
                  !name.empty()              ? name
                  : op_id == OpId::kUntagged ? "(untagged)"
                                             : "(unnamed)"};
  return group;
}

// No host numbered these launches, so the tasks' first runs of an op id are one launch, and so on. Once a
// buffer has lost ops, that count is unknown, and runs of an id that repeats are one launch if they overlap.
Launches::Group* Launches::free_group_for(const HartOp& op) {
  const FreeKey key{op.op_id, op.launch_serial};
  const auto lacks_task = [&](const Group& group) {
    return std::ranges::count(group.ops, op.where, &HartOp::where) == 0;
  };
  const auto first = free_groups_.lower_bound({key, 0});
  const auto end = free_groups_.upper_bound({key, UINT32_MAX});
  if (first == end) return nullptr;
  if (std::next(first) == end)
    return lacks_task(groups_.at(first->second)) ? &groups_.at(first->second) : nullptr;
  if (has_forgotten_ops_) {
    Group& last = groups_.at(std::prev(end)->second);
    return lacks_task(last) && overlap(*last.ops.front(), op) ? &last : nullptr;
  }
  uint32_t& taken = last_taken_[{op.where, key}];
  for (auto next = free_groups_.upper_bound({key, taken}); next != end; ++next) {
    taken = next->second;
    if (lacks_task(groups_.at(taken))) return &groups_.at(taken);
  }
  return nullptr;
}

void Launches::place(const std::shared_ptr<HartOp>& op, SentLaunch* sent) {
  Group* group = nullptr;
  if (sent == nullptr && !op->is_between_ops) group = free_group_for(*op);
  // A hart that comes very late finds its launch's row written, and gets one of its own.
  if (sent != nullptr && !sent->is_settled && sent->serial != 0) group = &groups_.at(sent->serial);
  if (group == nullptr) {
    group = &open_group(sent != nullptr ? sent->op_id : op->op_id, sent != nullptr ? sent->name : "");
    group->is_closed = sent != nullptr ? sent->is_settled : op->is_between_ops;
    if (sent != nullptr) std::tie(sent->serial, group->listed) = std::pair(serials_, sent->listed);
    if (sent == nullptr && !op->is_between_ops)
      free_groups_.emplace(group->key.emplace(op->op_id, op->launch_serial), serials_);
  }
  op->serial = group->launch.serial;
  group->ops.push_back(op);
  const uint64_t hart = op->is_between_ops ? 0 : bit_of_hart(hart_on(op->where.core));
  if ((hart & ~group->harts) != 0) group->launch.cores.push_back(op->where.core);
  group->harts |= hart;
  touched_.insert(op->serial);
  if (group->key && group->harts == possible_harts_ && harts_with_tasks_ == 0) close(op->serial);
}

void Launches::close(uint32_t serial) {
  const auto entry = groups_.find(serial);
  if (entry == groups_.end()) return;
  Group& group = entry->second;
  if (group.key) free_groups_.erase({*std::exchange(group.key, std::nullopt), serial});
  group.is_closed = true;
  touched_.insert(serial);
}

// Its row would otherwise pass for the whole launch's.
void Launches::report_lost_parts(const SentLaunch& sent) {
  if (sent.serial == 0) return;
  if (sent.has_unsure_loss) {
    return store_.profile.findings.add(
        {.kind = FindingKind::kMarkersDropped,
         .message = fmt::format("in op {}, all that {} recorded was lost, so the op's row lacks it",
                                value_of(sent.op_id), counted(std::popcount(sent.lost), "hart")),
         .op_id = sent.op_id,
         .serial = sent.serial});
  }
  each_hart_in(sent.lost, [&](uint32_t hart) {
    store_.profile.findings.add(finding_in(FindingKind::kMarkersDropped,
                                           {track_of_hart(hart), sent.op_id, sent.serial},
                                           "all of this hart's part was lost, so the op's row lacks it"));
  });
}

void Launches::note_drained(uint32_t hart, uint64_t until_cycle) {
  drained_cycles_.at(hart) = until_cycle;
  uint64_t horizon = UINT64_MAX;
  each_hart_in(possible_harts_,
               [&](uint32_t other) { horizon = std::min(horizon, drained_cycles_.at(other)); });
  if (check_) check_->set_horizon(horizon);
}

void Launches::join(bool are_all) {
  if (check_) check_->set_harts(possible_harts_, started_harts_, harts_with_tasks_);
  for (;;) {
    std::deque<std::shared_ptr<HartOp>>* first = nullptr;
    for (auto* queues : {&unjoined_, &between_ops_}) {
      for (auto& [where, ops] : *queues) {
        if (ops.empty() || (check_ && queues == &unjoined_ && !check_->can_join(ops, are_all))) continue;
        if (first == nullptr || ops.front()->begin_cycle < first->front()->begin_cycle) first = &ops;
      }
    }
    if (first == nullptr) break;
    const auto place_first = [&](SentLaunch* sent) { place(first->front(), sent); };
    check_ && !first->front()->is_between_ops ? check_->join(*first, place_first) : place_first(nullptr);
    first->pop_front();
  }
  for (auto next = groups_.begin(); !are_all && free_groups_.size() > kMaxFreeGroups; ++next) {
    if (next->second.key) close(next->first);
  }
  store_joined_runs();
  if (!are_all) settle_ready();
}

std::string Launches::name_of(uint32_t serial) const {
  const auto group = groups_.find(serial);
  return group == groups_.end() ? "" : group->second.launch.name;
}

// Each track's, in the order that they ended.
void Launches::store_joined_runs() {
  for (auto& [where, runs] : unstored_) {
    for (; !runs.empty() && runs.front().op->serial != 0; runs.pop_front()) {
      auto& [op, run, findings] = runs.front();
      run.origin.serial = op->serial;
      for (Finding& finding : findings) {
        finding.serial = op->serial;
        store_.profile.findings.add(std::move(finding));
      }
      waiting_loss_ -= run.lost_markers;
      store_.add_run(run);
      if (live_ != nullptr && !is_guest(run)) {
        Group& group = groups_.at(op->serial);
        live_->on_op({op->op_id, group.launch.name, 0, {&run, 1}, std::exchange(group.is_shown, true)});
      }
      op->runs.push_back(std::move(run));
      release(*op);
    }
  }
}

void Launches::settle_ready() {
  for (const uint32_t serial : std::exchange(touched_, {})) {
    const auto group = groups_.find(serial);
    if (group == groups_.end() || !group->second.is_closed ||
        std::ranges::any_of(group->second.ops, [](const auto& op) { return op->holds != 0; }))
      continue;
    settle(group->second);
    groups_.erase(group);
  }
}

void Launches::settle(Group& group) {
  LaunchEnd end{.serial = group.launch.serial, .sent_cycle = UINT64_MAX};
  std::ranges::sort(group.launch.cores, {}, hart_on);
  rows_.expect(group.launch, group.launch.serial);
  for (const std::shared_ptr<HartOp>& op : group.ops) {
    end.sent_cycle = std::min(end.sent_cycle, op->begin_cycle);
    end.done_cycle = std::max(end.done_cycle, op->last_cycle);
    if (op->is_hung) end.outcome = is_cut_ ? Outcome::kInterrupted : Outcome::kHung;
    end.stops.insert(end.stops.end(), op->stops.begin(), op->stops.end());
    for (RiscRun& run : std::exchange(op->runs, {})) rows_.add(std::move(run));
  }
  std::ranges::stable_sort(end.stops, {}, &Stop::where);
  settling_ = &group;
  rows_.end(end);
  settling_ = nullptr;
}

void Launches::finish(bool is_cut) {
  is_cut_ = is_cut;
  join(true);
  if (check_) {
    for (const auto& [where, forgotten] : forgotten_at_end_) check_->end_task(where, forgotten);
    unreached_ = check_->finish(is_cut, store_.profile);
  }
  for (auto& [serial, group] : groups_) settle(group);
}

}  // namespace opstamp::harts
