// The rows and cells of an ops CSV, ours or tt-metal's.
#pragma once

#include <functional>

#include "host/base/findings.hpp"
#include "host/ingest/csv/table_reader.hpp"

namespace opstamp {

inline constexpr std::string_view kOpsKeyColumn = "OP CODE";

// Calls `take` with the table at each good row. A bad row is a finding with its line number. Throws Error if
// no row is good.
void each_good_op_row(TableReader& table, Findings& findings, const std::function<void()>& take);

// The first column of that name, in any letter case.
std::optional<size_t> find_column(std::span<const std::string> header, std::string_view name);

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
