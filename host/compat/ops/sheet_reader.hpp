// Reads an ops CSV, and finds its columns.
#pragma once

#include <functional>

#include "host/base/findings.hpp"
#include "host/compat/ops/ops_sheet.hpp"
#include "host/ingest/csv/ops_rows.hpp"

namespace opstamp {

// A bad row is a finding with its line number, and is left out. Throws Error if no row is good.
OpsSheet read_ops_sheet(TableReader& table, Findings& findings);

// For a sheet that is too large to be worth holding.
struct SheetStream {
  std::vector<std::string> columns;  // the others may be left out
  std::function<void(const OpsSheet& part)> take;
};

// As read_ops_sheet(), but some rows at a time.
void stream_ops_sheet(TableReader& table, Findings& findings, const SheetStream& stream);

// One column of a sheet, in any letter case. If the sheet lacks it, its cells are all empty.
class SheetColumn {
 public:
  SheetColumn(const OpsSheet& sheet, std::string_view name);

  bool exists() const { return index_.has_value(); }
  std::string_view text(const std::vector<std::string>& row) const {
    return index_ ? std::string_view(row[*index_]) : "";
  }
  std::optional<double> number(const std::vector<std::string>& row) const {
    return parse_number(text(row), false);
  }
  std::optional<uint64_t> count(const std::vector<std::string>& row) const {
    return parse_count(text(row), false);
  }

 private:
  std::optional<size_t> index_;
};

}  // namespace opstamp
