#pragma once

#include "host/base/findings.hpp"
#include "host/ingest/csv/table_reader.hpp"

namespace opstamp {

// Reports the rows of a table that were left out: the first hundred by their lines, and the rest by a count.
class BadRows {
 public:
  BadRows(const TableReader& table, Findings& findings) : table_(table), findings_(findings) {}

  // About the table's current row.
  void add(const std::string& complaint);

  // Throws Error if there is no good row.
  void finish(uint64_t good_rows);

 private:
  const TableReader& table_;
  Findings& findings_;
  uint64_t count_ = 0;
  std::string first_;
};

// The same for cells that are left out of rows that are kept.
class BadCells {
 public:
  BadCells(const TableReader& table, Findings& findings) : table_(table), findings_(findings) {}

  // `fault` completes "it ...".
  void add(size_t column, std::string_view fault);
  void finish();

 private:
  const TableReader& table_;
  Findings& findings_;
  uint64_t count_ = 0;
};

}  // namespace opstamp
