#include "host/ingest/csv/ops_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/ingest/csv/bad_rows.hpp"
#include "host/ingest/csv/total_rows.hpp"

namespace opstamp {
namespace {

bool holds_counts(std::string_view key) {
  return key == "globalcallcount" || key == "deviceid" || key == "corecount";
}

// `needed` has the columns whose cells can spoil a row, and whether each must be a whole number.
std::string complaint_about_row(const TableReader& table, std::span<const std::pair<size_t, bool>> needed) {
  if (table.cells().size() != table.header().size()) return table.complaint_about_width();
  for (const auto& [column, is_count] : needed) {
    const std::string_view cell = table.cells()[column];
    if (is_blank_number(cell) || parse_count(cell, table.has_decimal_comma())) continue;
    if (!is_count && parse_number(cell, table.has_decimal_comma())) continue;
    return complaint_about_count(table.header()[column], cell);
  }
  return "";
}

}  // namespace

void each_good_op_row(TableReader& table, Findings& findings, const std::function<void()>& take) {
  // The lookup refuses a file that has one of these twice.
  for (const std::string_view name :
       {"OP CODE", "GLOBAL CALL COUNT", "DEVICE ID", "DEVICE KERNEL DURATION [ns]"})
    table.column(name);
  std::vector<std::pair<size_t, bool>> needed;
  for (size_t column = 0; column < table.header().size(); ++column) {
    const std::string key = column_key(table.header()[column]);
    if (holds_counts(key) || key == "devicekernelduration[ns]")
      needed.emplace_back(column, holds_counts(key));
  }
  BadRows bad_rows(table, findings);
  TotalRows totals(table);
  uint64_t good_rows = 0;
  while (table.next()) {
    if (const std::string complaint = complaint_about_row(table, needed); !complaint.empty()) {
      bad_rows.add(complaint);
    } else if (totals.is_total()) {
      bad_rows.add("it looks like a spreadsheet's total or mean, and not like an op; remove it");
    } else {
      ++good_rows;
      take();
    }
  }
  bad_rows.finish(good_rows);
}

std::optional<size_t> find_column(std::span<const std::string> header, std::string_view name) {
  const auto found = std::ranges::find(header, column_key(name), column_key);
  return found == header.end() ? std::nullopt : std::optional<size_t>(found - header.begin());
}

std::optional<size_t> find_any_column(std::span<const std::string> header,
                                      std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const std::optional<size_t> column = find_column(header, name)) return column;
  }
  return std::nullopt;
}

std::optional<size_t> find_name_column(std::span<const std::string> header) {
  return find_any_column(header, {kOpsKeyColumn, "OP NAME"});
}

RecordingRows::RecordingRows(std::span<const std::string> header)
    : time_(find_column(header, kOpsKeyColumns[1])) {
  constexpr const char* kReplay = "METAL TRACE REPLAY SESSION ID";
  if (!find_column(header, kReplay)) return;
  for (const char* name : {kReplay, "CORE COUNT", "DEVICE KERNEL DURATION [ns]", "DEVICE FW DURATION [ns]",
                           "DEVICE FW START CYCLE", "FINDINGS"}) {
    if (const std::optional<size_t> column = find_column(header, name)) columns_.push_back(*column);
  }
}

bool RecordingRows::looks_like_one(std::span<const std::string_view> cells) {
  has_timed_row_ = has_timed_row_ || (time_ && !is_blank_number(cells[*time_]));
  return !columns_.empty() &&
         std::ranges::all_of(columns_, [&](size_t column) { return is_blank_number(cells[column]); });
}

std::string_view plain_name(std::string_view cell) {
  return !cell.empty() && cell[0] == '\'' && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

bool is_blank_number(std::string_view cell) {
  return cell.empty() || cell == "-" || (cell.size() == 3 && column_key(cell) == "nan");
}

std::optional<double> number_in(std::string_view cell, bool has_decimal_comma) {
  if (const auto count = parse_count(cell, has_decimal_comma)) return static_cast<double>(*count);
  return parse_number(plain_name(cell), has_decimal_comma);
}

bool holds_numbers(std::string_view column) {
  const std::string key = column_key(column);
  return holds_counts(key) || key.ends_with("[ns]") || key.ends_with("(%)") || key.ends_with("cycle") ||
         key.ends_with("ts") || key == "programhash";
}

std::string plain_number(std::string_view cell, bool has_decimal_comma) {
  if (const auto count = parse_count(cell, has_decimal_comma)) return std::to_string(*count);
  const std::optional<double> number = parse_number(cell, has_decimal_comma);
  return number ? fmt::format("{}", *number) : std::string(plain_name(cell));
}

}  // namespace opstamp
