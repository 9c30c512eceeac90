#include "host/render/hotspots/hotspots_text.hpp"

#include <fmt/format.h>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/base/words.hpp"
#include "host/render/hotspots/cost_table.hpp"
#include "host/render/hotspots/listings.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::hotspots {
namespace {

std::string overview_of(const Hotspots& hotspots) {
  const CodeCost& whole = hotspots.tree.whole();
  const std::string where =
      fmt::format("{}on {}", hotspots.ops != 0 ? "in " + counted(hotspots.ops, "op") + " " : "",
                  counted(hotspots.tracks, has_harts(hotspots.profile.run.chip.arch) ? "hart" : "RISC"));
  if (!hotspots.code->has_cycles)
    return fmt::format("{} {}. The log has no cycles, so every figure counts instructions.\n",
                       counted(whole.instructions, "instruction"), where);
  std::vector<std::string> causes;
  for (size_t cause = 0; cause < kCauses.size(); ++cause) {
    if (whole.causes.at(cause) != 0)
      causes.push_back(fmt::format("{} {}", kCauses.at(cause).words, grouped(whole.causes.at(cause))));
  }
  return fmt::format("{} and {} {}.\nBy cause: {}.\n{}", counted(whole.cycles(), "cycle"),
                     counted(whole.instructions, "instruction"), where, fmt::join(causes, ", "),
                     whole[Cause::kSleep] == 0 ? ""
                                               : fmt::format("Own, Total and shares are of the {} awake.\n",
                                                             counted(whole.awake_cycles(), "cycle")));
}

std::string tracks_text(const Hotspots& hotspots, uint64_t tracks) {
  if (hotspots.track_names.size() < 2) return "";
  std::vector<std::string> names;
  for (const auto& [bit, name] : hotspots.track_names) {
    if ((tracks >> bit & 1) != 0) names.push_back(name);
  }
  return ", on " + some_of(names, std::identity());
}

std::vector<Row> shown_rows(const CallTree& tree, By by, const View& view) {
  std::vector<Row> rows = rows_of(tree, by);
  keep_functions(rows, view.functions, tree.code());
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.own.awake_cycles(); });
  return rows;
}

std::string table_text(const CallTree& tree, const View& view) {
  constexpr size_t kNameColumns = 48;
  constexpr size_t kSourceColumns = 60;
  const CodeProfile& code = tree.code();
  const std::vector<Row> rows = shown_rows(tree, view.by, view);
  std::vector<std::string> titles{"Function", "Where"};
  if (view.by == By::kLine) titles.emplace_back("Source");
  if (view.by == By::kInstruction) titles.insert(titles.end(), {"PC", "Instruction"});
  CostTable table(tree, titles);
  const size_t shown = view.top == 0 ? rows.size() : std::min<size_t>(view.top, rows.size());
  for (const Row& row : std::span(rows).first(shown)) {
    std::vector texts{shortened_to(printable(code.function_name(row.function)), kNameColumns),
                      code.place_of(row.line)};
    if (view.by == By::kLine)
      texts.push_back(shortened_to(printable(source_text(row.line, code)), kSourceColumns));
    if (view.by == By::kInstruction)
      texts.insert(texts.end(), {fmt::format("{:x}", code.instruction(row.instruction).pc),
                                 code.text_of(row.instruction)});
    table.add(row, texts);
  }
  if (shown < rows.size())
    table.add_note(fmt::format("{} more; --top 0 lists them.", grouped(rows.size() - shown)));
  return table.render();
}

std::string calls_text(const CallTree& tree, const std::vector<Row>& functions) {
  const CodeProfile& code = tree.code();
  const std::vector<Edge> edges = edges_of(tree);
  std::string text;
  for (const Row& function : functions) {
    TextTable table({{"", true}, {"Total"}, {"%"}, {"Calls"}, {"Function", true}});
    for (const bool are_callers : {true, false}) {
      for (const Edge& edge : edges) {
        if ((are_callers ? edge.callee : edge.caller) != function.function) continue;
        const uint32_t other = are_callers ? edge.caller : edge.callee;
        table.add({are_callers ? "called by" : "calls", grouped(edge.total.awake_cycles()),
                   share_text(edge.total, tree), calls_text(edge.calls),
                   title_of({other, code.function(other).line}, code)});
      }
    }
    text += fmt::format("\nCallers and callees of {}\n{}", title_of(function, code), table.render());
  }
  return text;
}

}  // namespace

std::string hot_lines_text(const Hotspots& hotspots, size_t most) {
  constexpr uint64_t kLeastPart = 20;
  constexpr size_t kSourceColumns = 110;
  const CodeProfile& code = *hotspots.code;
  std::string text;
  for (const HotLine& line : hot_lines_of(hotspots.tree)) {
    if (most-- == 0 ||
        (!text.empty() && line.cost.awake_cycles() < hotspots.tree.whole().awake_cycles() / kLeastPart))
      break;
    text += fmt::format(
        "  {:>6}  {}\n", share_text(line.cost, hotspots.tree),
        printable(describe(line, code) + tracks_text(hotspots, line.tracks) + describe_why(line, code)));
    if (const std::string source = source_text(line.line, code); !source.empty())
      text += fmt::format("          {}\n", shortened_to(printable(source), kSourceColumns));
  }
  return text.empty() ? "" : "Hottest lines\n" + text;
}

std::string as_text(const Hotspots& hotspots, const View& view) {
  constexpr size_t kHotLines = 5;
  const CallTree& tree = hotspots.tree;
  const bool is_close_look = !view.functions.empty();
  std::string text = overview_of(hotspots) + '\n';
  if (!is_close_look) text += hot_lines_text(hotspots, kHotLines) + '\n';
  text += table_text(tree, view);
  const bool has_estimates = text.find('~') != std::string::npos;
  std::vector<Row> functions = shown_rows(tree, By::kFunction, view);
  if (view.top != 0) functions.resize(std::min<size_t>(view.top, functions.size()));
  if (view.shows_calls || is_close_look) text += calls_text(tree, functions);
  if (view.shows_source || is_close_look) text += source_listing(tree, functions);
  if (view.shows_disassembly) text += disassembly_listing(tree, functions);
  return text +
         (has_estimates ? "\nCalls marked ~ were inlined, and are estimated from the instructions.\n" : "");
}

std::string notes_on(const Hotspots& hotspots) {
  std::string text;
  for (const std::string& note : hotspots.code->notes) text += printable(note) + '\n';
  return text + finding_lines(hotspots.profile.findings);
}

}  // namespace opstamp::hotspots
