#include "host/ingest/log/named_pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace opstamp {
namespace {

constexpr size_t kSentAtOnce = 16384;

}  // namespace

void NamedPairing::pair(RowRange rows, RiscRun& run) {
  if (rows.size() <= kSentAtOnce) rows = RowRange(rows.load(buffer_));
  run_ = &run;
  check_times(rows);
  rows.each([&](const LogRow& row, uint64_t index) {
    if (row.type == MarkerType::kZoneStart) stack_of(row).push_back({row, index});
    if (row.type == MarkerType::kZoneEnd) close(row, index);
  });
  for (std::vector<Begin>& stack : stacks_) {
    for (const Begin& begin : stack) report_open(begin.row);
    stack.clear();
  }
  send_markers(rows);
  sink_.zones(run.origin, zones_);
  zones_.clear();
  sink_.run_ended(run);
}

Interval* NamedPairing::interval_of(const LogRow& row) {
  if (row.role == LogRow::Role::kOther) return nullptr;
  return row.role == LogRow::Role::kKernel ? &run_->kernel : &run_->firmware;
}

// A total has no moment of its own, and firmware may write counters out after its zone.
inline bool NamedPairing::is_exact(const LogRow& row) const {
  if (row.cycle >= first_cycle_ && row.cycle <= last_cycle_) return true;
  return row.type == MarkerType::kZoneTotal ||
         (row.cycle >= first_cycle_ && row.type == MarkerType::kData && name_of_row(row).empty());
}

void NamedPairing::check_times(const RowRange& rows) {
  // The rows are in time order, so the first is the least.
  bool has_begin = false;
  first_cycle_ = 0;
  last_cycle_ = UINT64_MAX;
  rows.each([&](const LogRow& row, uint64_t /*index*/) {
    if (row.role != LogRow::Role::kFirmware) return;
    if (row.type == MarkerType::kZoneEnd) {
      last_cycle_ = std::min(last_cycle_, row.cycle);
    } else if (!std::exchange(has_begin, true)) {
      first_cycle_ = row.cycle;
    }
  });
  if (first_cycle_ > last_cycle_) {
    first_cycle_ = 0;
    last_cycle_ = UINT64_MAX;
  }
  bool is_reported = false;
  rows.each([&](const LogRow& row, uint64_t /*index*/) {
    if (is_exact(row) || std::exchange(is_reported, true)) return;
    report(
        FindingKind::kClockAnomaly, row,
        fmt::format("\"{}\" at cycle {} is outside its own firmware zone; such markers are left out of spans",
                    name_of_row(row), row.cycle));
  });
}

void NamedPairing::close(const LogRow& end, uint64_t index) {
  // Deeper than this, a match would be a stranger.
  constexpr size_t kMaxSearch = 4096;
  std::vector<Begin>& stack = stack_of(end);
  const size_t limit = stack.size() - std::min(stack.size(), kMaxSearch);
  const auto matches = [&](const LogRow& row) {
    return row.site == end.site || name_of_row(row) == name_of_row(end);
  };
  size_t height = stack.size();
  while (height > limit && !matches(stack[height - 1].row)) --height;
  if (height == limit) {
    left_out_.push_back(index);
    return report_unpaired(end);
  }
  const LogRow begin = stack[height - 1].row;
  // A stale begin sorts before the zones that are really around it.
  const bool is_stale = !is_exact(begin);
  for (; !is_stale && stack.size() > height; stack.pop_back()) {
    report_open(stack.back().row);
    left_out_.push_back(stack.back().index);
  }
  stack.erase(stack.begin() + static_cast<ptrdiff_t>(height) - 1);
  if (is_stale || !is_exact(end)) return;
  if (zones_.size() == kSentAtOnce) {
    sink_.zones(run_->origin, zones_);
    zones_.clear();
  }
  Zone& zone = zones_.emplace_back();
  zone.site = begin.site;
  zone.depth = end.role == LogRow::Role::kOther ? 2 + stack.size() : static_cast<size_t>(end.role) - 1;
  zone.begin_cycle = begin.cycle;
  zone.end_cycle = end.cycle;
  if (Interval* interval = interval_of(end)) {
    if (!interval->begin_cycle) interval->begin_cycle = begin.cycle;
    interval->end_cycle = end.cycle;
  }
}

void NamedPairing::send_markers(const RowRange& rows) {
  const auto send = [&] {
    sink_.markers(run_->origin, markers_);
    run_->kept_markers += markers_.size();
    markers_.clear();
  };
  if (!left_out_.empty()) std::ranges::sort(left_out_, std::greater());
  rows.each([&](const LogRow& row, uint64_t index) {
    if (!left_out_.empty() && left_out_.back() == index) return left_out_.pop_back();
    if (markers_.size() == kSentAtOnce) send();
    Marker& marker = markers_.emplace_back();
    marker.cycle = row.cycle;
    marker.value = row.value;
    marker.site = row.site;
    marker.type = row.type;
    marker.trust = is_exact(row) ? Trust::kExact : Trust::kAnomalous;
    if (row.type == MarkerType::kZoneTotal) run_->totals.push_back(marker);
  });
  send();
}

void NamedPairing::report(FindingKind kind, const LogRow& row, std::string_view text) {
  const Origin& origin = run_->origin;
  Finding finding = finding_at(
      kind, origin.where, fmt::format("in op {}, {} ({}:{})", value_of(origin.op_id), text, file_, row.line));
  finding.op_id = origin.op_id;
  finding.serial = origin.serial;
  if (!name_of_row(row).empty()) finding.zone = name_of_row(row);
  profile_.findings.add(std::move(finding));
}

void NamedPairing::report_open(const LogRow& begin) {
  report(FindingKind::kOpenZone, begin,
         fmt::format("the zone \"{}\" began at cycle {} and never ended", name_of_row(begin), begin.cycle));
  if (Interval* interval = interval_of(begin); interval != nullptr && is_exact(begin))
    interval->begin_cycle = begin.cycle;
}

void NamedPairing::report_unpaired(const LogRow& end) {
  const std::vector<Begin>& stack = stack_of(end);
  const std::string inside =
      stack.empty() ? "" : fmt::format("; the innermost open zone is \"{}\"", name_of_row(stack.back().row));
  report(FindingKind::kUnpairedMarker, end,
         fmt::format("\"{}\" ends at cycle {} without having begun{}", name_of_row(end), end.cycle, inside));
  if (Interval* interval = interval_of(end); interval != nullptr && is_exact(end))
    interval->end_cycle = end.cycle;
}

}  // namespace opstamp
