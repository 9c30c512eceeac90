#include "host/query/diff/baselines.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/query/diff/matching.hpp"

namespace opstamp {

void add_baseline(ComparedSide& base, const ComparedSide& other) {
  const Matching matching = match_ops(base, other);
  if (matching.pairs.empty() && other.errors.empty())
    throw Error(fmt::format("{}: it has no op in common with {}, so they are not baselines of one run",
                            other.file, base.file));
  for (ComparedOp& op : base.ops) op.other_runs.emplace_back();
  for (const auto& [i, j] : matching.pairs) base.ops[i].other_runs.back() = other.ops[j].in_run(0);
  base.other_files.push_back(other.file);
  for (const std::string& error : other.errors) base.errors.push_back(other.file + ": " + error);
  base.ids_checked = base.ids_checked && other.ids_checked;
  if (const size_t odd = matching.appeared.size() + matching.vanished.size(); odd != 0) {
    base.remarks.push_back(
        fmt::format("The baseline {} differs from the first in {}; the first one's ops are compared.",
                    other.file, counted(odd, "launch")));
  }
}

}  // namespace opstamp
