#include "host/render/text/diff_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/base/text.hpp"
#include "host/render/text/escapes.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp {
namespace {

constexpr size_t kMostRows = 20;

struct DiffTable {
  std::string title;
  std::vector<TextTable::Column> columns;
  std::vector<std::vector<std::string>> rows;
  size_t left_out = 0;
};

std::string ids_text(const OpChange& op) {
  std::string text = op.first_id;
  for (size_t i = 0; i < op.other_ids.size(); ++i) text += i < 2 ? ", " + op.other_ids[i] : "...";
  return text;
}

std::string mean_text(const OpTimes& times) { return times.ns.empty() ? "-" : ns_text(times.mean()); }

std::string spread_text(const OpTimes& times) {
  return times.ns.size() < 2 ? ""
                             : fmt::format("{}..{}", ns_text(times.ns.front()), ns_text(times.ns.back()));
}

std::string change_text(const OpChange& op) {
  if (op.kind != OpChange::Kind::kMatched)
    return op.kind == OpChange::Kind::kAppeared ? "appeared" : "vanished";
  return op.base.ns.empty() ? "-" : percent_text(op.base.total(), op.next.total());
}

DiffTable op_table(const Comparison& comparison, OpChange::Kind kind, std::string title, bool shows_all) {
  DiffTable table{std::move(title),
                  {{"Op id"},
                   {"Op", true},
                   {"Launches"},
                   {"Base ns"},
                   {"New ns"},
                   {"Change"},
                   {"Base spread"},
                   {"New spread"},
                   {"Input shapes", true}}};
  const bool has_noise = kind == OpChange::Kind::kMatched && !comparison.other_base_files.empty();
  if (has_noise) table.columns.insert(table.columns.end() - 1, {"Noise"});
  for (const OpChange& op : comparison.ops) {
    if (op.kind != kind || (!shows_all && !op.differs())) continue;
    if (!shows_all && table.rows.size() == kMostRows) {
      ++table.left_out;
      continue;
    }
    table.rows.push_back({ids_text(op), op.name, grouped(op.launches), mean_text(op.base), mean_text(op.next),
                          change_text(op), spread_text(op.base), spread_text(op.next), op.shape});
    if (has_noise)
      table.rows.back().insert(table.rows.back().end() - 1, fmt::format("{:.1f}%", 100 * op.noise));
  }
  return table;
}

std::string growth_text(int64_t growth) {
  return growth == 0 ? "0" : fmt::format("{}{}", growth < 0 ? '-' : '+', grouped(std::abs(growth)));
}

std::vector<std::string> zone_row(const OpChange& op, const ZoneChange& zone) {
  const auto total = [](const std::optional<ZoneSum>& sum) { return sum ? ns_text(sum->total_ns) : "-"; };
  const auto count = [](const std::optional<ZoneSum>& sum) {
    return sum && sum->count != 0 ? grouped(sum->count) : "-";
  };
  std::string change = zone.next ? "appeared" : "vanished";
  if (zone.base && zone.next) change = percent_text(zone.base->total_ns, zone.next->total_ns);
  const auto growth = [](double ns) { return growth_text(std::llround(ns)); };
  const std::string before = count(zone.base);
  const std::string after = count(zone.next);
  return {ids_text(op),
          op.name,
          zone.zone.track_name(),
          zone.zone.name,
          before == after ? after : before + " to " + after,
          total(zone.base),
          total(zone.next),
          change,
          growth(zone.self_growth_ns()),
          growth(zone.peak_growth_ns()),
          zone.zone.source};
}

DiffTable zone_table(const Comparison& comparison, bool shows_all) {
  DiffTable table{"Zones (totals over cores and launches)",
                  {{"Op id"},
                   {"Op", true},
                   {"RISC", true},
                   {"Zone", true},
                   {"Count"},
                   {"Base ns"},
                   {"New ns"},
                   {"Change"},
                   {"Self ns"},
                   {"Busiest core"},
                   {"Source", true}}};
  std::vector<std::pair<const OpChange*, const ZoneChange*>> zones;
  for (const OpChange& op : comparison.ops) {
    for (const ZoneChange& zone : op.zones) zones.emplace_back(&op, &zone);
  }
  // Work comes first. Waits follow from it, and firmware zones mostly repeat the news.
  std::ranges::stable_sort(zones, {}, [](const auto& entry) {
    return std::tuple(entry.second->zone.role == Role::kFirmware,
                      -std::max(std::abs(entry.second->work_growth_ns),
                                kWeightOfWaiting * std::abs(entry.second->peak_growth_ns())));
  });
  if (!shows_all && zones.size() > kMostRows) table.left_out = zones.size() - kMostRows;
  zones.resize(zones.size() - table.left_out);
  const bool has_waits =
      std::ranges::any_of(zones, [](const auto& entry) { return entry.second->zone.role == Role::kWait; });
  if (has_waits) table.columns.insert(std::prev(table.columns.end()), {"Its work"});
  for (const auto& [op, zone] : zones) {
    std::vector<std::string>& row = table.rows.emplace_back(zone_row(*op, *zone));
    if (has_waits) row.insert(std::prev(row.end()), growth_text(std::llround(zone->work_growth_ns)));
  }
  return table;
}

DiffTable code_table(const Comparison& comparison, std::vector<CodeChange> CodeChanges::*part,
                     bool shows_all) {
  constexpr size_t kSourceColumns = 60;
  const bool has_lines = part == &CodeChanges::lines;
  DiffTable table{
      fmt::format("{} ({}{}, over RISCs and launches)", has_lines ? "Lines" : "Functions",
                  has_lines ? "" : "own ", comparison.counts_instructions ? "instructions" : "cycles awake"),
      {{"Op id"},
       {"Op", true},
       {"Function", true},
       {"Where", true},
       {"Base"},
       {"New"},
       {"Growth"},
       {has_lines ? "Source" : "With callees", has_lines}}};
  std::vector<std::pair<const OpChange*, const CodeChange*>> changes;
  for (const OpChange& op : comparison.ops) {
    for (const CodeChange& change : op.code.*part) changes.emplace_back(&op, &change);
  }
  std::ranges::stable_sort(changes, std::greater(),
                           [](const auto& entry) { return std::abs(entry.second->growth()); });
  if (!shows_all && changes.size() > kMostRows / 2) table.left_out = changes.size() - kMostRows / 2;
  changes.resize(changes.size() - table.left_out);
  const auto figure = [](const std::optional<uint64_t>& count) { return count ? grouped(*count) : "-"; };
  for (const auto& [op, change] : changes) {
    table.rows.push_back(
        {ids_text(*op), op->name, change->function, change->place, figure(change->base), figure(change->next),
         growth_text(change->growth()),
         has_lines ? shortened_to(change->source, kSourceColumns) : growth_text(change->total_growth)});
  }
  return table;
}

std::vector<DiffTable> tables_of(const Comparison& comparison, bool shows_all) {
  std::vector<DiffTable> tables{
      op_table(comparison, OpChange::Kind::kMatched,
               fmt::format("{} (mean kernel time)", shows_all ? "Matched" : "Changed"), shows_all),
      op_table(comparison, OpChange::Kind::kAppeared, "Appeared", shows_all),
      op_table(comparison, OpChange::Kind::kVanished, "Vanished", shows_all),
      zone_table(comparison, shows_all),
      code_table(comparison, &CodeChanges::functions, shows_all),
      code_table(comparison, &CodeChanges::lines, shows_all)};
  std::erase_if(tables, [](const DiffTable& table) { return table.rows.empty(); });
  return tables;
}

std::vector<std::string> overview_of(const Comparison& comparison) {
  std::string base = comparison.base_file;
  if (!comparison.other_base_files.empty())
    base = fmt::format("the median of {}, {}", base, fmt::join(comparison.other_base_files, ", "));
  return {"Base: " + base, "New: " + comparison.next_file,
          fmt::format("Launches: {} matched{}, {} appeared, {} vanished", grouped(comparison.matched),
                      comparison.moved == 0 ? "" : fmt::format(" ({} moved)", grouped(comparison.moved)),
                      grouped(comparison.appeared), grouped(comparison.vanished)),
          fmt::format("Kernel time: {} to {} ns ({})", ns_text(comparison.base_ns),
                      ns_text(comparison.next_ns), percent_text(comparison.base_ns, comparison.next_ns)),
          fmt::format("Total with gaps: {} to {} ns ({})", ns_text(comparison.base_total_ns),
                      ns_text(comparison.next_total_ns),
                      percent_text(comparison.base_total_ns, comparison.next_total_ns))};
}

std::string text_of(const LimitCheck& check) { return check.name + ": " + check.outcome; }

std::vector<std::string> notes_of(const Comparison& comparison) {
  std::vector<std::string> lines = comparison.notes;
  for (const LimitCheck& check : comparison.checks) {
    if (check.passes) lines.push_back("Held: " + text_of(check));
  }
  for (const std::string& warning : comparison.warnings) lines.push_back("warning: " + warning);
  return lines;
}

std::string failure_of(const OpChange& op) {
  return fmt::format("op {}\"{}\" {}", op.failed_id.empty() ? "" : op.failed_id + " ", op.name, op.failure);
}

std::vector<std::string> failures_of(const Comparison& comparison, bool shows_all) {
  std::vector<std::string> lines = comparison.errors;
  for (const LimitCheck& check : comparison.checks) {
    if (!check.passes) lines.push_back(text_of(check));
  }
  const size_t failed = comparison.failed_ops();
  const size_t shown = shows_all ? failed : std::min(failed, kMostRows);
  for (size_t i = 0; i < shown; ++i) lines.push_back(failure_of(comparison.ops[i]));
  if (shown < failed) lines.push_back(fmt::format("and {} more; --all lists them", grouped(failed - shown)));
  return lines;
}

std::string verdict_of(const Comparison& comparison) {
  const std::optional<double>& percent = comparison.gate.max_percent;
  if (!comparison.errors.empty()) return "FAILED: the profiles cannot be relied on.";
  const Gate& gate = comparison.gate;
  if (!percent && gate.budgets.empty()) return "No gate was set: --max-regression sets one.";
  std::vector<std::string> parts;
  if (comparison.passes()) {
    constexpr std::array kSubjects{"no op grew", "no op's median grew", "the total did not grow"};
    if (percent) {
      parts.push_back(fmt::format("{} by more than {}%{}{}", kSubjects.at(static_cast<size_t>(gate.kind)),
                                  *percent, gate.min_ns > 0 ? fmt::format(" and {} ns", gate.min_ns) : "",
                                  comparison.other_base_files.empty() ? "" : " and its noise"));
    }
    if (!gate.budgets.empty()) parts.emplace_back("all is within the budget");
    return fmt::format("PASSED: {}.", fmt::join(parts, ", and "));
  }
  if (const size_t ops = comparison.failed_ops(); ops != 0)
    parts.push_back(fmt::format("{} did not pass the gate{}", counted(ops, "op"),
                                gate.budgets.empty() ? fmt::format(" of {}%", percent.value_or(0)) : ""));
  if (const size_t checks = comparison.failed_checks(); checks != 0)
    parts.push_back(counted(checks, "limit") + " did not hold");
  return fmt::format("FAILED: {}.", fmt::join(parts, ", and "));
}

std::string left_out_text(const DiffTable& table) {
  return fmt::format("{} more; --all lists them.", grouped(table.left_out));
}

std::string markdown_table(const DiffTable& table) {
  std::string text = fmt::format("\n### {}\n\n|", table.title);
  for (const TextTable::Column& column : table.columns) text += fmt::format(" {} |", column.title);
  text += "\n|";
  for (const TextTable::Column& column : table.columns) text += column.is_text ? "---|" : "--:|";
  for (const std::vector<std::string>& row : table.rows) {
    text += "\n|";
    for (const std::string& cell : row) text += fmt::format(" {} |", markdown_text(cell));
  }
  return text + (table.left_out == 0 ? "\n" : fmt::format("\n\n{}\n", left_out_text(table)));
}

std::string junit_case(const LimitCheck& check) {
  const std::string outcome = xml_text(check.outcome);
  return fmt::format("    <testcase classname=\"opstamp.limits\" name=\"{}\">{}</testcase>\n",
                     xml_text(check.name),
                     check.passes ? fmt::format("<system-out>{}</system-out>", outcome)
                                  : fmt::format(R"(<failure type="limit" message="{}"/>)", outcome));
}

std::string junit_case(const OpChange& op) {
  const std::string figures = fmt::format("{}: {} to {} ns ({})", counted(op.launches, "launch"),
                                          mean_text(op.base), mean_text(op.next), change_text(op));
  std::string body = fmt::format("<system-out>{}</system-out>", figures);
  if (op.base.ns.empty() || op.next.ns.empty()) body = fmt::format("<skipped message=\"{}\"/>", figures);
  if (!op.failure.empty())
    body = fmt::format("<failure type=\"regression\" message=\"{}\">{}</failure>", xml_text(failure_of(op)),
                       figures);
  return fmt::format("    <testcase classname=\"opstamp.{}\" name=\"{}\" time=\"{:.9f}\">{}</testcase>\n",
                     op.kind == OpChange::Kind::kMatched ? "ops" : change_text(op), xml_text(op.title()),
                     op.next.total() / 1e9, body);
}

}  // namespace

