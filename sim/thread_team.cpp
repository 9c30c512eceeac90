#include "sim/thread_team.hpp"

#include <sched.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace opstamp::sim {
namespace {

// With fewer, handing out the jobs costs about what it saves.
constexpr size_t kJobsPerThread = 2;
// A thread that has waited this long goes to sleep. It is longer than a job, or the gap between two rounds.
constexpr std::chrono::microseconds kPatience{100};
// The caller works alone for this many times what a longer wait lost, which bounds what waits can cost.
constexpr int kAloneFactor = 10;
constexpr std::chrono::milliseconds kLongestAlone{200};

}  // namespace

uint32_t usable_processors() {
  cpu_set_t set;
  if (::sched_getaffinity(0, sizeof set, &set) == 0) return CPU_COUNT(&set);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

ThreadTeam::~ThreadTeam() {
  is_closing_ = true;
  for (const auto& helper : helpers_) {
    ++helper->calls;
    helper->calls.notify_one();
    helper->thread.join();
  }
}

// Returns how many threads should share these jobs.
size_t ThreadTeam::hire(size_t jobs) {
  const size_t wanted = std::min(max_threads_, jobs / kJobsPerThread);
  if (wanted < 2 || Clock::now() < alone_until_) return 1;
  helpers_.reserve(max_threads_);
  try {
    while (helpers_.size() + 1 < wanted) {
      auto helper = std::make_unique<Helper>();
      helper->thread = std::thread(&ThreadTeam::help, this, helpers_.size() + 1, std::cref(helper->calls));
      helpers_.push_back(std::move(helper));
    }
  } catch (const std::system_error&) {
    max_threads_ = helpers_.size() + 1;  // the system allows no more
  }
  return std::min(wanted, max_threads_);
}

void ThreadTeam::run(size_t jobs, const Job& job) {
  const size_t members = hire(jobs);
  if (members == 1) {
    for (size_t index = 0; index < jobs; ++index) job(index);
    return;
  }
  const Clock::time_point start = Clock::now();
  job_ = &job;
  jobs_.store(jobs, std::memory_order_relaxed);
  members_.store(members, std::memory_order_relaxed);
  unfinished_.store(jobs, std::memory_order_relaxed);
  for (size_t index = 0; index < jobs; ++index) slots_[index].is_open.store(true, std::memory_order_release);
  for (size_t helper = 0; helper + 1 < members; ++helper) {
    ++helpers_[helper]->calls;
    helpers_[helper]->calls.notify_one();
  }
  work(0);
  await_helpers(start);
  std::exception_ptr failure;
  for (size_t index = jobs; index-- > 0;) {
    if (slots_[index].failure) failure = std::exchange(slots_[index].failure, nullptr);
  }
  if (failure) std::rethrow_exception(failure);
}

void ThreadTeam::help(size_t member, const std::atomic<uint32_t>& calls) {
  for (uint32_t answered = 0;;) {
    const Clock::time_point bedtime = Clock::now() + kPatience;
    while (calls == answered && Clock::now() < bedtime) std::this_thread::yield();
    calls.wait(answered);
    answered = calls;
    if (is_closing_) return;
    work(member);
  }
}

// A member's own share comes first, so that a job's data stays in one processor's cache from round to round.
// It then takes from the far end of the others'. One that is late may see the counts of an earlier round,
// which is harmless: any open slot is a job of this round.
void ThreadTeam::work(size_t member) {
  const size_t jobs = jobs_;
  const size_t members = members_;
  const size_t first = jobs * member / members;
  const size_t share = jobs * (member + 1) / members - first;
  uint32_t finished = 0;
  for (size_t turn = 0; turn < jobs; ++turn) {
    const size_t index = (first + (turn < share ? turn : jobs - 1 - (turn - share))) % jobs;
    Slot& slot = slots_[index];
    if (!slot.is_open.load(std::memory_order_relaxed) || !slot.is_open.exchange(false)) continue;
    try {
      (*job_)(index);
    } catch (...) {
      slot.failure = std::current_exception();
    }
    ++finished;
  }
  if (finished != 0 && (unfinished_ -= finished) == 0) unfinished_.notify_one();
}

// The caller does not yield, since on a busy machine it would lose a whole time slice each round.
void ThreadTeam::await_helpers(Clock::time_point round_start) {
  const Clock::time_point start = Clock::now();
  while (Clock::now() - start < kPatience) {
    if (unfinished_ == 0) return;
  }
  if (unfinished_ == 0) return;
  while (const uint32_t left = unfinished_) unfinished_.wait(left);
  const Clock::time_point now = Clock::now();
  // Alone, the rest of the round would have taken about as long as the caller's own share.
  const Clock::duration lost = (now - start) - (start - round_start);
  alone_until_ = now + std::min<Clock::duration>(kAloneFactor * lost, kLongestAlone);
}

}  // namespace opstamp::sim
