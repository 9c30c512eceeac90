#include "host/query/diff/code_changes.hpp"

#include <algorithm>
#include <filesystem>

#include "host/base/unicode.hpp"
#include "host/query/hotspots/hotspots.hpp"

namespace opstamp {
namespace {

using ChangesByText = std::map<std::array<std::string, 3>, CodeChange>;

std::string file_of(uint32_t function, const CodeProfile& code) {
  return std::filesystem::path(code.file_of(code.function(function).line)).filename();
}

// Those of several files on one side, such as kernel_main. Any other may have moved to another file.
void add_shared_names(const hotspots::CallTree& tree, std::set<std::string>& shared) {
  std::map<std::string_view, std::string> files;
  for (const hotspots::Row& row : rows_of(tree, hotspots::By::kFunction)) {
    const std::string file = file_of(row.function, tree.code());
    const auto [entry, is_new] = files.try_emplace(tree.code().function_name(row.function), file);
    if (entry->second != file) shared.emplace(entry->first);
  }
}

struct CodeSums {
  bool of_instructions = false;
  std::set<std::string> shared_names;
  ChangesByText functions, lines;

  uint64_t figure_of(const CodeCost& cost) const {
    return of_instructions ? cost.instructions : cost.awake_cycles();
  }

  ChangesByText::key_type key_of(uint32_t function, const CodeProfile& code, std::string text = "") const {
    const std::string name(code.function_name(function));
    return {name, shared_names.contains(name) ? file_of(function, code) : "", std::move(text)};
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
      CodeChange& change = functions[key_of(row.function, code)];
      add_to(change, row.function, row.line, row.own);
      change.total_growth +=
          static_cast<int64_t>(side == &CodeChange::next ? figure_of(row.total) : -figure_of(row.total));
    }
    for (const hotspots::HotLine& line : hot_lines_of(tree)) {
      const std::string source = printable(hotspots::source_text(line.line, code));
      CodeChange& change =
          lines[key_of(line.function, code, source.empty() ? code.place_of(line.line) : source)];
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
  const hotspots::CallTree before = tree_over(base, pairs, &IndexPairs::value_type::first);
  const hotspots::CallTree after = tree_over(next, pairs, &IndexPairs::value_type::second);
  add_shared_names(before, sums.shared_names);
  add_shared_names(after, sums.shared_names);
  sums.add(before, &CodeChange::base);
  sums.add(after, &CodeChange::next);
  return {those_that_differ(sums.functions), those_that_differ(sums.lines)};
}

}  // namespace opstamp
