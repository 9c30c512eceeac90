// Shares out rounds of jobs that take only microseconds each, so a round must cost less than waking a thread.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace opstamp::sim {

// How many this process may run on.
uint32_t usable_processors();

// The caller works too, and takes every job that no helper has begun. So a helper that gets no processor
// holds up nothing, unless it loses it in the middle of a job. The caller then works alone for a while.
class ThreadTeam {
 public:
  using Job = std::function<void(size_t index)>;

  // `threads` counts the caller. The others start when a round first has work for them.
  ThreadTeam(size_t threads, size_t max_jobs) : max_threads_(threads), slots_(max_jobs) {}
  ~ThreadTeam();

  // Calls `job` once for each index below `jobs`, which is at most max_jobs. If any throw, the rest may not
  // run, and the exception of the lowest index is passed on.
  void run(size_t jobs, const Job& job);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr size_t kLineBytes = 64;

  struct alignas(kLineBytes) Slot {
    std::atomic<bool> is_open{false};
    std::exception_ptr failure;
  };

  struct alignas(kLineBytes) Helper {
    std::atomic<uint32_t> calls{0};
    std::thread thread;
  };

  size_t hire(size_t jobs);
  void help(size_t member, const std::atomic<uint32_t>& calls);
  void work(size_t member);
  void await_helpers(Clock::time_point round_start);

  size_t max_threads_;
  std::vector<Slot> slots_;
  std::vector<std::unique_ptr<Helper>> helpers_;
  Clock::time_point alone_until_;
  const Job* job_ = nullptr;  // only for a thread that has taken a slot
  std::atomic<size_t> jobs_{0};
  std::atomic<size_t> members_{1};
  std::atomic<bool> is_closing_{false};
  alignas(kLineBytes) std::atomic<uint32_t> unfinished_{0};
};

}  // namespace opstamp::sim
