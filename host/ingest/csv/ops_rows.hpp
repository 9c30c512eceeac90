// The rows and cells of an ops CSV, ours or tt-metal's.
#pragma once

#include <functional>

#include "host/base/findings.hpp"
#include "host/ingest/csv/table_reader.hpp"

namespace opstamp {

inline constexpr std::string_view kOpsKeyColumn = "OP CODE";
// The reports that tt-metal makes from the device alone have no OP CODE.
inline constexpr std::array<std::string_view, 3> kOpsKeyColumns{kOpsKeyColumn, "DEVICE KERNEL DURATION [ns]",
                                                                "DEVICE TRACE KERNEL DURATION [ns]"};

// Calls `take` with the table at each good row. A bad row is a finding with its line number. Throws Error if
// no row is good.
void each_good_op_row(TableReader& table, Findings& findings, const std::function<void()>& take);

// The first column of that name, in any letter case.
std::optional<size_t> find_column(std::span<const std::string> header, std::string_view name);

// Of the first of those names that it has.
std::optional<size_t> find_any_column(std::span<const std::string> header,
                                      std::initializer_list<std::string_view> names);
std::optional<size_t> find_name_column(std::span<const std::string> header);

// tt-metal gives an op a row without a replay, cores or times when it is captured into a trace, even one that
// is never replayed.
class RecordingRows {
 public:
  explicit RecordingRows(std::span<const std::string> header);
  // Ask it of each device op's row.
  bool looks_like_one(std::span<const std::string_view> cells);
  // In a file where no row has a time, none is one.
  bool are_possible() const { return has_timed_row_; }

 private:
  std::vector<size_t> columns_;  // all blank in such a row. Empty if the file has no column for replays
  std::optional<size_t> time_;
  bool has_timed_row_ = false;
};

// Undoes what our CSV writer does to keep a name from being a formula.
std::string_view plain_name(std::string_view cell);

// The ways in which tools write that there is no number.
bool is_blank_number(std::string_view cell);

// A whole number wherever the cell can be read as one.
std::optional<double> number_in(std::string_view cell, bool has_decimal_comma);

bool holds_numbers(std::string_view column);
// With a decimal point and no grouping. A cell that is no number is left as it is.
std::string plain_number(std::string_view cell, bool has_decimal_comma);

}  // namespace opstamp
