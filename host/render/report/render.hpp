// A report as text for people, and as CSV, SVG and JSON.
#pragma once

#include <string>

#include "host/query/report/report.hpp"

namespace opstamp::report {

inline constexpr size_t kLeastWidth = 40;

struct TextStyle {
  size_t width = 140;  // at least kLeastWidth
  bool has_colour = false;
  double dim_below_percent = 0.5;
  bool shows_raw_names = false;
  bool is_brief = false;  // it starts with the advice, and fits a screen or two
};

std::string render_text(const OpReport& report, const TextStyle& style);
// Only the windows, the warnings and the findings.
std::string render_notes(const OpReport& report, const TextStyle& style);

// In tt-perf-report's columns.
std::string render_ops_csv(const OpReport& report, bool with_advice, bool with_raw_names);
std::string render_stacked_csv(const OpReport& report);

// With classic colours, each bar has its own, and not its category's.
std::string render_stacked_svg(const OpReport& report, bool has_classic_colours = false);
std::string render_json(const OpReport& report);

}  // namespace opstamp::report
