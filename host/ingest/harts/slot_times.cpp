#include "host/ingest/harts/slot_times.hpp"

#include <functional>
#include <utility>

namespace opstamp::harts {
namespace {

// Within one wrap, each time is found alone, so a bad one cannot spoil the others.
void time_within_wrap(std::span<LogRecord> markers, uint64_t from, uint64_t to, uint64_t mask) {
  uint64_t latest = from;
  for (LogRecord& marker : markers) {
    const uint64_t cycle = from + ((marker.cycle - from) & mask);
    if (cycle < latest || cycle > to) marker.trust = Trust::kAnomalous;
    marker.cycle = latest = marker.trust == Trust::kExact ? cycle : latest;
  }
}

// Each time builds on the last. Returns the latest.
uint64_t time_in_turn(std::span<LogRecord> markers, uint64_t latest, uint64_t mask) {
  for (LogRecord& marker : markers) {
    const uint64_t step = (marker.cycle - latest) & mask;
    // That is a small step back, and no long silence.
    if (step > mask - mask / 4096) marker.trust = Trust::kAnomalous;
    marker.cycle = latest += marker.trust == Trust::kExact ? step : 0;
  }
  return latest;
}

// A silence of a whole wrap leaves the last marker a wrap or more short of `to`, wherever it was.
void time_across_wraps(std::span<LogRecord> markers, uint64_t from, uint64_t to, uint64_t mask) {
  const uint64_t latest = time_in_turn(markers, from, mask);
  if (latest <= to && to - latest <= mask) return;
  for (LogRecord& marker : markers) {
    marker.trust = latest > to ? Trust::kAnomalous : Trust::kAmbiguous;
    marker.cycle = std::min(marker.cycle, to);
  }
}

// A marker lies in a window, and after the one before. It is exact if its earliest such time is its latest
// too. Returns false, with nothing changed, if one has no such time.
bool time_by_windows(std::span<LogRecord> markers, uint64_t from, uint64_t to, uint64_t mask,
                     std::span<const Window> windows) {
  std::vector<uint64_t> earliest;
  auto window = std::ranges::lower_bound(windows, from, {}, &Window::end_cycle);
  for (const LogRecord& marker : markers) {
    for (;; ++window) {
      if (window == windows.end()) return false;
      const uint64_t least = std::max(earliest.empty() ? from : earliest.back(), window->begin_cycle);
      const uint64_t cycle = least + ((marker.cycle - least) & mask);
      if (cycle > to || cycle < least) return false;
      if (cycle > window->end_cycle) continue;
      earliest.push_back(cycle);
      break;
    }
  }
  // Nothing says when the dump was taken, so the last window is believed as far as anything is known.
  uint64_t latest = to != UINT64_MAX ? to : std::max(windows.back().begin_cycle, earliest.back());
  auto after = std::ranges::upper_bound(windows, latest, {}, &Window::begin_cycle);
  for (size_t i = markers.size(); i-- > 0;) {
    for (;; --after) {
      const uint64_t most = std::min(latest, (after - 1)->end_cycle);
      const uint64_t cycle = most - ((most - earliest[i]) & mask);
      if (cycle < (after - 1)->begin_cycle) continue;
      latest = cycle;
      break;
    }
    markers[i].cycle = earliest[i];
    if (latest != earliest[i]) markers[i].trust = Trust::kAmbiguous;
  }
  return true;
}

// Between two full times. Returns the latest.
uint64_t time_between(std::span<LogRecord> markers, uint64_t from, uint64_t to, uint64_t mask,
                      std::span<const Window> windows) {
  if (markers.empty()) return from;
  if (to < from || to - from <= mask) {
    time_within_wrap(markers, from, to, mask);
  } else if (!time_by_windows(markers, from, to, mask, windows)) {
    time_across_wraps(markers, from, to, mask);
  }
  return markers.back().cycle;
}

// With no full time after them. Returns the latest.
uint64_t time_onward(std::span<LogRecord> markers, uint64_t from, uint64_t mask,
                     std::span<const Window> windows) {
  if (!markers.empty() && time_by_windows(markers, from, UINT64_MAX, mask, windows))
    return markers.back().cycle;
  return time_in_turn(markers, from, mask);
}

}  // namespace

void TaskWindows::add(const LogRecord& record) {
  const bool is_switch = record.type == LogRecord::kSwitch;
  if (!is_switch && record.type != LogRecord::kSkipped && record.type != LogRecord::kDamage &&
      record.type != LogRecord::kGap)
    return;
  if (is_switch) cycle_ = std::clamp(record.cycle, cycle_, UINT64_MAX - 1);
  const auto open = [&](uint32_t task) {
    by_task_[task].push_back({cycle_});
    running_.push_back(task);
  };
  if (is_switch) {
    for (const uint32_t task : std::exchange(running_, {})) by_task_[task].back().end_cycle = cycle_;
    if (record.value < by_task_.size()) open(record.value);
    return;
  }
  for (uint32_t task = 0; task < by_task_.size(); ++task) {
    if (by_task_[task].back().end_cycle != UINT64_MAX) open(task);
  }
}

TaskWindows::TaskWindows(uint32_t tasks) : by_task_(tasks, std::vector<Window>(1)) {
  for (uint32_t task = 0; task < tasks; ++task) running_.push_back(task);
}

std::vector<Window> TaskWindows::since(uint32_t task, uint64_t cycle) {
  if (task >= by_task_.size()) return {};
  std::vector<Window>& all = by_task_[task];
  if (all.size() > 2)
    all.erase(all.begin(),
              std::ranges::lower_bound(all.begin(), all.end() - 2, cycle, {}, &Window::end_cycle));
  std::vector<Window> windows = all;
  // An empty last one says how far the switches reach.
  if (windows.back().end_cycle != UINT64_MAX) windows.push_back({cycle_, cycle_});
  return windows;
}

bool TaskWindows::was_last_stopped_in(uint32_t task, uint64_t begin_cycle, uint64_t end_cycle) const {
  if (task >= by_task_.size()) return false;
  const std::vector<Window>& all = by_task_[task];
  return std::any_of(
      all.end() - std::min<ptrdiff_t>(std::ssize(all), 2), all.end(),
      [&](const Window& window) { return window.end_cycle >= begin_cycle && window.end_cycle <= end_cycle; });
}

size_t MarkerClock::time_anchored(std::span<LogRecord> records, std::span<const Window> windows) {
  auto next = records.begin();
  for (auto anchor = next;
       (anchor = std::find_if_not(next, records.end(), std::mem_fn(&LogRecord::lacks_time))) != records.end();
       next = anchor + 1) {
    if (anchor->type == LogRecord::kDamage) {
      anchor->cycle = time_onward({next, anchor}, from_, mask_, windows);
    } else {
      time_between({next, anchor}, from_, anchor->cycle, mask_, windows);
    }
    from_ = anchor->cycle;
  }
  return next - records.begin();
}

bool MarkerClock::time_before(std::span<LogRecord> markers, uint64_t to, std::span<const Window> windows) {
  uint64_t latest = from_;
  for (const LogRecord& marker : markers) latest += (marker.cycle - latest) & mask_;
  if (latest > to) return false;
  from_ = time_between(markers, from_, to, mask_, windows);
  return true;
}

void MarkerClock::time_last(std::span<LogRecord> markers, std::span<const Window> windows) {
  from_ = time_onward(markers, from_, mask_, windows);
}

}  // namespace opstamp::harts
