// Tells the row that a spreadsheet's user adds under an ops CSV, with a total or a mean, from an op.
#pragma once

#include "host/ingest/csv/table_reader.hpp"

namespace opstamp {

class TotalRows {
 public:
  explicit TotalRows(const TableReader& table);

  // Ask once for each row that has a cell in every column.
  bool is_total();

 private:
  using Place = std::optional<size_t>;

  std::string_view text(Place column) const;

  const TableReader& table_;
  Place name_, type_, device_, id_, duration_;
  bool ops_are_placed_ = false;  // an op with a duration has had a type or a device
  size_t timed_ops_ = 0;
  double sum_ns_ = 0;
};

}  // namespace opstamp
