// Gathers a device log's rows by their ids, and sorts them by core, RISC and time, in bounded memory.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "host/ingest/log/row_file.hpp"

namespace opstamp {

// What the rows of a launch have in common. Several launches may have the same.
struct LogIds {
  uint16_t device = 0;
  uint8_t dispatcher = 0;  // 0 on a worker, or else one more than the index of the RISC
  bool is_traced = false;
  OpId op_id = OpId::kUntagged;
  uint32_t trace_id = 0;
  uint32_t replay = 0;

  bool operator==(const LogIds&) const = default;
  auto tied() const { return std::tie(device, dispatcher, op_id, is_traced, trace_id, replay); }
  bool operator<(const LogIds& other) const { return tied() < other.tied(); }
};

class RowSorter {
 public:
  // Each time that it holds `held_rows`, it moves them to a temporary file.
  explicit RowSorter(size_t held_rows);

  // Adds a row, unless fill(ids, row) returns false. It is made in place, as a copy stalls on its new bytes.
  bool add(auto fill) {
    if (held_.size() == held_rows_) spill();
    LogIds ids;
    LogRow& row = held_.emplace_back();
    if (!fill(ids, row)) {
      held_.pop_back();
      return false;
    }
    if (run_ == nullptr || run_->place != row.place() || groups_[current_].ids != ids) start_run(ids, row);
    ++run_->size;
    return true;
  }

  // Call it after the last add(), and before any of the following.
  void finish();

  // The number of each group of rows with the same ids.
  const std::map<LogIds, size_t>& groups() const { return numbers_; }

  // The first firmware begin, if each RISC's rows came together, with one such begin and at most one end.
  // That is the usual case, and it is known without sorting.
  std::optional<uint64_t> plain_start_cycle(size_t group) const {
    return groups_[group].is_plain ? std::optional(groups_[group].start_cycle) : std::nullopt;
  }

  // The least and the greatest of its rows' cycles.
  std::pair<uint64_t, uint64_t> cycles_of(size_t group) const {
    return {groups_[group].least_cycle, groups_[group].greatest_cycle};
  }

  // Rows with equal times stay in the log's order. Unless it is in the file, the range lasts only until the
  // next call.
  RowRange sorted(size_t group);

  // Makes what sorted() has just given last as long as the sorter.
  RowRange keep(const RowRange& rows);

 private:
  // Successive held rows of one RISC.
  struct Run {
    uint64_t place = 0;
    uint32_t first = 0;
    uint32_t size = 0;
  };

  struct Group {
    LogIds ids;
    std::vector<Run> runs;
    std::vector<RowRange> spilled;  // each is sorted
    bool is_plain = true;
    uint64_t start_cycle = UINT64_MAX;
    std::vector<uint64_t> places_seen;  // a bit for each of place_numbers_
    uint64_t least_cycle = UINT64_MAX;
    uint64_t greatest_cycle = 0;
  };

  void start_run(const LogIds& ids, const LogRow& row);
  void end_run();
  std::span<const LogRow> gather(std::vector<Run>& runs);
  void spill();
  RowRange merge_in_memory(const Group& group);
  RowRange merge_in_file(const Group& group);

  size_t held_rows_;
  std::vector<LogRow> held_;
  std::vector<LogRow> gathered_;
  std::vector<LogRow> buffer_;
  std::vector<std::vector<LogRow>> kept_;
  std::vector<Group> groups_;
  std::map<LogIds, size_t> numbers_;
  std::unordered_map<uint64_t, size_t> place_numbers_;
  size_t current_ = 0;
  Run* run_ = nullptr;
  RowFile file_;
};

}  // namespace opstamp
