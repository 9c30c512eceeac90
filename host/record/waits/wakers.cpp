// The part of StepRecorder that says what each wait was for, and what woke it.
#include <algorithm>
#include <utility>

#include "host/record/waits/step_recorder.hpp"

namespace opstamp::waits {
namespace {

// A store retires before it has left its queue.
constexpr uint64_t kLongestStoreCycles = 60;
// A producer's first pages need no pop, so the count that it needs starts below 0.
constexpr uint32_t kMostPages = 1 << 20;

}  // namespace

void StepRecorder::begin_wait() {
  wait_ = {last_cycle_, std::exchange(contended_cycles_, 0), take_work(), folder_.place()};
  tests_.clear();
  awaits_branch_ = false;
}

void StepRecorder::find_last_transfer(const WaitTest& test, RiscStep& step) {
  std::vector<Issued>& issued = issued_[step.object.kind == SyncObject::kReads ? 0 : 1];
  // Those that were still on their way are the last to finish.
  std::ranges::stable_sort(issued, {}, &Issued::done_cycle);
  if (issued.size() <= test.value) return;
  const auto unfinished = issued.end() - test.value;
  const Issued last = *std::prev(unfinished);
  issued.erase(issued.begin(), unfinished);
  if (step.outcome != RiscStep::Outcome::kUnknown || last.done_cycle > test.cycle) return;
  std::tie(step.outcome, step.peer, step.waker, step.waker_cycle, step.ready_cycle) =
      std::tuple(RiscStep::Outcome::kWoken, where_.core, where_.risc, last.cycle, last.done_cycle);
}

// The write that first raised the count far enough.
void StepRecorder::find_signal(const WaitTest& test, RiscStep& step) {
  const L1Write* first = nullptr;
  tile_.to_counts.each_at(test.address, kernels_.back().batch.serial, [&](const L1Write& write) {
    if (static_cast<int32_t>(write.value - step.count) >= 0 && write.cycle <= test.cycle) first = &write;
    return write.cycle > test.cycle || first == &write;
  });
  if (first != nullptr && first->cycle + kLongestStoreCycles >= step.begin_cycle)
    return set_waker(*first, step);
  // It waited for the count to fall, or for some bits of it.
  find_flag(test, tile_.to_counts, step);
}

void StepRecorder::set_waker(const L1Write& write, RiscStep& step) {
  std::tie(step.outcome, step.peer, step.waker, step.waker_cycle, step.ready_cycle) =
      std::tuple(RiscStep::Outcome::kWoken, write.writer->where_.core, write.writer->where_.risc,
                 write.step_cycle, write.cycle);
}

// The last write that the test can have seen.
void StepRecorder::find_flag(const WaitTest& test, RecentWrites& writes, RiscStep& step) {
  L1Write* last = nullptr;
  writes.each_at(test.address, kernels_.back().batch.serial, [&](L1Write& write) {
    const bool is_store = write.step_cycle == write.cycle;
    if (write.cycle > test.cycle || (is_store && write.writer == this)) return write.cycle > test.cycle;
    // Of stores that leave the same value, the first is the one that it waited for.
    if (last != nullptr && (!is_store || write.value != last->value)) return false;
    last = &write;
    return is_store;
  });
  if (last == nullptr || last->cycle + kLongestStoreCycles < step.begin_cycle) return;
  RiscStep woken = step;
  woken.object = {SyncObject::kFlag, last->address};
  woken.count = last->flag != 0 ? last->flag : ++tile_.flags;
  const bool is_new = last->flag == 0;
  const bool is_transfer = last->step_cycle != last->cycle;
  // A transfer's step has room for one object, and a count is that already.
  if (is_new &&
      (is_transfer ? &writes == &tile_.to_counts : !last->writer->raise_flag(*last, woken, where_.core)))
    return;
  last->flag = woken.count;
  if (is_new && is_transfer) tile_.new_flags.push_back(*last);
  step = std::move(woken);
  set_waker(*last, step);
}

// Nothing if the word is no count, and nobody else has written it.
std::optional<RiscStep> StepRecorder::wait_for(const WaitTest& test, const Wait& wait, bool is_open) {
  RiscStep step{
      .kind = RiscStep::kWait, .begin_cycle = wait.begin_cycle, .object = words_.object_at(test.address)};
  step.outcome = is_open          ? RiscStep::Outcome::kOpen
                 : wait.has_slept ? RiscStep::Outcome::kUnknown
                                  : RiscStep::Outcome::kPassed;
  if (test.address == OPSTAMP_REG_DMA_READS || test.address == OPSTAMP_REG_DMA_WRITES) {
    step.object = {test.address == OPSTAMP_REG_DMA_READS ? SyncObject::kReads : SyncObject::kWrites};
    step.count = is_open ? 0 : test.value;
    if (!is_open) find_last_transfer(test, step);
    return step;
  }
  if (step.object.kind == SyncObject::kNone) {
    step.object = {SyncObject::kFlag, test.address};
    if (step.outcome == RiscStep::Outcome::kUnknown) find_flag(test, tile_.others, step);
    return step.outcome == RiscStep::Outcome::kUnknown ? std::nullopt : std::optional(step);
  }
  if (is_open) {
    step.count = int64_t{test.value} + test.slack(1, INT32_MAX / 2) + 1;
    return step;
  }
  const uint32_t most = std::min<uint32_t>(test.value, INT32_MAX / 2) +
                        (step.object.kind == SyncObject::kPopped ? kMostPages : 0);
  step.count = int64_t{test.value} - test.slack(-1, most);
  if (wait.has_slept) find_signal(test, step);
  return step;
}

void StepRecorder::add_wait(RiscStep step, Wait& wait, uint64_t end_cycle) {
  take_work();
  const RiscStep& timed = add(RiscStep::kWait, step.begin_cycle, end_cycle);
  std::tie(step.work_cycle, step.begin_cycle, step.end_cycle) =
      std::tuple(timed.work_cycle, timed.begin_cycle, timed.end_cycle);
  step.work = std::exchange(wait.work, {});
  step.contended_cycles = std::exchange(wait.contended_cycles, 0);
  step.place = wait.place;
  kernels_.back().steps.back() = std::move(step);
}

// A condition may test several words. The one that came last has the time, and the others follow with none.
void StepRecorder::end_wait(uint64_t cycle, bool is_open) {
  Wait wait = *std::exchange(wait_, std::nullopt);
  std::vector<RiscStep> steps;
  bool has_timer = false;
  for (const WaitTest& test : tests_.all()) {
    has_timer = has_timer || test.address == OPSTAMP_REG_TIMER;
    if (test.address == OPSTAMP_REG_TIMER) continue;
    if (std::optional<RiscStep> step = wait_for(test, wait, is_open)) steps.push_back(std::move(*step));
  }
  // In an open wait, the last test is the one that failed.
  if (is_open && steps.size() > 1) steps.erase(steps.begin(), std::prev(steps.end()));
  const auto rank = [](const RiscStep& step) {
    return std::pair(step.ready_cycle, step.object.kind != SyncObject::kFlag);
  };
  std::ranges::stable_sort(steps, std::greater(), rank);
  if (has_timer && (steps.empty() || steps.front().outcome != RiscStep::Outcome::kWoken)) {
    // sleep() waits for nobody, so it counts as work.
    contended_cycles_ += wait.contended_cycles;
    polls_.add_sleep(cycle - wait.begin_cycle);
    return give_back(wait.work);
  }
  if (steps.empty()) {
    steps.push_back({.kind = RiscStep::kWait, .begin_cycle = wait.begin_cycle});
    if (wait.has_slept || is_open)
      steps.back().outcome = is_open ? RiscStep::Outcome::kOpen : RiscStep::Outcome::kUnknown;
  }
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i != 0)
      std::tie(steps[i].begin_cycle, steps[i].outcome) = std::pair(cycle, RiscStep::Outcome::kPassed);
    add_wait(std::move(steps[i]), wait, cycle);
  }
}

void StepRecorder::end_poll(const PollFinder::Poll& poll, uint64_t cycle, bool is_open) {
  // A loop that signals or transfers is at work.
  if (poll.first_cycle < kernels_.back().end_cycle) return;
  Wait wait{poll.first_cycle, poll.contended_cycles, {}, folder_.place(), 0, true};
  std::optional<RiscStep> step = wait_for({poll.address, poll.value, poll.last_cycle}, wait, is_open);
  if (!step) return;
  step->is_polled = true;
  // The loop's own places were the last to be met.
  wait.work = take_work();
  uint64_t left = cycle - poll.first_cycle;
  for (auto work = wait.work.rbegin(); work != wait.work.rend(); ++work) {
    const uint64_t part = std::min(left, work->cycles);
    work->cycles -= part;
    left -= part;
  }
  std::erase_if(wait.work, [](const RiscStep::Work& work) { return work.cycles == 0; });
  add_wait(*step, wait, cycle);
}

}  // namespace opstamp::waits
