#include "host/ingest/csv/total_rows.hpp"

#include <algorithm>
#include <array>

#include "host/ingest/csv/ops_rows.hpp"

namespace opstamp {
namespace {

// "Sum" and "Mean" are also the names of ops.
bool is_word_for_total(std::string_view name) {
  const std::string key = column_key(name.substr(0, name.find(':')));
  return std::ranges::count(std::array<std::string_view, 4>{"total", "totals", "grandtotal", "subtotal"},
                            key) != 0;
}

}  // namespace

TotalRows::TotalRows(const TableReader& table)
    : table_(table),
      name_(find_column(table.header(), kOpsKeyColumn)),
      type_(find_column(table.header(), "OP TYPE")),
      device_(find_column(table.header(), "DEVICE ID")),
      id_(find_column(table.header(), "GLOBAL CALL COUNT")),
      duration_(find_column(table.header(), "DEVICE KERNEL DURATION [ns]")) {}

bool TotalRows::is_total() {
  const std::optional<double> ns = number_in(text(duration_), table_.has_decimal_comma());
  const bool is_sum = timed_ops_ >= 2 && ns == sum_ns_;
  const bool is_placed = !text(type_).empty() || !text(device_).empty();
  if (text(type_).empty() ? is_word_for_total(text(name_)) && (type_ || !is_placed || is_sum)
                          : is_sum && text(id_).empty())
    return true;
  if (!ns) return false;
  // A row that was summed in every column has a device, but still no type.
  if (is_sum && text(type_).empty() && (type_ ? ops_are_placed_ : id_ && text(id_).empty())) return true;
  if (!is_placed && ops_are_placed_ && (text(id_).empty() || (type_ && device_))) return true;
  ops_are_placed_ = ops_are_placed_ || (type_ ? !text(type_).empty() : is_placed);
  ++timed_ops_;
  sum_ns_ += *ns;
  return false;
}

}  // namespace opstamp
