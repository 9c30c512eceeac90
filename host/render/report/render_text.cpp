#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/report/rates.hpp"
#include "host/render/report/layout.hpp"
#include "host/render/report/render.hpp"

namespace opstamp::report {
namespace {

bool is_of_harts(const OpReport& report) {
  return !report.ops.empty() && report.ops.front().ops != nullptr &&
         has_harts(report.ops.front().ops->chip.arch);
}

constexpr size_t kShownOfAKind = 3;
constexpr size_t kShownAdvice = 10;
constexpr size_t kShownIds = 4;
constexpr std::string_view kBold = "1", kDim = "2", kRed = "31", kGreen = "32", kYellow = "33";

using Cells = std::vector<std::vector<std::string>>;

// A list in braces would copy each cell.
template <typename... Texts>
std::vector<std::string> row_of(Texts&&... cells) {
  std::vector<std::string> row;
  row.reserve(sizeof...(cells));
  (row.emplace_back(std::forward<Texts>(cells)), ...);
  return row;
}

// `lines` ends with a line break.
std::string painted(const std::string& lines, std::string_view colour, const TextStyle& style) {
  if (!style.has_colour || colour.empty()) return lines;
  return fmt::format("\033[{}m{}\033[0m\n", colour, lines.substr(0, lines.size() - 1));
}

std::string heading(std::string_view title, const TextStyle& style) {
  return "\n" + painted(wrapped(title, style.width), kBold, style);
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

std::string op_table(const OpReport& report, const TextStyle& style) {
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
                                          {"Row", has_ids ? 4 : 0}};
  Cells rows;
  rows.reserve(report.ops.size() + 1);
  for (const RatedLine& op : report.ops) {
    const std::optional<DeviceSpread> spread = op.spread();
    rows.push_back(row_of(
        count_text(op.op_id()), fixed_text(op.total_percent), fixed_text(op.time_percent), op.bound,
        style.shows_raw_names && op.is_op() ? op.name() : op.label, count_text(op.device),
        us_text(op.time_ns), us_text(op.gap_ns), count_text(op.cores),
        spread ? device_time_text(spread->fastest, spread->fastest_ns) : "",
        spread ? device_time_text(spread->slowest, spread->slowest_ns) : "", fixed_text(op.dram_gb_per_s),
        fixed_text(op.dram_percent), fixed_text(op.tflops && in_giga ? *op.tflops * 1000 : op.tflops),
        fixed_text(op.flops_percent), precision_of(op), op.findings(), std::to_string(op.id)));
  }
  const std::vector<std::string> lines = fit_table(columns, std::move(rows), 4, style.width);
  std::string text = "\n" + painted(lines.front() + '\n', kBold, style);
  for (size_t i = 1; i < lines.size(); ++i) {
    if (style.has_colour) {
      text += painted(lines[i] + '\n', colour_of(report.ops[i - 1], style), style);
    } else {
      text.append(lines[i]) += '\n';
    }
  }
  const auto count = [&](OpKind type) { return std::ranges::count(report.ops, type, &Line::kind); };
  return text + wrapped(fmt::format("{} and {}: {} µs on the device, and {} µs in gaps.",
                                    counted(count(OpKind::kDevice), "device op"),
                                    counted(count(OpKind::kHost), "host op"), us_text(report.time_ns),
                                    us_text(report.gap_ns)),
                        style.width);
}

std::string core_table(const OpReport& report, const TextStyle& style) {
  const bool is_hart = is_of_harts(report);
  Cells rows;
  for (const RatedLine& op : report.ops) {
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
         of.split && !is_hart ? of.busiest_risc_name : "",
         of.split ? of.split->longest_wait : "", std::to_string(op.id)});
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

std::string stacked_table(const OpReport& report, const TextStyle& style) {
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
  return heading("Stacked summary", style) + joined(fit_table(columns, std::move(rows), 2, style.width));
}

// Ops with the same label and the same advice.
struct AdviceGroup {
  const RatedLine* first = nullptr;
  std::set<uint64_t> ids;  // op ids, or rows for ops that have none
  double time_ns = 0;
};

std::vector<AdviceGroup> group_advice(const std::vector<RatedLine>& ops) {
  std::map<std::tuple<std::string, std::vector<std::string>, bool>, size_t> places;
  std::vector<AdviceGroup> groups;
  for (const RatedLine& op : ops) {
    if (op.advice.empty()) continue;
    const size_t place =
        places.try_emplace({op.label, op.advice, op.op_id().has_value()}, groups.size()).first->second;
    if (place == groups.size()) groups.push_back({&op});
    groups[place].ids.insert(op.op_id().value_or(op.id));
    groups[place].time_ns += op.time_ns.value_or(0);
  }
  std::ranges::stable_sort(groups, std::greater(), &AdviceGroup::time_ns);
  return groups;
}

// "Op 7", "Ops 1, 2, 3, 4 and 2 more"
std::string ids_text(const AdviceGroup& group) {
  const size_t shown = std::min(group.ids.size(), kShownIds);
  return fmt::format(
      "{}{} {}{}", group.first->op_id() ? "Op" : "Row", group.ids.size() > 1 ? "s" : "",
      fmt::join(group.ids.begin(), std::next(group.ids.begin(), static_cast<std::ptrdiff_t>(shown)), ", "),
      shown < group.ids.size() ? fmt::format(" and {} more", group.ids.size() - shown) : "");
}

std::string advice_text(const OpReport& report, const TextStyle& style) {
  std::string text;
  const std::vector<AdviceGroup> groups = group_advice(report.ops);
  for (const AdviceGroup& group : std::span(groups).first(std::min(groups.size(), kShownAdvice))) {
    text += wrapped(fmt::format("{}: {}, {:.1f}% of device time", ids_text(group), group.first->label,
                                percent_of(group.time_ns, report.time_ns).value_or(0)),
                    style.width);
    for (const std::string& advice : group.first->advice) text += wrapped("  - " + advice, style.width, 4);
  }
  if (groups.size() > kShownAdvice)
    text += wrapped("--csv and --json have the advice on shorter ops.", style.width);
  for (const std::string& advice : report.advice) text += wrapped(advice, style.width);
  return text.empty() ? "" : heading("Advice", style) + text;
}

std::string sources_text(const OpReport& report, const TextStyle& style) {
  std::string text;
  for (const Source& source : report.sources) {
    const Peaks& peaks = source.peaks;
    text += wrapped(source.file, style.width);
    text += wrapped(
        fmt::format("Chip: {}{}{}.", peaks.name,
                    peaks.workers ? fmt::format(", {:.0f} cores", *peaks.workers) : "",
                    peaks.dram_gb_per_s ? fmt::format(", DRAM at {:.0f} GB/s", *peaks.dram_gb_per_s) : ""),
        style.width);
    text +=
        wrapped(fmt::format("Window: {}; {} outside it.", source.window, counted(source.ops_outside, "op")),
                style.width);
    if (!source.ids_checked) text += "Op ids were not checked.\n";
  }
  return text;
}

std::string problems_text(const OpReport& report, const TextStyle& style) {
  std::string text;
  for (const std::string& warning : report.warnings)
    text += painted(wrapped("warning: " + warning, style.width), kYellow, style);
  std::map<std::string, size_t> counts;
  for (const Source& source : report.sources) {
    const std::string place = report.sources.size() > 1 ? source.file + ": " : "";
    for (const Problem& finding : source.findings) {
      if (++counts[finding.kind] > kShownOfAKind) continue;
      const std::string line = fmt::format("{}: {}: {}{}", finding.is_error ? "error" : "warning",
                                           finding.kind, place, finding.message);
      text += painted(wrapped(line, style.width), finding.is_error ? kRed : kYellow, style);
    }
  }
  for (const auto& [kind, count] : counts) {
    if (count > kShownOfAKind)
      text += wrapped(fmt::format("... and {} more {} in --json", grouped(count - kShownOfAKind), kind),
                      style.width);
  }
  if (report.errors() > 0) text += fmt::format("FAILED with {}.\n", counted(report.errors(), "error"));
  return text.empty() ? "" : "\n" + text;
}

}  // namespace

std::string render_notes(const OpReport& report, const TextStyle& style) {
  return sources_text(report, style) + problems_text(report, style);
}

std::string render_text(const OpReport& report, const TextStyle& style) {
  return sources_text(report, style) + op_table(report, style) + core_table(report, style) +
         stacked_table(report, style) + advice_text(report, style) + problems_text(report, style);
}

}  // namespace opstamp::report
