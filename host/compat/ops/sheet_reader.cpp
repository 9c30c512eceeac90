#include "host/compat/ops/sheet_reader.hpp"

#include <set>

namespace opstamp {
namespace {

// Reads the columns that `is_wanted`. Calls take(sheet) for each `part_rows`, and returns the rest.
OpsSheet read_in_parts(TableReader& table, Findings& findings, auto is_wanted, size_t part_rows, auto take) {
  OpsSheet sheet;
  std::vector<std::pair<size_t, bool>> sources;
  for (size_t i = 0; i < table.header().size(); ++i) {
    const std::string& column = table.header()[i];
    if (!is_wanted(column_key(column))) continue;
    sheet.columns.push_back(column);
    sources.emplace_back(i, holds_numbers(column));
  }
  each_good_op_row(table, findings, [&] {
    std::vector<std::string>& row = sheet.rows.emplace_back();
    for (const auto& [index, is_number] : sources) {
      const std::string_view cell = table.cells()[index];
      row.push_back(is_number ? plain_number(cell, table.has_decimal_comma())
                              : std::string(plain_name(cell)));
    }
    if (sheet.rows.size() < part_rows) return;
    take(sheet);
    sheet.rows.clear();
  });
  return sheet;
}

}  // namespace

OpsSheet read_ops_sheet(TableReader& table, Findings& findings) {
  return read_in_parts(
      table, findings, [](const std::string& /*key*/) { return true; }, SIZE_MAX,
      [](const OpsSheet& /*part*/) {});
}

void stream_ops_sheet(TableReader& table, Findings& findings, const SheetStream& stream) {
  constexpr size_t kPartRows = 512;
  std::set<std::string> keys{"globalcallcount", "deviceid", "corecount", "devicekernelduration[ns]"};
  for (const std::string& column : stream.columns) keys.insert(column_key(column));
  stream.take(read_in_parts(
      table, findings, [&](const std::string& key) { return keys.contains(key); }, kPartRows, stream.take));
}

SheetColumn::SheetColumn(const OpsSheet& sheet, std::string_view name)
    : index_(find_column(sheet.columns, name)) {}

}  // namespace opstamp
