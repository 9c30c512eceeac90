#include "host/render/report/text_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/report/measures.hpp"
#include "host/query/report/rates.hpp"
#include "host/render/report/layout.hpp"

namespace opstamp::report {
namespace {

bool is_of_harts(const OpReport& report) {
  return !report.ops.empty() && report.ops.front().ops != nullptr &&
         has_harts(report.ops.front().ops->chip.arch);
}

using Cells = std::vector<std::vector<std::string>>;

// A list in braces would copy each cell.
template <typename... Texts>
std::vector<std::string> row_of(Texts&&... cells) {
  std::vector<std::string> row;
  row.reserve(sizeof...(cells));
  (row.emplace_back(std::forward<Texts>(cells)), ...);
  return row;
}

std::string joined(const std::vector<std::string>& lines) {
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string_view colour_of(const RatedLine& op, const TextStyle& style) {
  if (!op.findings().empty() || op.kind() == OpKind::kHost) return kRed;
  if (op.total_percent && op.total_percent < style.dim_below_percent &&
      op.time_percent < style.dim_below_percent)
    return kDim;
  if (!op.advice.empty()) return kYellow;
  return op.bound.empty() || op.bound == "SLOW" ? "" : kGreen;
}

std::string device_time_text(uint64_t device, double ns) {
  return fmt::format("{} @{}", us_text(ns), device);
}

// Keeps the first rows, and says how many went.
std::string limited_table(const std::vector<FittedColumn>& columns, Cells rows, size_t name_column,
                          size_t limit, const TextStyle& style) {
  const size_t more = rows.size() - std::min(rows.size(), limit);
  rows.resize(rows.size() - more);
  return joined(fit_table(columns, std::move(rows), name_column, style.width)) +
         (more == 0 ? "" : fmt::format("... and {} more\n", grouped(more)));
}

}  // namespace

std::string painted(const std::string& lines, std::string_view colour, const TextStyle& style) {
  if (!style.has_colour || colour.empty()) return lines;
  return fmt::format("\033[{}m{}\033[0m\n", colour, lines.substr(0, lines.size() - 1));
}

std::string heading(std::string_view title, const TextStyle& style) {
  return "\n" + painted(wrapped(title, style.width), kBold, style);
}

std::string op_table(const OpReport& report, ListedOps ops, const TextStyle& style) {
  // Our scalar cores would read 0.0 in TFLOP/s.
  const bool in_giga = report.sources.front().peaks.is_ours;
  const bool has_ids =
      std::ranges::all_of(report.ops, [](const Line& op) { return op.op_id() || !op.is_op(); });
  const bool has_devices =
      std::ranges::any_of(report.ops, [](const RatedLine& op) { return op.device > 0U || op.spread(); });
  const std::vector<FittedColumn> columns{{"Op id"},
                                          {"Total %", 3},
                                          {"Time %"},
                                          {"Bound", 2, true},
                                          {"Op", 0, true},
                                          {"Dev", has_devices ? 4 : 9},
                                          {"Time µs"},
                                          {"Gap µs", 1},
                                          {is_of_harts(report) ? "Harts" : "Cores", 5},
                                          {"Fastest µs", 8},
                                          {"Slowest µs", 12},
                                          {"DRAM GB/s", 10},
                                          {"DRAM %", 7},
                                          {in_giga ? "GOP/s" : "TFLOP/s", 10},
                                          {"FLOPs %", 6},
                                          {"Precision", 13, true},
                                          {"Findings", 1, true},
                                          {"Row", has_ids ? 4 : 0},
                                          {"Sub-device", 9}};
  Cells rows;
  rows.reserve(ops.size() + 1);
  for (const RatedLine* listed : ops) {
    const RatedLine& op = *listed;
    const std::optional<DeviceSpread> spread = op.spread();
    rows.push_back(row_of(
        count_text(op.op_id()), fixed_text(op.total_percent), fixed_text(op.time_percent), op.bound,
        style.shows_raw_names && op.is_op() ? op.name() : op.label, count_text(op.device),
        us_text(op.time_ns), us_text(op.gap_ns), count_text(op.cores),
        spread ? device_time_text(spread->fastest, spread->fastest_ns) : "",
        spread ? device_time_text(spread->slowest, spread->slowest_ns) : "", fixed_text(op.dram_gb_per_s),
        fixed_text(op.dram_percent), fixed_text(op.tflops && in_giga ? *op.tflops * 1000 : op.tflops),
        fixed_text(op.flops_percent), precision_of(op), op.findings(), std::to_string(op.id),
        count_text(op.ops->sub_device[op.row])));
  }
  const std::vector<std::string> lines = fit_table(columns, std::move(rows), 4, style.width);
  std::string text = painted(lines.front() + '\n', kBold, style);
  for (size_t i = 1; i < lines.size(); ++i) {
    if (style.has_colour) {
      text += painted(lines[i] + '\n', colour_of(*ops[i - 1], style), style);
    } else {
      text.append(lines[i]) += '\n';
    }
  }
  return text;
}

std::string core_table(const OpReport& report, ListedOps ops, const TextStyle& style) {
  const bool is_hart = is_of_harts(report);
  Cells rows;
  for (const RatedLine* listed : ops) {
    const RatedLine& op = *listed;
    if (!op.balance) continue;
    const CoreBalance& of = *op.balance;
    rows.push_back(
        {count_text(op.op_id()), abridged(op.name(), style.width / 6),
         is_hart ? printable(of.slowest_name) : fmt::format("({},{})", of.slowest_core.x, of.slowest_core.y),
         is_hart ? "" : of.slowest_risc_name, us_text(of.slowest_ns), us_text(of.mean_ns),
         us_text(of.fastest_ns),
         of.fastest_ns > 0 ? fmt::format("{:.1f}x", of.slowest_ns / of.fastest_ns) : "",
         of.pages ? fmt::format("{} / {:.1f}", of.pages->on_slowest, of.pages->mean) : "",
         of.split ? fixed_text(of.split->compute_percent, 0) : "",
         of.split ? fixed_text(of.split->wait_percent, 0) : "",
         of.split && !is_hart ? of.busiest_risc_name : "", of.split ? of.split->longest_wait : "",
         std::to_string(op.id)});
  }
  if (rows.empty()) return "";
  const std::vector<FittedColumn> columns{{"Op id"},
                                          {"Op", 0, true},
                                          {is_hart ? "Hart" : "Core", 0, true},
                                          {"RISC", 3, true},
                                          {"Max µs", 4},
                                          {"Mean µs", 5},
                                          {"Min µs", 6},
                                          {"Spread"},
                                          {"Pages/mean", 1},
                                          {"Compute %", 2},
                                          {"Wait %", 1},
                                          {"Busiest", 7, true},
                                          {"Longest wait", 8, true},
                                          {"Row", 9}};
  return heading(is_hart ? "Each op's slowest hart" : "Each op's slowest core", style) +
         joined(fit_table(columns, std::move(rows), 1, style.width));
}

std::string stacked_table(const OpReport& report, size_t limit, const TextStyle& style) {
  if (report.stacks.empty()) return "";
  const auto bar_width = static_cast<double>(std::min<size_t>(style.width / 8, 20));
  const double longest = std::max(std::ranges::max_element(report.stacks, {}, &Stack::percent)->percent, 1.0);
  Cells rows;
  for (const Stack& stack : report.stacks) {
    rows.push_back({fixed_text(stack.percent),
                    std::string(std::lround(bar_width * std::clamp(stack.percent / longest, 0.0, 1.0)), '#'),
                    stack.name, count_text(stack.device), us_text(stack.time_ns), grouped(stack.count),
                    stack.category, fixed_text(stack.weighted_mean), fixed_text(stack.least),
                    fixed_text(stack.most), fixed_text(stack.mean), fixed_text(stack.deviation)});
  }
  const std::vector<FittedColumn> columns{{"Time %"},
                                          {"", 1, true},
                                          {"Group", 0, true, 42},
                                          {"Dev"},
                                          {"Time µs"},
                                          {"Ops", 2},
                                          {"Category", 4, true},
                                          {"FLOPs %", 3},
                                          {"Min", 5},
                                          {"Max", 5},
                                          {"Mean", 6},
                                          {"Std", 7}};
  return heading("Stacked summary", style) + limited_table(columns, std::move(rows), 2, limit, style);
}

std::string replay_table(const OpReport& report, size_t limit, const TextStyle& style) {
  Cells rows;
  for (const Source& source : report.sources) {
    const bool has_devices =
        std::ranges::any_of(source.replays, [](const Replay& replay) { return replay.device > 0U; });
    for (const Replay& replay : source.replays) {
      rows.push_back({report.sources.size() > 1 ? source.file : "", std::to_string(replay.trace_id),
                      std::to_string(replay.number), grouped(replay.ops), us_text(replay.whole_ns),
                      us_text(replay.kernel_ns), has_devices ? count_text(replay.device) : ""});
    }
  }
  if (rows.empty()) return "";
  const std::vector<FittedColumn> columns{{"File", 0, true}, {"Trace"},    {"Replay"},
                                          {"Ops", 1},        {"Whole µs"}, {"In kernels µs", 2},
                                          {"Slowest dev", 3}};
  return heading("Each replay, from its first kernel's start to its last one's end", style) +
         limited_table(columns, std::move(rows), 0, limit, style);
}

std::string measure_table(const OpReport& report, size_t limit, const TextStyle& style) {
  Cells rows;
  for (const NamedMeasure& total : measures_by_op_name(report.ops)) {
    const Measure& of = total.measure;
    const bool is_listed = of.kind == Measure::Kind::kListed;
    const bool is_event = of.kind == Measure::Kind::kNocEvent;
    rows.push_back({std::string(total.op_name), std::string(of.name), grouped(of.count),
                    is_event ? "" : fixed_text(of.value, is_listed ? 1 : 0),
                    of.reference_cycles > 0 ? fixed_text(of.reference_cycles, 0) : "",
                    fixed_text(percent_of(of.value, of.reference_cycles)),
                    is_event ? fixed_text(of.value, 0) : ""});
  }
  if (rows.empty()) return "";
  const std::vector<FittedColumn> columns{{"Op", 3, true},  {"Name", 0, true}, {"Count", 1}, {"Value"},
                                          {"Of cycles", 2}, {"%", 1},          {"Bytes"}};
  return heading("Hardware counters and NoC events", style) +
         limited_table(columns, std::move(rows), 1, limit, style);
}

}  // namespace opstamp::report
