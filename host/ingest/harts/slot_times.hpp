// Gives markers their full times, from the records around them that have theirs.
#pragma once

#include "host/ingest/harts/log_record.hpp"

namespace opstamp::harts {

// When a task may have been running. Both ends count.
struct Window {
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = UINT64_MAX;
};

// Each task's windows, from the records of its hart's switches. Where those are lost, it may have run.
class TaskWindows {
 public:
  explicit TaskWindows(uint32_t tasks = 0);

  void add(const LogRecord& record);
  // In order. Those that end earlier are forgotten.
  std::vector<Window> since(uint32_t task, uint64_t cycle);
  // If so, it may be in the middle of a marker whose time lies there.
  bool was_last_stopped_in(uint32_t task, uint64_t begin_cycle, uint64_t end_cycle) const;

 private:
  std::vector<std::vector<Window>> by_task_;
  std::vector<uint32_t> running_;
  uint64_t cycle_ = 0;  // of the last switch
};

// Of one stream. Each marker comes with the clock's low word, and one whose time is in doubt is left with
// another `trust`. A task's windows, if there are any, tell how many wraps a silence lasted.
class MarkerClock {
 public:
  explicit MarkerClock(uint32_t mask) : mask_(mask) {}

  // Times the records up to the last that has its full time, and returns how many those are.
  size_t time_anchored(std::span<LogRecord> records, std::span<const Window> windows);
  // For markers after those, which are known to be no later than `to`. Returns false, having done nothing, if
  // they seem to be.
  bool time_before(std::span<LogRecord> markers, uint64_t to, std::span<const Window> windows);
  // For markers of which nothing more will be known.
  void time_last(std::span<LogRecord> markers, std::span<const Window> windows);

  // The last time that it has given, and the least that the next marker can have.
  uint64_t cycle() const { return from_; }
  uint64_t earliest(const LogRecord& next) const { return from_ + ((next.cycle - from_) & mask_); }

 private:
  uint64_t mask_;
  uint64_t from_ = 0;
};

}  // namespace opstamp::harts
