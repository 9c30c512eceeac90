// The tables of a report as text, and what its sections have in common.
#pragma once

#include "host/render/report/render.hpp"

namespace opstamp::report {

inline constexpr std::string_view kBold = "1", kDim = "2", kRed = "31", kGreen = "32", kYellow = "33";

// `lines` ends with a line break.
std::string painted(const std::string& lines, std::string_view colour, const TextStyle& style);
std::string heading(std::string_view title, const TextStyle& style);

using ListedOps = std::span<const RatedLine* const>;

// Each but the first has a heading, and is empty if it has no rows. Those with a `limit` show no more rows.
std::string op_table(const OpReport& report, ListedOps ops, const TextStyle& style);
std::string core_table(const OpReport& report, ListedOps ops, const TextStyle& style);
std::string stacked_table(const OpReport& report, size_t limit, const TextStyle& style);
std::string replay_table(const OpReport& report, size_t limit, const TextStyle& style);
std::string measure_table(const OpReport& report, size_t limit, const TextStyle& style);

}  // namespace opstamp::report
