#include "host/import/ops_sheet.hpp"

#include <fmt/format.h>

#include "host/import/bad_rows.hpp"
#include "host/model/error.hpp"

namespace opstamp {
namespace {

enum class Holds : uint8_t { kText, kNumber, kCount };

Holds holding_of(std::string_view column) {
  const std::string key = column_key(column);
  if (key == "globalcallcount" || key == "deviceid" || key == "corecount") return Holds::kCount;
  return key.ends_with("[ns]") || key.ends_with("(%)") || key.ends_with("cycle") || key.ends_with("ts") ||
                 key == "programhash"
             ? Holds::kNumber
             : Holds::kText;
}

// Returns what is wrong with the cell, if that spoils its row.
std::string take_cell(const TableReader& table, size_t index, Holds holds, std::string& out) {
  const std::string_view cell = table.cells()[index];
  const std::string& column = table.header()[index];
  out = plain_name(cell);
  if (holds == Holds::kText || cell.empty() || cell == "-" || column_key(cell) == "nan") return "";
  if (const auto count = parse_count(cell, table.has_decimal_comma())) {
    out = std::to_string(*count);
    return "";
  }
  const std::optional<double> number = parse_number(cell, table.has_decimal_comma());
  if (number) out = fmt::format("{}", *number);
  const bool is_needed =
      holds == Holds::kCount || (!number && column_key(column) == "devicekernelduration[ns]");
  return is_needed ? complaint_about_count(column, cell) : "";
}

}  // namespace

std::string_view plain_name(std::string_view cell) {
  return cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

OpsSheet read_ops_sheet(TableReader& table, Findings& findings) {
  OpsSheet sheet{table.header()};
  for (const std::string_view name :
       {"OP CODE", "GLOBAL CALL COUNT", "DEVICE ID", "DEVICE KERNEL DURATION [ns]"})
    table.column(name);
  std::vector<Holds> holdings;
  for (const std::string& column : sheet.columns) holdings.push_back(holding_of(column));
  BadRows bad_rows(table, findings);
  while (table.next()) {
    const size_t count = table.cells().size();
    std::string complaint = count == holdings.size() ? "" : table.complaint_about_width();
    std::vector<std::string> row(holdings.size());
    for (size_t i = 0; i < count && complaint.empty(); ++i)
      complaint = take_cell(table, i, holdings[i], row[i]);
    if (complaint.empty()) {
      sheet.rows.push_back(std::move(row));
    } else {
      bad_rows.add(complaint);
    }
  }
  bad_rows.finish(sheet.rows.size());
  return sheet;
}

SheetColumn::SheetColumn(const OpsSheet& sheet, std::string_view name) {
  const std::string key = column_key(name);
  for (size_t i = 0; i < sheet.columns.size() && !index_; ++i) {
    if (column_key(sheet.columns[i]) == key) index_ = i;
  }
}

}  // namespace opstamp
