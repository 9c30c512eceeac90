#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/base/text.hpp"
#include "host/render/report/layout.hpp"
#include "host/render/report/text_parts.hpp"

namespace opstamp::report {
namespace {

constexpr size_t kShownOfAKind = 3;

// How much of each section is shown.
struct Room {
  size_t advice_items = 0;
  size_t advice_points = 0;
  size_t table_rows = 0;
};
constexpr Room kBriefRoom{3, 3, 8};
constexpr Room kFullRoom{SIZE_MAX, SIZE_MAX, SIZE_MAX};
constexpr size_t kBriefOps = 12;

std::string totals_text(const OpReport& report, const TextStyle& style) {
  const auto count = [&](OpKind type) { return std::ranges::count(report.ops, type, &Line::kind); };
  std::string text = wrapped(
      fmt::format("{} and {}: {} µs on the device, and {} µs in gaps.",
                  counted(count(OpKind::kDevice), "device op"), counted(count(OpKind::kHost), "host op"),
                  us_text(report.time_ns), us_text(report.gap_ns)),
      style.width);
  if (report.busy_ns) {
    text +=
        wrapped(fmt::format("Some ops overlap, so the device is busy for at most {} µs. Shares are of the "
                            "sum, and a negative gap counts as none.",
                            us_text(report.busy_ns)),
                style.width);
  }
  if (report.dram_percent && !report.sources.front().peaks.is_ours) {
    text += wrapped(fmt::format("Over that time, matmuls move {} GB/s to and from DRAM, {}% of its peak.",
                                fixed_text(report.dram_gb_per_s), fixed_text(report.dram_percent)),
                    style.width);
  }
  return text;
}

std::string advice_text(const OpReport& report, const Room& room, const TextStyle& style) {
  std::string text;
  const std::span items(report.ranked_advice);
  for (const AdviceItem& item : items.first(std::min(items.size(), room.advice_items))) {
    text +=
        painted(wrapped(fmt::format("{}. {}", &item - items.data() + 1, headline_of(item, report.time_ns)),
                        style.width, 3),
                kYellow, style);
    for (const AdvicePoint& point :
         std::span(item.points).first(std::min(item.points.size(), room.advice_points)))
      text += wrapped("  - " + sentence_of(point, report.ops), style.width, 4);
  }
  if (items.size() > room.advice_items)
    text += fmt::format("... and {} more\n", grouped(items.size() - room.advice_items));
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
    if (source.recordings > 0) {
      text += wrapped(fmt::format("Left out: {} with no replay and no device time, as tt-metal writes when "
                                  "it captures an op into a trace.",
                                  counted(source.recordings, "row")),
                      style.width);
    }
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

// What matters comes first, but for problems: those stay on the screen.
std::string brief_text(const OpReport& report, const TextStyle& style) {
  Listing listing = report.listing;
  if (!listing.top && report.ops.size() > 2 * kBriefOps) listing.top = kBriefOps;
  const std::vector<const RatedLine*> ops = listed_ops(report.ops, listing);
  const size_t all = std::ranges::count_if(report.ops, &Line::is_op);
  const SortBy sort_by = listing.sort_by.value_or(SortBy::kTime);
  const std::string title =
      ops.size() >= all
          ? "Ops"
          : fmt::format("{} of {}, by {}", grouped(ops.size()), counted(all, "op"),
                        name_in(kSortByNames, sort_by == SortBy::kOrder ? SortBy::kTime : sort_by));
  const std::string text = sources_text(report, style) + totals_text(report, style) +
                           advice_text(report, kBriefRoom, style) +
                           stacked_table(report, kBriefRoom.table_rows, style) + heading(title, style) +
                           op_table(report, ops, style) + core_table(report, ops, style) +
                           replay_table(report, kBriefRoom.table_rows, style) +
                           measure_table(report, kBriefRoom.table_rows, style);
  const bool is_whole = ops.size() >= all && !contains(text, "\n... and ");
  return text +
         (is_whole ? ""
                   : '\n' + wrapped("--all shows everything; --top, --sort and --device choose the ops.",
                                    style.width)) +
         problems_text(report, style);
}

}  // namespace

std::string render_notes(const OpReport& report, const TextStyle& style) {
  return sources_text(report, style) + problems_text(report, style);
}

std::string render_text(const OpReport& report, const TextStyle& style) {
  if (style.is_brief) return brief_text(report, style);
  const std::vector<const RatedLine*> ops = listed_ops(report.ops, report.listing);
  return sources_text(report, style) + '\n' + op_table(report, ops, style) + totals_text(report, style) +
         core_table(report, ops, style) + replay_table(report, SIZE_MAX, style) +
         measure_table(report, SIZE_MAX, style) + stacked_table(report, SIZE_MAX, style) +
         advice_text(report, kFullRoom, style) + problems_text(report, style);
}

}  // namespace opstamp::report