std::string diff_as_text(const Comparison& comparison, bool shows_all) {
  std::string text = fmt::format("{}\n", fmt::join(overview_of(comparison), "\n"));
  const std::vector<DiffTable> tables = tables_of(comparison, shows_all);
  if (tables.empty()) text += "\nNo time changed.\n";
  for (const DiffTable& table : tables) {
    TextTable columns(table.columns);
    for (const std::vector<std::string>& row : table.rows) columns.add(row);
    if (table.left_out != 0) columns.add({left_out_text(table)});
    text += fmt::format("\n{}\n{}", table.title, columns.render());
  }
  text += '\n';
  for (const std::string& note : notes_of(comparison)) text += note + '\n';
  text += verdict_of(comparison) + '\n';
  for (const std::string& line : failures_of(comparison, shows_all)) text += fmt::format("  {}\n", line);
  return text;
}

std::string diff_as_markdown(const Comparison& comparison, bool shows_all) {
  std::string text = fmt::format("## opstamp diff\n\n**{}**\n", verdict_of(comparison));
  const auto add_list = [&](std::string_view title, const std::vector<std::string>& lines) {
    if (!lines.empty()) text += fmt::format("\n### {}\n\n", title);
    for (const std::string& line : lines) text += fmt::format("- {}\n", markdown_text(line));
  };
  add_list("Failures", failures_of(comparison, shows_all));
  add_list("Profiles", overview_of(comparison));
  for (const DiffTable& table : tables_of(comparison, shows_all)) text += markdown_table(table);
  add_list("Notes", notes_of(comparison));
  return text;
}

std::string diff_as_junit(const Comparison& comparison) {
  const auto lines_of = [](const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text += xml_text(line) + '\n';
    return text;
  };
  const auto skipped = std::ranges::count_if(comparison.ops, [](const OpChange& op) {
    return op.failure.empty() && (op.base.ns.empty() || op.next.ns.empty());
  });
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"opstamp diff\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n"
      "    <testcase classname=\"opstamp.profiles\" name=\"findings\">",
      comparison.ops.size() + comparison.checks.size() + 1,
      comparison.failed_ops() + comparison.failed_checks() + (comparison.errors.empty() ? 0 : 1), skipped);
  if (!comparison.errors.empty()) {
    text += fmt::format("<failure type=\"finding\" message=\"{}\">{}</failure>",
                        xml_text(comparison.errors.front()), lines_of(comparison.errors));
  }
  text += "</testcase>\n";
  for (const LimitCheck& check : comparison.checks) text += junit_case(check);
  for (const OpChange& op : comparison.ops) text += junit_case(op);
  return text + fmt::format("    <system-out>{}{}</system-out>\n  </testsuite>\n</testsuites>\n",
                            lines_of(overview_of(comparison)), lines_of(notes_of(comparison)));
}

}  // namespace opstamp
