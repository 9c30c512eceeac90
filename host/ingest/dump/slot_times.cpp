#include "host/ingest/dump/slot_times.hpp"

namespace opstamp::dump {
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

}  // namespace

std::vector<Window> windows_of(uint32_t task, std::span<const LogRecord> switches) {
  std::vector<Window> windows{{}};
  uint64_t cycle = 0;
  for (const LogRecord& record : switches) {
    const bool is_open = windows.back().end_cycle == UINT64_MAX;
    if (record.type == LogRecord::kSwitch) {
      cycle = std::clamp(record.cycle, cycle, UINT64_MAX - 1);
      if (is_open) windows.back().end_cycle = cycle;
      if (record.value == task) windows.push_back({cycle});
    } else if (!is_open && (record.type == LogRecord::kSkipped || record.type == LogRecord::kDamage)) {
      windows.push_back({cycle});
    }
  }
  // An empty last one says how far the switches reach.
  if (windows.back().end_cycle != UINT64_MAX) windows.push_back({cycle, cycle});
  return windows;
}

void time_markers(std::span<LogRecord> records, uint32_t clock_bits, std::span<const Window> windows) {
  const uint64_t mask = marker_clock_mask(clock_bits);
  const auto has_low_word = [](const LogRecord& record) { return record.type < LogRecord::kTotal; };
  uint64_t from = 0;
  for (auto next = records.begin(); next != records.end();) {
    const auto anchor = std::find_if_not(next, records.end(), has_low_word);
    const std::span markers(next, anchor);
    const bool has_end = anchor != records.end() && anchor->type != LogRecord::kDamage;
    const uint64_t to = has_end ? anchor->cycle : UINT64_MAX;
    const bool is_timed = !markers.empty() && to > from && to - from > mask &&
                          time_by_windows(markers, from, to, mask, windows);
    if (!has_end) {
      from = is_timed ? markers.back().cycle : time_in_turn(markers, from, mask);
      if (anchor == records.end()) return;
      anchor->cycle = from;
    } else if (anchor->cycle < from || anchor->cycle - from <= mask) {
      time_within_wrap(markers, from, anchor->cycle, mask);
    } else if (!is_timed) {
      time_across_wraps(markers, from, anchor->cycle, mask);
    }
    from = anchor->cycle;
    next = anchor + 1;
  }
}

}  // namespace opstamp::dump
