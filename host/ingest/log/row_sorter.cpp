#include "host/ingest/log/row_sorter.hpp"

#include <utility>

namespace opstamp {
namespace {

constexpr auto kComesBefore = [](const LogRow& one, const LogRow& other) {
  return std::tuple(one.place(), one.cycle, one.line) < std::tuple(other.place(), other.cycle, other.line);
};

}  // namespace

RowSorter::RowSorter(size_t held_rows) : held_rows_(held_rows) { held_.reserve(held_rows); }

void RowSorter::start_run(const LogIds& ids, const LogRow& row) {
  end_run();
  // Each core tends to list the same launches in the same order.
  if (current_ + 1 < groups_.size() && groups_[current_ + 1].ids == ids) {
    ++current_;
  } else if (groups_.empty() || groups_[current_].ids != ids) {
    current_ = numbers_.try_emplace(ids, groups_.size()).first->second;
    if (current_ == groups_.size()) groups_.push_back({ids});
  }
  run_ = &groups_[current_].runs.emplace_back(Run{row.place(), static_cast<uint32_t>(held_.size() - 1)});
}

void RowSorter::end_run() {
  constexpr size_t kMostPlaces = 4096;
  const Run* run = std::exchange(run_, nullptr);
  if (run == nullptr) return;
  Group& group = groups_[current_];
  size_t begins = 0;
  size_t ends = 0;
  for (const LogRow& row : std::span(held_).subspan(run->first, run->size)) {
    if (row.type != MarkerType::kZoneTotal) {
      group.least_cycle = std::min(group.least_cycle, row.cycle);
      group.greatest_cycle = std::max(group.greatest_cycle, row.cycle);
    }
    if (row.role != LogRow::Role::kFirmware) continue;
    const bool is_begin = row.type == MarkerType::kZoneStart;
    ++(is_begin ? begins : ends);
    if (is_begin) group.start_cycle = std::min(group.start_cycle, row.cycle);
  }
  if (!group.is_plain) return;
  const size_t number = place_numbers_.try_emplace(run->place, place_numbers_.size()).first->second;
  group.is_plain = begins == 1 && ends <= 1 && number < kMostPlaces;
  if (!group.is_plain) return;
  if (group.places_seen.size() <= number / 64) group.places_seen.resize(number / 64 + 1);
  uint64_t& seen = group.places_seen[number / 64];
  const uint64_t bit = uint64_t{1} << number % 64;
  group.is_plain = (seen & bit) == 0;
  seen |= bit;
}

// Sorting the runs does most of the work, since each RISC's rows mostly come in time order.
std::span<const LogRow> RowSorter::gather(std::vector<Run>& runs) {
  const auto order = [](const Run& run) { return std::pair(run.place, run.first); };
  if (!std::ranges::is_sorted(runs, {}, order)) std::ranges::sort(runs, {}, order);
  size_t size = 0;
  for (const Run& run : runs) size += run.size;
  gathered_.clear();
  gathered_.reserve(size);
  for (auto run = runs.begin(); run != runs.end();) {
    const size_t first = gathered_.size();
    for (const uint64_t place = run->place; run != runs.end() && run->place == place; ++run) {
      constexpr ptrdiff_t kRunsAhead = 8;
      if (runs.end() - run > kRunsAhead) {
        const Run& later = run[kRunsAhead];
        __builtin_prefetch(&held_[later.first]);
        __builtin_prefetch(&held_[later.first + later.size / 2]);
      }
      gathered_.insert(gathered_.end(), held_.begin() + run->first, held_.begin() + run->first + run->size);
    }
    const std::span rows = std::span(gathered_).subspan(first);
    if (!std::ranges::is_sorted(rows, {}, &LogRow::cycle)) std::ranges::sort(rows, kComesBefore);
  }
  return gathered_;
}

void RowSorter::spill() {
  end_run();
  for (Group& group : groups_) {
    if (group.runs.empty()) continue;
    const uint64_t first = file_.size();
    file_.append(gather(group.runs));
    group.spilled.emplace_back(file_, first, file_.size() - first);
    group.runs = std::vector<Run>();
  }
  held_.clear();
}

void RowSorter::finish() {
  end_run();
  if (file_.size() > 0) spill();
}

RowRange RowSorter::sorted(size_t group) {
  if (file_.size() == 0) return RowRange(gather(groups_[group].runs));
  uint64_t size = 0;
  for (const RowRange& range : groups_[group].spilled) size += range.size();
  return size <= held_rows_ / 2 ? merge_in_memory(groups_[group]) : merge_in_file(groups_[group]);
}

RowRange RowSorter::merge_in_memory(const Group& group) {
  held_.clear();
  bool is_sorted = true;
  for (const RowRange& range : group.spilled) {
    const std::span<const LogRow> rows = range.load(buffer_);
    is_sorted = is_sorted && (held_.empty() || kComesBefore(held_.back(), rows.front()));
    held_.insert(held_.end(), rows.begin(), rows.end());
  }
  if (is_sorted) return RowRange(held_);
  std::vector<Run> runs;
  for (uint32_t i = 0; i < held_.size(); ++i) {
    if (runs.empty() || runs.back().place != held_[i].place()) runs.push_back({held_[i].place(), i});
    ++runs.back().size;
  }
  return RowRange(gather(runs));
}

RowRange RowSorter::merge_in_file(const Group& group) {
  struct Cursor {
    RowRange rest;
    std::vector<LogRow> buffer;
    std::span<const LogRow> rows;

    bool refill() {
      const uint64_t size = std::min<uint64_t>(rest.size(), RowRange::kBlockRows);
      rows = rest.part(0, size).load(buffer);
      rest = rest.part(size, rest.size() - size);
      return size > 0;
    }
  };
  std::vector<Cursor> cursors(group.spilled.size());
  std::vector<Cursor*> heap;
  for (size_t i = 0; i < cursors.size(); ++i) {
    cursors[i].rest = group.spilled[i];
    if (cursors[i].refill()) heap.push_back(&cursors[i]);
  }
  const auto is_later = [](const Cursor* one, const Cursor* other) {
    return kComesBefore(other->rows.front(), one->rows.front());
  };
  const uint64_t first = file_.size();
  for (std::ranges::make_heap(heap, is_later); !heap.empty();) {
    std::ranges::pop_heap(heap, is_later);
    Cursor& least = *heap.back();
    size_t size = heap.size() == 1 ? least.rows.size() : 1;
    while (size < least.rows.size() && kComesBefore(least.rows[size], heap.front()->rows.front())) ++size;
    file_.append(least.rows.first(size));
    least.rows = least.rows.subspan(size);
    if (!least.rows.empty() || least.refill()) {
      std::ranges::push_heap(heap, is_later);
    } else {
      heap.pop_back();
    }
  }
  return {file_, first, file_.size() - first};
}

RowRange RowSorter::keep(const RowRange& rows) {
  if (rows.is_in_file()) return rows;
  const uint64_t first = file_.size();
  if (first == 0) return RowRange(kept_.emplace_back(std::exchange(gathered_, {})));
  file_.append(rows.load(buffer_));
  return {file_, first, rows.size()};
}

}  // namespace opstamp
