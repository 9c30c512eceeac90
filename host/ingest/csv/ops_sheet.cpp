#include "host/ingest/csv/ops_sheet.hpp"

#include <fmt/format.h>

#include <set>

#include "host/base/error.hpp"
#include "host/ingest/csv/bad_rows.hpp"
#include "host/ingest/csv/digits.hpp"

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

// Complains only if what is wrong with the cell spoils its row.
void take_cell(const TableReader& table, size_t index, Holds holds, std::string& out,
               std::string& complaint) {
  const std::string_view cell = table.cells()[index];
  const std::string& column = table.header()[index];
  const std::string_view plain = plain_name(cell);
  out.clear();
  out.append(plain.data(), plain.size());
  if (holds == Holds::kText || cell.empty() || cell == "-") return;
  if (uint64_t count = 0; parse_digits(cell, count) && (cell[0] != '0' || cell.size() == 1)) return;
  if (column_key(cell) == "nan") return;
  if (const auto count = parse_count(cell, table.has_decimal_comma())) {
    out = std::to_string(*count);
    return;
  }
  const std::optional<double> number = parse_number(cell, table.has_decimal_comma());
  if (number) out = fmt::format("{}", *number);
  const bool is_needed =
      holds == Holds::kCount || (!number && column_key(column) == "devicekernelduration[ns]");
  if (is_needed) complaint = complaint_about_count(column, cell);
}

// Reads the columns that `is_wanted`, and those that can spoil a row. Calls take(sheet) for each `part_rows`,
// and returns the rest.
OpsSheet read_in_parts(TableReader& table, Findings& findings, auto is_wanted, size_t part_rows, auto take) {
  for (const std::string_view name :
       {"OP CODE", "GLOBAL CALL COUNT", "DEVICE ID", "DEVICE KERNEL DURATION [ns]"})
    table.column(name);
  OpsSheet sheet;
  std::vector<std::pair<size_t, Holds>> sources;
  for (size_t i = 0; i < table.header().size(); ++i) {
    const std::string& column = table.header()[i];
    const std::string key = column_key(column);
    if (!is_wanted(key) && holding_of(column) != Holds::kCount && key != "devicekernelduration[ns]") continue;
    sheet.columns.push_back(column);
    sources.emplace_back(i, holding_of(column));
  }
  BadRows bad_rows(table, findings);
  uint64_t good_rows = 0;
  while (table.next()) {
    std::string complaint =
        table.cells().size() == table.header().size() ? "" : table.complaint_about_width();
    const size_t index = good_rows % part_rows;
    if (index == sheet.rows.size()) sheet.rows.emplace_back(sources.size());
    for (size_t i = 0; i < sources.size() && complaint.empty(); ++i)
      take_cell(table, sources[i].first, sources[i].second, sheet.rows[index][i], complaint);
    if (!complaint.empty()) {
      bad_rows.add(complaint);
    } else if (++good_rows % part_rows == 0) {
      take(sheet);
    }
  }
  bad_rows.finish(good_rows);
  sheet.rows.resize(good_rows % part_rows);
  return sheet;
}

}  // namespace

std::string_view plain_name(std::string_view cell) {
  return !cell.empty() && cell[0] == '\'' && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

OpsSheet read_ops_sheet(TableReader& table, Findings& findings) {
  return read_in_parts(
      table, findings, [](const std::string& /*key*/) { return true; }, SIZE_MAX,
      [](const OpsSheet& /*part*/) {});
}

void stream_ops_sheet(TableReader& table, Findings& findings, const SheetStream& stream) {
  constexpr size_t kPartRows = 512;
  std::set<std::string> keys;
  for (const std::string& column : stream.columns) keys.insert(column_key(column));
  stream.take(read_in_parts(
      table, findings, [&](const std::string& key) { return keys.contains(key); }, kPartRows, stream.take));
}

SheetColumn::SheetColumn(const OpsSheet& sheet, std::string_view name) {
  const std::string key = column_key(name);
  // A key's last character, if it is ASCII, rules out most columns without the making of their keys.
  const auto may_match = [&](std::string_view column) {
    const char last = column.empty() ? ' ' : column.back();
    return key.empty() || static_cast<signed char>(last) <= ' ' || last == '_' ||
           (last | 0x20) == (key.back() | 0x20);
  };
  for (size_t i = 0; i < sheet.columns.size() && !index_; ++i) {
    if (may_match(sheet.columns[i]) && column_key(sheet.columns[i]) == key) index_ = i;
  }
}

}  // namespace opstamp
