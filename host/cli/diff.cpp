#include "host/cli/diff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/cli/budget_file.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/progress.hpp"
#include "host/query/diff/baselines.hpp"
#include "host/render/text/diff_output.hpp"

namespace opstamp::cli {
namespace {

double gate_limit(std::string_view flag, std::string_view text, std::string_view unit) {
  const std::string_view digits = text.substr(0, text.size() - (text.ends_with(unit) ? unit.size() : 0));
  const double limit = exact_number<double>(digits).value_or(-1);
  if (limit < 0)
    throw Error(fmt::format("{}: \"{}\" is not a number of 0 or more, such as 2.5", flag, printable(text)));
  return limit;
}

// Such a file has its own names, and takes no list.
bool names_its_ops(const std::filesystem::path& path) {
  const auto [file, kind] = identify_input(path);
  return kind == InputKind::kOpsCsv && has_op_codes(file);
}

bool has_percent(const Budget& budget) { return budget.max_percent.has_value(); }

Gate gate_of(const DiffArguments& arguments) {
  Gate gate{.min_ns = gate_limit("--min-ns", arguments.min_ns, "ns")};
  if (arguments.max_regression)
    gate.max_percent = gate_limit("--max-regression", *arguments.max_regression, "%");
  gate.kind =
      static_cast<GateKind>(std::ranges::find(kGateKindNames, arguments.gate) - kGateKindNames.begin());
  if (!arguments.budget.empty()) gate.budgets = read_budgets(arguments.budget);
  const bool has_own_limits =
      gate.kind == GateKind::kMedian && std::ranges::any_of(gate.budgets, has_percent);
  if (gate.kind != GateKind::kEach && !gate.max_percent && !has_own_limits)
    throw Error("--gate chooses the figure that --max-regression limits, so give that too");
  return gate;
}

// With only a budget's own limits, one profile is enough, and is its own base.
std::vector<std::filesystem::path> baselines_of(const DiffArguments& arguments, const Gate& gate) {
  std::vector<std::filesystem::path> paths(arguments.profiles.begin(), arguments.profiles.end() - 1);
  paths.insert(paths.end(), arguments.baselines.begin(), arguments.baselines.end());
  if (!paths.empty()) return paths;
  if (gate.budgets.empty() || gate.max_percent || std::ranges::any_of(gate.budgets, has_percent))
    throw Error(
        "a new profile is required after the base; only a --budget with no max_regression needs no base");
  return arguments.profiles;
}

Comparison compare_inputs(const DiffArguments& arguments) {
  const Gate gate = gate_of(arguments);
  const std::vector<std::filesystem::path> baselines = baselines_of(arguments, gate);
  const std::filesystem::path& next = arguments.profiles.back();
  if (!arguments.expect.empty() && std::ranges::all_of(baselines, names_its_ops) && names_its_ops(next))
    throw Error("--expect is for a capture or a device log, and both of these are ops CSVs");
  const auto is_output = [&](const std::filesystem::path& base) {
    return is_input(arguments.output, base, arguments.expect_base);
  };
  if (std::ranges::any_of(baselines, is_output) || is_input(arguments.output, next, arguments.expect_next) ||
      is_same_file(arguments.output, arguments.expect) || is_same_file(arguments.output, arguments.budget))
    throw Error(arguments.output.string() + ": the output would replace an input");
  Progress progress;
  const auto read = [&](const std::filesystem::path& path, const std::filesystem::path& expect) {
    const auto show = progress.of_reading("reading " + printable(path.string()));
    return load_side(
        path, {expect.empty() && !names_its_ops(path) ? arguments.expect : expect, arguments.strict, show},
        {arguments.start_signpost, arguments.end_signpost});
  };
  const bool is_alone = arguments.profiles.size() + arguments.baselines.size() == 1;
  ComparedSide base = read(baselines.front(), is_alone ? arguments.expect_next : arguments.expect_base);
  for (const std::filesystem::path& path : std::span(baselines).subspan(1))
    add_baseline(base, read(path, arguments.expect_base));
  return compare(base, is_alone ? base : read(next, arguments.expect_next), gate, arguments.ops);
}

}  // namespace

int diff_profiles(const DiffArguments& arguments) {
  const Comparison comparison = compare_inputs(arguments);
  const auto render = [&](std::string_view format) {
    if (format == "json") return diff_as_json(comparison);
    if (format == "junit") return diff_as_junit(comparison);
    return (format == "markdown" ? diff_as_markdown : diff_as_text)(comparison, arguments.all);
  };
  if (arguments.output.empty()) {
    print_result(render(arguments.format));
  } else {
    write_file(arguments.output, render(arguments.format));
    print_summary(render("text"), arguments.output);
  }
  return comparison.passes() ? kClean : kFailed;
}

}  // namespace opstamp::cli
