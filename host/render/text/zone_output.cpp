#include "host/render/text/zone_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/base/source_place.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/render/csv/csv.hpp"
#include "host/render/text/escapes.hpp"
#include "host/render/text/summary.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp {
namespace {

constexpr int kRunningColumn = 3;

std::string figure_cell(const std::optional<uint64_t>& number, bool is_exact = true) {
  return number ? (is_exact ? "" : "~") + grouped(*number) : "-";
}

std::string title_of(const ZoneGroup& group) { return fmt::format("{}", fmt::join(group.labels, ", ")); }

// For people, a launch leads with its op id.
std::string heading_of(const ZoneGroup& group) {
  if (!group.op_id) return title_of(group);
  std::vector labels(group.labels.begin() + 1, group.labels.end());
  labels.front() =
      fmt::format("op {} \"{}\"", value_of(*group.op_id), group.labels.front().substr(sizeof "op"));
  return fmt::format("{}", fmt::join(labels, ", "));
}

std::vector<std::string> table_row(const ZoneNode& node, const ZoneReport& report, bool is_corrected) {
  const Site& site = report.profile.sites[node.site];
  const ZoneFigures figures = node.figures(is_corrected);
  const std::string file = printable(last_name_in(site.file));
  std::vector<std::string> row{
      fmt::format("{:{}}{}{}{}", "", 2 * (node.depth - 1), printable(name_of(site, report.profile.run)),
                  node.is_sum ? " (sum)" : "",
                  node.untimed == 0 ? "" : fmt::format(" ({} untimed)", grouped(node.untimed))),
      figure_cell(figures.count),
      figure_cell(figures.total),
      figure_cell(figures.self),
      figure_cell(figures.min),
      figure_cell(figures.median, figures.is_exact),
      figure_cell(figures.p99, figures.is_exact),
      figure_cell(figures.max),
      figure_cell(node.figures(!is_corrected).total),
      site.line == 0 ? "" : fmt::format("{}:{}", file, site.line)};
  if (report.has_running_times)
    row.insert(row.begin() + kRunningColumn, figure_cell(node.figures(false).running));
  return row;
}

// A semicolon would start another frame.
std::vector<std::string> paths_of(const ZoneTree& tree, const SiteTable& sites) {
  std::vector<std::string> paths(tree.size());
  for (size_t i = 1; i < tree.size(); ++i)
    paths[i] = paths[tree[i].parent] + (tree[i].depth > 1 ? ";" : "") + frame_text(sites[tree[i].site].name);
  return paths;
}

bool any_zone(const ZoneReport& report, auto test) {
  return std::ranges::any_of(report.groups, [&](const ZoneGroup& group) {
    for (size_t i = 1; i < group.tree.size(); ++i) {
      if (test(group.tree[i])) return true;
    }
    return false;
  });
}

bool has_waiting(const ZoneReport& report) {
  return any_zone(report, [&](const ZoneNode& node) {
    return node.waiting_cycles(report.profile.sites).value_or(0) != 0;
  });
}

}  // namespace

std::string zones_as_text(const ZoneReport& report, bool is_corrected) {
  std::string text = fmt::format("{} times, in cycles at {} MHz, summed over the {} that ran each zone.\n",
                                 is_corrected ? "Corrected" : "Raw", mhz_of(report.profile.run.chip),
                                 has_harts(report.profile.run.chip.arch) ? "harts" : "RISCs");
  const bool shows_waiting = has_waiting(report);
  for (const ZoneGroup& group : report.groups) {
    std::vector<TextTable::Column> columns{
        {"Zone", true},  {"Count"}, {"Total"},
        {"Self"},        {"Min"},   {"Median"},
        {"p99"},         {"Max"},   {is_corrected ? "Raw total" : "Corrected"},
        {"Source", true}};
    if (report.has_running_times) columns.insert(columns.begin() + kRunningColumn, {"Running"});
    if (shows_waiting) columns.insert(std::prev(columns.end()), {"Waiting"});
    TextTable table(std::move(columns));
    for (const size_t node : group.tree.in_order()) {
      std::vector<std::string> row = table_row(group.tree[node], report, is_corrected);
      if (shows_waiting)
        row.insert(std::prev(row.end()), figure_cell(group.tree[node].waiting_cycles(report.profile.sites)));
      table.add(std::move(row));
    }
    text += fmt::format("\n{}{}{}", printable(heading_of(group)), group.labels.empty() ? "" : "\n",
                        table.render());
  }
  return text;
}

