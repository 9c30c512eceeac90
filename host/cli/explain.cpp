#include "host/cli/explain.hpp"

#include "host/base/error.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/cli/progress.hpp"
#include "host/ingest/load.hpp"
#include "host/query/explain/selection.hpp"
#include "host/render/explain/explain_output.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::cli {

int explain_ops(const ExplainArguments& arguments) {
  explain::SlowPasses slow_passes;
  explain::Options options{.slow_passes = &slow_passes};
  for (const std::string& change : arguments.changes)
    options.changes.push_back(explain::WhatIf::parse(change));
  const Loaded input = [&] {
    Progress progress;
    return load(arguments.input, {.folds = {&slow_passes}},
                {arguments.expect, arguments.strict, progress.of_reading()});
  }();
  const std::vector<size_t> rows = at_place(
      arguments.input.string(), [&] { return explain::select(input, arguments.ops, options.changes); });
  const std::string findings = finding_lines(input.profile.findings);
  if (arguments.json) {
    explain::write_json(input, rows, options, print_result);
    print_note(findings);
  } else {
    explain::write_text(input, rows, options, arguments.top == 0 ? SIZE_MAX : arguments.top, print_result);
    print_result((findings.empty() ? "" : "\n") + findings);
  }
  return input.profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
