#include "host/ingest/csv/total_rows.hpp"

#include <algorithm>
#include <array>

#include "host/ingest/csv/ops_rows.hpp"

namespace opstamp {
namespace {

bool is_word_for_total(std::string_view key) {
  return key.starts_with("total") || key.starts_with("grandtotal") || key.starts_with("subtotal");
}

// Some of these are also the names of ops.
bool is_word_for_aggregate(std::string_view key) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"sum", "summe", "gesamt", "all", "average", "avg", "mean", "median", "min", "max"});
  return std::ranges::count(kWords, key) != 0;
}

}  // namespace

TotalRows::TotalRows(const TableReader& table)
    : table_(table),
      name_(find_name_column(table.header())),
      type_(find_column(table.header(), "OP TYPE")),
      device_(find_column(table.header(), "DEVICE ID")),
      id_(find_column(table.header(), "GLOBAL CALL COUNT")),
      duration_(find_column(table.header(), "DEVICE KERNEL DURATION [ns]")) {}

std::string_view TotalRows::text(Place column) const {
  return column && !is_blank_number(table_.cells()[*column]) ? table_.cells()[*column] : "";
}

bool TotalRows::is_total() {
  const std::optional<double> ns = number_in(text(duration_), table_.has_decimal_comma());
  const bool is_sum = timed_ops_ >= 2 && ns == sum_ns_;
  const std::string key = column_key(text(name_).substr(0, text(name_).find(':')));
  const bool has_type = !text(type_).empty();
  const bool has_id = !text(id_).empty();
  const bool is_placed = has_type || !text(device_).empty();
  const bool lacks_id = id_ && !has_id;
  const bool lacks_type = type_ && !has_type && (ops_are_placed_ || !has_id);
  if (is_word_for_total(key) && (is_sum || lacks_type || (!has_type && lacks_id))) return true;
  if (!has_type && key.empty() && !has_id && name_) return true;
  if (!ns) return false;
  if (!has_type && is_word_for_aggregate(key) && (is_sum || lacks_type || lacks_id)) return true;
  if (is_sum && (lacks_type || lacks_id)) return true;
  if (!is_placed && ops_are_placed_ && (lacks_id || (type_ && device_))) return true;
  ops_are_placed_ = ops_are_placed_ || (type_ ? has_type : is_placed);
  ++timed_ops_;
  sum_ns_ += *ns;
  return false;
}

}  // namespace opstamp