std::string zones_as_csv(const ZoneReport& report) {
  const bool shows_waiting = has_waiting(report);
  std::string text = "GROUP,PATH,ZONE,KIND,COUNT,UNTIMED";
  for (const std::string_view kind : {"", " CORRECTED"}) {
    for (const std::string_view name : {"TOTAL", "SELF", "MIN", "MEDIAN", "P99", "MAX"})
      text += fmt::format(",{}{} [cycles]", name, kind);
  }
  text += fmt::format(",PERCENTILES,SOURCE LINE,SOURCE FILE{}{}\n",
                      report.has_running_times ? ",RUNNING [cycles]" : "",
                      shows_waiting ? ",WAITING [cycles]" : "");
  for (const ZoneGroup& group : report.groups) {
    const std::vector<std::string> paths = paths_of(group.tree, report.profile.sites);
    for (const size_t i : group.tree.in_order()) {
      const ZoneNode& node = group.tree[i];
      const Site& site = report.profile.sites[node.site];
      const ZoneFigures raw = node.figures(false);
      const ZoneFigures corrected = node.figures(true);
      text +=
          fmt::format("{},{},{},{},{},{}", csv_text(title_of(group)), csv_text(paths[i]), csv_text(site.name),
                      node.is_sum ? "sum" : "zone", csv_number(raw.count), node.untimed);
      for (const ZoneFigures& one : {raw, corrected}) {
        for (const auto& number : {one.total, one.self, one.min, one.median, one.p99, one.max})
          text += "," + csv_number(number);
      }
      text += fmt::format(",{},{},{}{}{}\n", raw.is_exact && corrected.is_exact ? "exact" : "within 0.1%",
                          site.line, csv_text(site.file),
                          report.has_running_times ? "," + csv_number(raw.running) : "",
                          shows_waiting ? "," + csv_number(node.waiting_cycles(report.profile.sites)) : "");
    }
  }
  return text;
}

std::string zones_as_folded(const ZoneReport& report, bool is_corrected) {
  std::map<std::string, uint64_t> stacks;
  for (const ZoneGroup& group : report.groups) {
    std::string prefix;
    for (const std::string& label : group.labels) prefix += frame_text(label) + ";";
    const std::vector<std::string> paths = paths_of(group.tree, report.profile.sites);
    for (size_t i = 1; i < group.tree.size(); ++i) {
      uint64_t self = group.tree[i].figures(is_corrected).self.value_or(0);
      for (const auto& [name, cycles] : group.tree[i].waits) {
        if (self != 0) stacks[prefix + paths[i] + ";" + frame_text(name)] += std::min(self, cycles);
        self -= std::min(self, cycles);
      }
      if (self != 0) stacks[prefix + paths[i]] += self;
    }
  }
  std::string text;
  for (const auto& [stack, cycles] : stacks) text += fmt::format("{} {}\n", stack, cycles);
  return text;
}

std::string notes_on_zones(const ZoneReport& report, bool is_corrected) {
  std::string text;
  if (any_zone(report, [](const ZoneNode& node) { return node.is_sum; }))
    text += "A sum zone may overlap any zone of its kernel, so it is taken from no self time.\n";
  if (has_waiting(report))
    text +=
        "Waiting is the part of the raw self time that was spent in waits. Folded stacks give it frames of "
        "its own.\n";
  if (any_zone(report, [](const ZoneNode& node) { return node.has_unplaced_waits; }))
    text +=
        "Some self times include waits that only sums record. `run --explain` shows which zones have them.\n";
  if (any_zone(report, [](const ZoneNode& node) { return node.untimed != 0; }))
    text += "An untimed zone never ended, or has a time that cannot be trusted. It is in no figure.\n";
  if (any_zone(report, [&](const ZoneNode& node) { return !node.figures(is_corrected).is_exact; }))
    text += "A median or p99 marked ~ is within 0.1% of the true one.\n";
  if (is_corrected &&
      any_zone(report, [](const ZoneNode& node) { return node.figures(true).self.has_value(); }))
    text += "Corrected times are estimates. The ops CSV has a bound for each op, as CORRECTED ERROR.\n";
  if (is_corrected &&
      any_zone(report, [](const ZoneNode& node) { return !node.is_sum && !node.figures(true).self; }))
    text += "Corrected times are unknown, and left out, where markers were lost and for a device log.\n";
  if (std::ranges::any_of(report.groups, [](const ZoneGroup& group) { return group.tree.is_flattened(); })) {
    text += fmt::format(
        "There are over {} paths of zones. Those that came later stand directly under the kernel.\n",
        grouped(ZoneTree::kMaxPaths));
  }
  if (report.has_running_times)
    text +=
        "Running is the raw total less the time switched out or interrupted, where the buffer still tells "
        "that.\n";
  if (report.lost_markers != 0)
    text += fmt::format("{} lost: counts are short, and lost zones count as their parents' self time.\n",
                        counted(report.lost_markers, "marker"));
  if (!report.profile.ids_checked)
    text += "Op ids were not checked: give --expect an ops CSV or a host op log.\n";
  return text + finding_lines(report.profile.findings);
}

}  // namespace opstamp
