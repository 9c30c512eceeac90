#include "host/cli/diff.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/progress.hpp"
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

bool is_ops_csv(const std::filesystem::path& path) {
  return identify_input(path).second == InputKind::kOpsCsv;
}

Comparison compare_inputs(const DiffArguments& arguments) {
  Gate gate{.min_ns = gate_limit("--min-ns", arguments.min_ns, "ns")};
  if (arguments.max_regression)
    gate.max_percent = gate_limit("--max-regression", *arguments.max_regression, "%");
  const bool base_is_csv = is_ops_csv(arguments.base);
  const bool next_is_csv = is_ops_csv(arguments.next);
  if (!arguments.expect.empty() && base_is_csv && next_is_csv)
    throw Error("--expect is for a capture or a device log, and both of these are ops CSVs");
  if (is_input(arguments.output, arguments.base, arguments.expect_base) ||
      is_input(arguments.output, arguments.next, arguments.expect_next) ||
      is_same_file(arguments.output, arguments.expect))
    throw Error(arguments.output.string() + ": the output would replace an input");
  Progress progress;
  const auto read = [&](const std::filesystem::path& path, const std::filesystem::path& expect, bool is_csv) {
    const auto show = [&](double fraction) {
      progress.update(
          [&] { return fmt::format("reading {}: {:.0f}%", printable(path.string()), 100 * fraction); });
    };
    return load_side(path, {expect.empty() && !is_csv ? arguments.expect : expect, arguments.strict, show});
  };
  const ComparedSide base = read(arguments.base, arguments.expect_base, base_is_csv);
  return compare(base, read(arguments.next, arguments.expect_next, next_is_csv), gate, arguments.ops);
}

}  // namespace

int diff_profiles(const DiffArguments& arguments) {
  const Comparison comparison = compare_inputs(arguments);
  const auto render = [&](std::string_view format) {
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
