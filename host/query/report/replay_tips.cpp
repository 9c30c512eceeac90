#include "host/query/report/replay_tips.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/query/explain/explanation.hpp"

namespace opstamp::report {
namespace {

Tip::Kind tip_kind_of(explain::WhatIf::Kind kind) {
  using Change = explain::WhatIf::Kind;
  switch (kind) {
    case Change::kBuffer: return Tip::Kind::kDeeperBuffer;
    case Change::kNoContention: return Tip::Kind::kL1Contention;
    case Change::kSpread: return Tip::Kind::kSpreadData;
    case Change::kReadAhead: return Tip::Kind::kReadAhead;
    default: return Tip::Kind::kHotLine;
  }
}

}  // namespace

std::optional<std::vector<Tip>> replay_tips_for(const RatedLine& op) {
  const WaitGraph::Op* steps = op.ops->waits_of(op.row);
  if (steps == nullptr || !steps->has_ended() || steps->steps > explain::kQuickOptions.most_replayed_steps)
    return std::nullopt;
  const explain::Explanation found({*op.ops, op.row}, explain::kQuickOptions);
  const double ns_per_cycle = 1000 / op.ops->chip.clock_mhz.value_or(1000);
  std::vector<Tip> tips;
  for (const explain::Advice& advice : found.advice) {
    const Tip::Kind kind = tip_kind_of(advice.change.kind);
    if (std::ranges::count(tips, kind, &Tip::kind) != 0) continue;
    tips.push_back(
        {kind,
         fmt::format("{}: a replay gives {}{}.", advice.text, found.doubts.empty() ? "" : "roughly ",
                     explain::describe_prediction(advice.predicted_cycles, found.subject.cycles())),
         static_cast<double>(found.subject.cycles() - advice.predicted_cycles) * ns_per_cycle});
  }
  if (!tips.empty()) tips.front().text += " " + found.sentence();
  return tips;
}

}  // namespace opstamp::report
