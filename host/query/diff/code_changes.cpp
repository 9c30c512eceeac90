#include "host/query/diff/code_changes.hpp"

#include <algorithm>

#include "host/base/unicode.hpp"
#include "host/query/hotspots/hotspots.hpp"

namespace opstamp {
namespace {

using ChangesByText = std::map<std::array<std::string, 2>, CodeChange>;

struct CodeSums {
  bool of_instructions = false;
  ChangesByText functions, lines;

  uint64_t figure_of(const CodeCost& cost) const {
    return of_instructions ? cost.instructions : cost.awake_cycles();
  }

  // The new side comes last.
  void add(const hotspots::CallTree& tree, std::optional<uint64_t> CodeChange::*side) {
    const CodeProfile& code = tree.code();
    const auto add_to = [&](CodeChange& change, uint32_t function, uint32_t line, const CodeCost& cost) {
      if (!(change.*side)) change.place = printable(code.place_of(line));
      change.function = printable(code.function_name(function));
      change.*side = (change.*side).value_or(0) + figure_of(cost);
    };
    for (const hotspots::Row& row : rows_of(tree, hotspots::By::kFunction)) {
      CodeChange& change = functions[{std::string(code.function_name(row.function))}];
      add_to(change, row.function, row.line, row.own);
      change.total_growth +=
          static_cast<int64_t>(side == &CodeChange::next ? figure_of(row.total) : -figure_of(row.total));
    }
    for (const hotspots::HotLine& line : hot_lines_of(tree)) {
      const std::string source = printable(hotspots::source_text(line.line, code));
      CodeChange& change = lines[{std::string(code.function_name(line.function)),
                                  source.empty() ? code.place_of(line.line) : source}];
      add_to(change, line.function, line.line, line.cost);
      change.source = source;
    }
  }
};

hotspots::CallTree tree_over(const ComparedSide& side, const IndexPairs& pairs,
                             size_t IndexPairs::value_type::*which) {
  std::vector<const CodeProfile::Run*> runs;
  for (const auto& pair : pairs) {
    const ComparedOp& op = side.ops[pair.*which];
    for (const CodeProfile::Run* run : side.table->code->runs_of(op.ops->serial.or_zero(op.row))) {
      if (run->where.device == op.device()) runs.push_back(run);
    }
  }
  return hotspots::tree_of(*side.table->code, runs);
}

std::vector<CodeChange> those_that_differ(const ChangesByText& all) {
  std::vector<CodeChange> changes;
  for (const auto& [key, change] : all) {
    if (change.growth() != 0 || change.total_growth != 0) changes.push_back(change);
  }
  std::ranges::stable_sort(changes, std::greater(), &CodeChange::growth);
  return changes;
}

}  // namespace

bool counts_instructions(const ComparedSide& base, const ComparedSide& next) {
  const auto lacks_cycles = [](const ComparedSide& side) {
    return side.has_code() && !side.table->code->has_cycles;
  };
  return lacks_cycles(base) || lacks_cycles(next);
}

CodeChanges code_changes(const ComparedSide& base, const ComparedSide& next, const IndexPairs& pairs) {
  if (!base.has_code() || !next.has_code()) return {};
  CodeSums sums{counts_instructions(base, next)};
  sums.add(tree_over(base, pairs, &IndexPairs::value_type::first), &CodeChange::base);
  sums.add(tree_over(next, pairs, &IndexPairs::value_type::second), &CodeChange::next);
  return {those_that_differ(sums.functions), those_that_differ(sums.lines)};
}

}  // namespace opstamp
