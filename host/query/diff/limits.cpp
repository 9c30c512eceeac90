#include "host/query/diff/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "host/base/text.hpp"
#include "host/query/diff/noise.hpp"
#include "host/query/ops/op_filter.hpp"
#include "host/query/report/op_chain.hpp"

namespace opstamp {
namespace {

// An op that counts towards a total.
struct Counted {
  size_t op = 0;
  bool with_gap = true;
};

// Of the slowest device. A run that lacks one of the times is given the first run's.
double total_in(const ComparedSide& side, std::span<const Counted> ops, size_t run) {
  std::map<uint64_t, report::OpChain> totals;
  for (const auto& [index, with_gap] : ops) {
    const ComparedOp& op = side.ops[index];
    const LaunchTime time = op.in_run(run).kernel_ns ? op.in_run(run) : op.in_run(0);
    totals[op.device()].add(with_gap ? time.gap_ns.value_or(0) : 0, time.kernel_ns.value_or(0));
  }
  double most = 0;
  for (const auto& [device, total] : totals) most = std::max(most, total.span_ns());
  return most;
}

// A time or a gap that only one of a pair has is left out of both.
std::pair<std::vector<Counted>, std::vector<Counted>> counted_ops(const ComparedSide& base,
                                                                  const ComparedSide& next,
                                                                  const Matching& matching) {
  std::vector<Counted> before;
  std::vector<Counted> after;
  for (const auto& [i, j] : matching.pairs) {
    if (!base.ops[i].kernel_ns() || !next.ops[j].kernel_ns()) continue;
    const bool with_gap = base.ops[i].in_run(0).gap_ns && next.ops[j].in_run(0).gap_ns;
    before.push_back({i, with_gap});
    after.push_back({j, with_gap});
  }
  for (const size_t op : matching.vanished) before.push_back({op});
  for (const size_t op : matching.appeared) after.push_back({op});
  std::ranges::sort(before, {}, &Counted::op);
  std::ranges::sort(after, {}, &Counted::op);
  return {before, after};
}

using Figures = std::array<std::optional<double>, Budget::kFigureNames.size()>;

// What a budget is about, in one profile.
struct Spent {
  size_t launches = 0;
  Figures ns;
};

bool is_named_by(const std::string& pattern, const ComparedOp& op) {
  return pattern.empty() || OpFilter({pattern}).passes(op.name, op.ops->op_id[op.row]);
}

Spent spent_by_ops(const ComparedSide& side, const Budget& budget) {
  std::vector<double> times;
  Spent spent;
  for (const ComparedOp& op : side.ops) {
    if (!is_named_by(budget.op, op)) continue;
    ++spent.launches;
    if (const std::optional<double> ns = op.kernel_ns()) times.push_back(*ns);
  }
  if (times.empty() || times.size() < spent.launches) return spent;
  const double total = std::accumulate(times.begin(), times.end(), 0.0);
  spent.ns = {std::ranges::max(times), median_of(times), total / static_cast<double>(times.size()), total};
  return spent;
}

Spent spent_by_zones(const ComparedSide& side, const Budget& budget) {
  std::vector<bool> is_wanted;
  is_wanted.reserve(side.zones.size());
  for (const NamedZone& zone : side.zones)
    is_wanted.push_back(OpFilter({budget.zone}).passes(zone.name, std::nullopt));
  Spent spent;
  ZoneTime sum;
  bool has_counts = true;  // an imported sum has only its total
  for (const ComparedOp& op : side.ops) {
    if (!is_named_by(budget.op, op)) continue;
    for (const ZoneTime& time : op.zones) {
      if (!is_wanted[time.zone]) continue;
      ++spent.launches;
      has_counts = has_counts && time.count != 0;
      sum.count += time.count;
      sum.total_cycles += time.total_cycles;
      sum.passes_cycles += time.passes_cycles;
      sum.longest_cycles = std::max(sum.longest_cycles, time.longest_cycles);
    }
  }
  if (spent.launches == 0 || side.lost_markers != 0) return spent;
  const double total = static_cast<double>(sum.total_cycles) * side.ns_per_cycle;
  spent.ns[Budget::kTotal] = total;
  if (!has_counts) return spent;
  spent.ns[Budget::kMax] = static_cast<double>(sum.longest_cycles) * side.ns_per_cycle;
  spent.ns[Budget::kMean] =
      static_cast<double>(sum.passes_cycles) * side.ns_per_cycle / static_cast<double>(sum.count);
  return spent;
}

void check_budget(const ComparedSide& base, const ComparedSide& next, const Matching& matching,
                  const Budget& budget, Comparison& result) {
  const bool is_zone = !budget.zone.empty();
  std::string subject = is_zone ? fmt::format("zone \"{}\"", printable(budget.zone)) : "";
  if (!budget.op.empty()) subject += fmt::format("{}op \"{}\"", is_zone ? " in " : "", printable(budget.op));
  const auto add = [&](std::string_view limit, bool passes, const std::string& outcome) {
    result.checks.push_back({fmt::format("{}{}{}", subject, limit.empty() ? "" : ", ", limit),
                             fmt::format("{} ({})", outcome, printable(budget.place)), passes});
  };
  constexpr const char* kUnknown = "cannot be checked, as times or markers are missing";
  const Spent spent = is_zone ? spent_by_zones(next, budget) : spent_by_ops(next, budget);
  if (spent.launches == 0) return add("", false, "the new profile has nothing of that name");
  for (size_t figure = 0; figure < budget.limits_ns.size(); ++figure) {
    const std::optional<double> limit = budget.limits_ns.at(figure);
    const std::optional<double> ns = spent.ns.at(figure);
    if (!limit) continue;
    add(Budget::kFigureNames.at(figure), ns && *ns <= *limit * (1 + 1e-12),
        ns ? fmt::format("{} ns against a limit of {}", ns_text(*ns), ns_text(*limit)) : kUnknown);
  }
  if (!budget.max_percent) return;
  if (!is_zone) {
    if (spent_by_ops(base, budget).launches == 0)
      return add("max_regression", false, "the base has nothing of that name");
    const size_t compared = std::ranges::count_if(matching.pairs, [&](const auto& pair) {
      const ComparedOp& op = next.ops[pair.second];
      return is_named_by(budget.op, op) && op.kernel_ns() && base.ops[pair.first].kernel_ns();
    });
    if (compared == 0)
      return add("max_regression", false, "no launch of that name was compared with the base");
    if (compared < spent.launches)
      result.warnings.push_back(
          fmt::format("{}: {} could not be compared with the base, so max_regression does not cover {} ({})",
                      subject, counted(spent.launches - compared, "launch"),
                      spent.launches - compared == 1 ? "it" : "them", printable(budget.place)));
    return;
  }
  const std::optional<double> before = spent_by_zones(base, budget).ns[Budget::kTotal];
  const std::optional<double> after = spent.ns[Budget::kTotal];
  if (!before || !after) return add("max_regression", false, kUnknown);
  add("max_regression", !result.gate.is_exceeded(*budget.max_percent, *before, *after),
      fmt::format("{} to {} ns ({}) against a limit of {}%", ns_text(*before), ns_text(*after),
                  percent_text(*before, *after), *budget.max_percent));
}

}  // namespace

void check_total(const ComparedSide& base, const ComparedSide& next, const Matching& matching,
                 Comparison& result) {
  const auto [before, after] = counted_ops(base, next, matching);
  std::vector<double> totals;
  for (size_t run = 0; run <= base.other_files.size(); ++run) totals.push_back(total_in(base, before, run));
  Noise noise;
  noise.add(totals);
  result.base_total_ns = median_of(totals);
  result.next_total_ns = total_in(next, after, 0);
  const Gate& gate = result.gate;
  if (!gate.max_percent) return;
  const auto passes = [&](double base_ns, double next_ns) {
    return !gate.is_exceeded(*gate.max_percent, base_ns, next_ns, noise.margin() * base_ns);
  };
  const bool total_passes = passes(result.base_total_ns, result.next_total_ns);
  const std::string change = percent_text(result.base_total_ns, result.next_total_ns);
  if (gate.kind == GateKind::kTotal) {
    result.checks.push_back(
        {"the total of kernels and gaps",
         fmt::format("{} to {} ns ({}) against a limit of {}%{}", ns_text(result.base_total_ns),
                     ns_text(result.next_total_ns), change, *gate.max_percent, noise_text(noise.margin())),
         total_passes});
    const auto untimed = std::ranges::count_if(matching.appeared, [&](size_t op) {
      return !next.ops[op].kernel_ns() && !next.ops[op].has_impossible_time();
    });
    if (untimed != 0)
      result.checks.push_back(
          {"new ops",
           fmt::format("there is no device time for {}, so the total is short", counted(untimed, "launch")),
           false});
  } else if (!total_passes) {
    result.warnings.push_back(fmt::format(
        "the total of kernels and gaps changed by {}, past the limit of {}%; --gate total fails on that",
        change, *gate.max_percent));
  }
  // Long gaps can hide growth in kernel time.
  if (total_passes && !passes(result.base_ns, result.next_ns)) {
    result.warnings.push_back(
        fmt::format("the total kernel time changed by {}, past the limit of {}%, though with gaps it is {}",
                    percent_text(result.base_ns, result.next_ns), *gate.max_percent, change));
  }
}

void check_budgets(const ComparedSide& base, const ComparedSide& next, const Matching& matching,
                   Comparison& result) {
  for (const Budget& budget : result.gate.budgets) check_budget(base, next, matching, budget, result);
}

std::optional<double> budgeted_percent(const Gate& gate, const ComparedOp& op) {
  std::optional<double> percent;
  for (const Budget& budget : gate.budgets) {
    if (budget.zone.empty() && budget.max_percent && is_named_by(budget.op, op)) percent = budget.max_percent;
  }
  return percent;
}

}  // namespace opstamp
