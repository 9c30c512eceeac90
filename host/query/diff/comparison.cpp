#include "host/query/diff/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/query/diff/limits.hpp"
#include "host/query/diff/matching.hpp"
#include "host/query/diff/noise.hpp"
#include "host/query/ops/op_filter.hpp"

namespace opstamp {
namespace {

// Baselines that differ by more than this let almost any change pass, which deserves a warning.
constexpr double kLoudNoise = 0.25;

// Ops without a name have nothing to show that they are repeats, but for their ids.
using GroupKey = std::tuple<std::string, std::string, std::string>;
GroupKey group_of(const ComparedOp& op) { return {op.name, op.shape, op.is_named() ? "" : op.id()}; }

OpChange change_for(OpChange::Kind kind, const ComparedOp& op) {
  const bool needs_id = !op.is_named() && !op.id().empty();
  return {.kind = kind,
          .name = needs_id ? op.name + " " + op.id() : op.name,
          .shape = op.shape,
          .first_id = op.id()};
}

void note_id(OpChange& change, const ComparedOp& op) {
  constexpr size_t kMostOtherIds = 3;
  std::vector<std::string>& ids = change.other_ids;
  if (ids.size() < kMostOtherIds && op.id() != change.first_id && std::ranges::count(ids, op.id()) == 0)
    ids.push_back(op.id());
}

// A RISC's work is its kernel's time less its waits. A zone that grew by more than that has waits inside it.
void find_work_growth(std::map<NamedZone, ZoneChange>& changes) {
  std::map<std::string, double> work_ns;  // its growth, on each track whose waits grew or shrank
  for (const auto& [zone, change] : changes) {
    if (zone.role == Role::kWait) work_ns[zone.track_name()] -= change.total_growth_ns();
  }
  std::erase_if(work_ns, [](const auto& entry) { return entry.second == 0; });
  for (const auto& [zone, change] : changes) {
    if (zone.role == Role::kKernel && work_ns.contains(zone.track_name()))
      work_ns[zone.track_name()] += change.total_growth_ns();
  }
  for (auto& [zone, change] : changes) {
    if (zone.role == Role::kWait || zone.role == Role::kFirmware) continue;
    change.work_growth_ns = change.peak_growth_ns();
    const auto work = work_ns.find(zone.track_name());
    if (work == work_ns.end()) continue;
    // A kernel's work can grow while its time does not, since it then waits less.
    if (zone.role == Role::kKernel && change.next && change.next->self_ns > 0) {
      const double inner_ns = change.total_growth_ns() - change.self_growth_ns();
      change.work_growth_ns = (work->second - inner_ns) * change.next->peak_self_ns / change.next->self_ns;
    }
    change.work_growth_ns =
        std::clamp(change.work_growth_ns, std::min(work->second, 0.0), std::max(work->second, 0.0));
  }
}

std::vector<ZoneChange> zone_changes(const ComparedSide& base, const ComparedSide& next,
                                     const IndexPairs& pairs) {
  if (base.zones.empty() || next.zones.empty()) return {};
  std::map<NamedZone, ZoneChange> by_name;
  const auto add = [&](const ComparedSide& side, size_t op, std::optional<ZoneSum> ZoneChange::*member) {
    for (const ZoneTime& time : side.ops[op].zones) {
      ZoneChange& change = by_name[side.zones[time.zone]];
      if (!change.next) change.zone = side.zones[time.zone];
      const ZoneSum sum = (change.*member).value_or(ZoneSum{});
      change.*member = {sum.count + time.count,
                        sum.total_ns + static_cast<double>(time.total_cycles) * side.ns_per_cycle,
                        sum.self_ns + static_cast<double>(time.self_cycles) * side.ns_per_cycle,
                        sum.peak_self_ns + static_cast<double>(time.peak_self_cycles) * side.ns_per_cycle};
    }
  };
  for (const auto& [i, j] : pairs) {
    add(base, i, &ZoneChange::base);
    add(next, j, &ZoneChange::next);
  }
  find_work_growth(by_name);
  std::vector<ZoneChange> changes;
  for (const auto& [name, change] : by_name) {
    if (!change.base || !change.next || std::abs(change.work_growth_ns) >= 0.5 ||
        std::abs(change.self_growth_ns()) >= 0.5 || std::abs(change.peak_growth_ns()) >= 0.5 ||
        std::abs(change.total_growth_ns()) >= 0.5 ||
        (change.base->count != change.next->count && std::min(change.base->count, change.next->count) != 0))
      changes.push_back(change);
  }
  return changes;
}

// A kernel zone's self time also grows with its sum zones, which say more. A wait is named only if no RISC's
// work explains it, as when transfers have become slower.
std::string blame(const std::vector<ZoneChange>& changes) {
  const auto weight = [](const ZoneChange& change) {
    if (change.zone.role == Role::kWait) return change.peak_growth_ns() * kWeightOfWaiting;
    return change.work_growth_ns / (change.zone.role == Role::kKernel ? 2 : 1);
  };
  const auto most = std::ranges::max_element(changes, {}, weight);
  if (most == changes.end() || weight(*most) <= 0) return "";
  const bool is_wait = most->zone.role == Role::kWait;
  return fmt::format("; {} that grew most is \"{}\" on {}{}, by {} ns of {} on its busiest core",
                     is_wait ? "work has hardly grown, and the wait" : "the zone", most->zone.name,
                     most->zone.track_name(), most->zone.source.empty() ? "" : " (" + most->zone.source + ")",
                     ns_text(is_wait ? most->peak_growth_ns() : most->work_growth_ns),
                     is_wait || most->work_growth_ns == most->peak_growth_ns() ? "self time" : "work");
}

std::string blame(const ComparedSide& base, const ComparedSide& next, const std::pair<size_t, size_t>& pair) {
  std::string text = blame(zone_changes(base, next, {pair}));
  const std::vector<CodeChange> lines = code_changes(base, next, {pair}).lines;
  if (lines.empty() || lines.front().growth() <= 0) return text;
  const CodeChange& line = lines.front();
  return fmt::format("{}; the line that grew most is in {}{}, by {} over all RISCs", text, line.function,
                     line.place.empty() ? "" : " at " + line.place, counted(line.growth(), "cycle"));
}

// Rank against rank: repeats that only trade places pass, and one slow launch cannot hide in a mean.
bool exceeds(const OpChange& change, const Gate& gate, double percent) {
  for (size_t i = 0; i < change.base.ns.size(); ++i) {
    if (gate.is_exceeded(percent, change.base.ns[i], change.next.ns[i], change.noise * change.base.ns[i]))
      return true;
  }
  return false;
}

double noise_of(const ComparedSide& base, const IndexPairs& timed, GateKind kind) {
  Noise noise;
  if (base.other_files.empty()) return 0;
  if (kind == GateKind::kEach) {
    for (const auto& [i, j] : timed) noise.add(base.ops[i].kernel_samples());
    return noise.margin();
  }
  std::vector<double> medians;
  for (size_t run = 0; run <= base.other_files.size(); ++run) {
    std::vector<double> times;
    for (const auto& [i, j] : timed) {
      if (const std::optional<double> ns = base.ops[i].in_run(run).kernel_ns) times.push_back(*ns);
    }
    if (!times.empty()) medians.push_back(median_of(times));
  }
  noise.add(medians);
  return noise.margin();
}

void hold_median(const ComparedSide& base, const ComparedSide& next, const IndexPairs& timed,
                 const Gate& gate, double percent, OpChange& change) {
  if (timed.empty()) return;
  const double before = median_of(change.base.ns);
  const double after = median_of(change.next.ns);
  if (!gate.is_exceeded(percent, before, after, change.noise * before)) return;
  const auto typical = std::ranges::min(timed, {}, [&](const auto& pair) {
    return std::abs(next.ops[pair.second].kernel_ns().value_or(0) - after);
  });
  change.failed_id = next.ops[typical.second].id();
  change.failure =
      fmt::format("grew from {} to {} ns ({}) at the median of {}{}", ns_text(before), ns_text(after),
                  percent_text(before, after), counted(timed.size(), "launch"), blame(base, next, typical));
}

void describe_regression(const ComparedSide& base, const ComparedSide& next, const IndexPairs& timed,
                         const Gate& gate, OpChange& change) {
  const auto times_of = [&](const std::pair<size_t, size_t>& pair) {
    return std::pair(base.ops[pair.first].kernel_ns().value_or(0),
                     next.ops[pair.second].kernel_ns().value_or(0));
  };
  const auto worst = std::ranges::max(timed, {}, [&](const auto& pair) {
    const auto [before, after] = times_of(pair);
    return std::pair(after - before > gate.min_ns, after / std::max(before, 1e-9));
  });
  const auto [before, after] = times_of(worst);
  const ComparedOp& op = next.ops[worst.second];
  change.failed_id = op.id();
  change.failure =
      fmt::format("grew from {} to {} ns ({}) on device {}{}{}", ns_text(before), ns_text(after),
                  percent_text(before, after), op.device(),
                  timed.size() > 1 ? fmt::format(", the worst of {}", counted(timed.size(), "launch")) : "",
                  blame(base, next, worst));
}

// Whose name and op id a pair goes by.
const ComparedOp& shown_of(const ComparedOp& base, const ComparedOp& next) {
  return base.is_named() && !next.is_named() ? base : next;
}

OpChange compare_group(const ComparedSide& base, const ComparedSide& next, const IndexPairs& pairs,
                       const Gate& gate, OpChange change) {
  IndexPairs timed;
  size_t lost_times = 0;
  std::string lost_id;
  for (const auto& [i, j] : pairs) {
    const std::optional<double> before = base.ops[i].kernel_ns();
    const std::optional<double> after = next.ops[j].kernel_ns();
    if (before && !after && !next.ops[j].has_impossible_time() && lost_times++ == 0)
      lost_id = next.ops[j].id();
    if (!before || !after) continue;
    timed.emplace_back(i, j);
    change.base.ns.push_back(*before);
    change.next.ns.push_back(*after);
  }
  std::ranges::sort(change.base.ns);
  std::ranges::sort(change.next.ns);
  change.launches = pairs.size();
  change.zones = zone_changes(base, next, pairs);
  change.code = code_changes(base, next, pairs);
  change.noise = noise_of(base, timed, gate.kind);
  const std::optional<double> own_percent =
      budgeted_percent(gate, shown_of(base.ops[pairs.front().first], next.ops[pairs.front().second]));
  const std::optional<double> percent =
      own_percent || gate.kind == GateKind::kTotal ? own_percent : gate.max_percent;
  if (percent && gate.kind != GateKind::kEach) {
    hold_median(base, next, timed, gate, *percent, change);
  } else if (percent && exceeds(change, gate, *percent)) {
    describe_regression(base, next, timed, gate, change);
  }
  if (percent && change.failure.empty() && change.noise > kLoudNoise && !timed.empty() &&
      gate.is_exceeded(*percent, median_of(change.base.ns), median_of(change.next.ns)))
    change.passes_by_noise = true;
  if (!change.failure.empty()) {
    change.failure +=
        noise_text(change.noise) + (own_percent ? fmt::format("; its budget is {}%", *own_percent) : "");
  } else if (lost_times != 0 && (percent || gate.max_percent)) {
    change.failed_id = lost_id;
    change.failure =
        fmt::format("has lost its device time in {}, so it cannot be checked", counted(lost_times, "launch"));
  }
  return change;
}

// All ops are matched first, so that a choice of some does not change which is which.
void select_ops(const ComparedSide& base, const ComparedSide& next, OpFilter filter, Matching& matching) {
  const auto fails = [&](const ComparedOp& op) { return !filter.passes(op.name, op.ops->op_id[op.row]); };
  std::erase_if(matching.pairs, [&](const auto& pair) {
    return fails(shown_of(base.ops[pair.first], next.ops[pair.second]));
  });
  std::erase_if(matching.appeared, [&](size_t op) { return fails(next.ops[op]); });
  std::erase_if(matching.vanished, [&](size_t op) { return fails(base.ops[op]); });
  if (const std::string complaint = filter.complaint(); !complaint.empty()) throw Error(complaint);
  matching.moved = std::ranges::count_if(matching.pairs, [&](const auto& pair) {
    return std::ranges::binary_search(matching.moved_from, pair.first);
  });
}

// In the order that they ran.
std::vector<size_t> compared_ops(const IndexPairs& pairs, size_t IndexPairs::value_type::*side,
                                 std::vector<size_t> unmatched) {
  for (const auto& pair : pairs) unmatched.push_back(pair.*side);
  std::ranges::sort(unmatched);
  return unmatched;
}

void add_matched(const ComparedSide& base, const ComparedSide& next, const IndexPairs& pairs,
                 Comparison& result) {
  // A budget may name one launch among repeats, by its op id.
  std::map<std::pair<GroupKey, std::optional<double>>, size_t> numbers;
  std::vector<std::pair<OpChange, IndexPairs>> groups;
  for (const auto& [i, j] : pairs) {
    const ComparedOp& op = shown_of(base.ops[i], next.ops[j]);
    const auto [entry, is_new] =
        numbers.try_emplace({group_of(op), budgeted_percent(result.gate, op)}, groups.size());
    if (is_new) groups.emplace_back(change_for(OpChange::Kind::kMatched, op), IndexPairs());
    note_id(groups[entry->second].first, op);
    groups[entry->second].second.emplace_back(i, j);
  }
  for (auto& [change, members] : groups)
    result.ops.push_back(compare_group(base, next, members, result.gate, std::move(change)));
}

void add_unmatched(const ComparedSide& side, const std::vector<size_t>& ops, OpChange::Kind kind,
                   Comparison& result) {
  std::map<GroupKey, size_t> numbers;
  const auto times = kind == OpChange::Kind::kAppeared ? &OpChange::next : &OpChange::base;
  for (const size_t i : ops) {
    const ComparedOp& op = side.ops[i];
    const auto [entry, is_new] = numbers.try_emplace(group_of(op), result.ops.size());
    if (is_new) result.ops.push_back(change_for(kind, op));
    OpChange& change = result.ops[entry->second];
    ++change.launches;
    note_id(change, op);
    if (op.kernel_ns()) (change.*times).ns.push_back(*op.kernel_ns());
  }
  for (const auto& [key, number] : numbers) std::ranges::sort((result.ops[number].*times).ns);
}

// Returns the kernel time of `ops`.
double add_remarks(const ComparedSide& side, const std::vector<size_t>& ops, std::string_view which,
                   Comparison& result) {
  constexpr size_t kMostErrors = 10;
  for (size_t i = 0; i < std::min(side.errors.size(), kMostErrors); ++i)
    result.errors.push_back(fmt::format("the {} profile has an error finding: {}", which, side.errors[i]));
  if (side.errors.size() > kMostErrors) {
    result.errors.push_back(fmt::format("the {} profile has {}", which,
                                        counted(side.errors.size() - kMostErrors, "more error finding")));
  }
  constexpr size_t kMostWarnings = 3;
  for (size_t i = 0; i < std::min(side.warnings.size(), kMostWarnings); ++i)
    result.warnings.push_back(fmt::format("the {} profile has a finding: {}", which, side.warnings[i]));
  if (side.warnings.size() > kMostWarnings) {
    result.warnings.push_back(fmt::format("the {} profile has {}", which,
                                          counted(side.warnings.size() - kMostWarnings, "more finding")));
  }
  if (!side.ids_checked)
    result.notes.push_back(fmt::format("Op ids were not checked in the {} profile.", which));
  if (side.lost_markers != 0) {
    result.notes.push_back(fmt::format("The {} profile lost {}, so its zones' figures are short.", which,
                                       counted(side.lost_markers, "marker")));
  }
  const auto untimed = std::ranges::count_if(ops, [&](size_t op) { return !side.ops[op].kernel_ns(); });
  if (untimed != 0)
    result.notes.push_back(
        fmt::format("The {} profile has no kernel time for {}.", which, counted(untimed, "launch")));
  return std::accumulate(ops.begin(), ops.end(), 0.0,
                         [&](double sum, size_t op) { return sum + side.ops[op].kernel_ns().value_or(0); });
}

}  // namespace

std::string ns_text(double ns) {
  return ns < 1e18 ? grouped(static_cast<uint64_t>(std::llround(ns))) : fmt::format("{:g}", ns);
}

std::string percent_text(double base, double next) {
  if (base == next) return "0%";
  if (base == 0) return "from 0";
  const double percent = 100 * (next - base) / base;
  return std::abs(percent) < 0.1 ? fmt::format("{:+.1g}%", percent) : fmt::format("{:+.1f}%", percent);
}

std::string noise_text(double margin) {
  return margin == 0 ? "" : fmt::format("; its noise is {:.1f}%", 100 * margin);
}

size_t Comparison::failed_checks() const { return std::ranges::count(checks, false, &LimitCheck::passes); }

double OpTimes::total() const { return std::accumulate(ns.begin(), ns.end(), 0.0); }

size_t Comparison::failed_ops() const {
  return std::ranges::count_if(ops, [](const OpChange& op) { return !op.failure.empty(); });
}

Comparison compare(const ComparedSide& base, const ComparedSide& next, const Gate& gate,
                   const std::vector<std::string>& ops) {
  Matching matching = match_ops(base, next);
  select_ops(base, next, OpFilter(ops), matching);
  Comparison result{base.file,
                    next.file,
                    gate,
                    {},
                    matching.pairs.size(),
                    matching.moved,
                    matching.appeared.size(),
                    matching.vanished.size()};
  result.base_ns = add_remarks(
      base, compared_ops(matching.pairs, &IndexPairs::value_type::first, matching.vanished), "base", result);
  result.next_ns = add_remarks(
      next, compared_ops(matching.pairs, &IndexPairs::value_type::second, matching.appeared), "new", result);
  for (const auto& [i, j] : matching.pairs) {
    if (!next.ops[j].kernel_ns()) result.base_ns -= base.ops[i].kernel_ns().value_or(0);
    if (!base.ops[i].kernel_ns()) result.next_ns -= next.ops[j].kernel_ns().value_or(0);
  }
  if (!matching.by_name) result.notes.emplace_back("One profile has no op names, so names were not matched.");
  if (!matching.by_shape) result.notes.emplace_back("One profile has no shapes, so shapes were not matched.");
  if (base.zones.empty() != next.zones.empty())
    result.notes.emplace_back("One profile has no zones, so none were compared.");
  if (base.has_code() != next.has_code())
    result.notes.emplace_back("One profile was recorded without --explain, so no functions were compared.");
  result.counts_instructions = counts_instructions(base, next);
  add_matched(base, next, matching.pairs, result);
  if (gate.max_percent &&
      std::ranges::all_of(result.ops, [](const OpChange& op) { return op.base.ns.empty(); }))
    result.errors.emplace_back("no op has a kernel time in both profiles, so the gate has nothing to check");
  for (const OpChange& op : result.ops) {
    if (!op.passes_by_noise) continue;
    result.warnings.push_back(
        fmt::format("op \"{}\" changed by {}, and passes only because the baselines differ{}", op.name,
                    percent_text(op.base.total(), op.next.total()), noise_text(op.noise)));
  }
  result.other_base_files = base.other_files;
  result.notes.insert(result.notes.end(), base.remarks.begin(), base.remarks.end());
  check_total(base, next, matching, result);
  check_budgets(base, next, matching, result);
  add_unmatched(next, matching.appeared, OpChange::Kind::kAppeared, result);
  add_unmatched(base, matching.vanished, OpChange::Kind::kVanished, result);

  std::vector<std::tuple<bool, double, size_t>> ranks;
  ranks.reserve(result.ops.size());
  for (const OpChange& op : result.ops)
    ranks.emplace_back(op.failure.empty(), -std::abs(op.growth_ns()), ranks.size());
  std::ranges::sort(ranks);
  std::vector<OpChange> unranked = std::exchange(result.ops, {});
  for (const auto& rank : ranks) result.ops.push_back(std::move(unranked[std::get<2>(rank)]));
  return result;
}

}  // namespace opstamp
