#include "host/query/explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/base/words.hpp"
#include "host/query/explain/advice.hpp"
#include "host/query/explain/limiter.hpp"

namespace opstamp::explain {
namespace {

// Places differ by their callers and zones too, which do not matter here.
std::vector<PathLine> lines_on(const PathTotals& path, const WaitGraph& graph) {
  struct Sum {
    double cycles = 0;
    double most = 0;
    uint32_t place = 0;
  };
  std::map<std::pair<uint32_t, std::string>, Sum> sums;
  for (const auto& [spot, cycles] : path.work) {
    const WaitGraph::Place& place = graph.place(spot.second);
    Sum& sum = sums[{spot.first, place.is_profiler ? "" : describe(place)}];
    sum.cycles += cycles;
    if (cycles >= sum.most) std::tie(sum.most, sum.place) = std::pair(cycles, spot.second);
  }
  std::vector<PathLine> lines;
  lines.reserve(sums.size());
  for (const auto& [key, sum] : sums)
    lines.push_back({key.first, sum.place, static_cast<uint64_t>(std::llround(sum.cycles))});
  std::ranges::stable_sort(lines, std::greater(), &PathLine::cycles);
  return lines;
}

constexpr double kLeastDoubtedPercent = 3;

bool is_stalled(const Explanation& found) {
  return found.percent(found.subject.ops.stall_cycles.or_zero(found.subject.row)) >= kLeastDoubtedPercent;
}

std::string ops_beside(const Subject& subject) {
  const Ops& ops = subject.ops;
  std::vector<std::string> names;
  for (size_t row = 0; row < ops.size(); ++row) {
    const auto [begin, end] = ops.kernel(row);
    if (row != subject.row && ops.device[row] == ops.device[subject.row] && begin &&
        *begin < subject.op.end_cycle() && end.value_or(UINT64_MAX) > subject.op.begin_cycle())
      names.push_back(fmt::format("op {} \"{}\"", ops.op_id.or_zero(row), printable(ops.name[row])));
  }
  return names.empty() ? "the dispatcher" : some_of(names, std::identity());
}

std::vector<std::string> doubts_of(const Explanation& found, std::optional<uint64_t> unchanged_cycles) {
  const Subject& subject = found.subject;
  std::vector<std::string> doubts;
  if (unchanged_cycles != subject.cycles()) {
    doubts.push_back(
        fmt::format("With no change, the replay {}, so the kernels are tied in a way that it does not model.",
                    unchanged_cycles ? "takes " + counted(*unchanged_cycles, "cycle") : "hangs"));
  }
  if (found.survey.unknown_waits != 0)
    doubts.push_back(fmt::format("The replay keeps the length of {} with no recorded cause.",
                                 counted(found.survey.unknown_waits, "wait")));
  if (found.survey.has_untied_tests)
    doubts.emplace_back(
        "It polls, or waits on words of its own. A test that passed at once is not tied to its write.");
  if (is_stalled(found))
    doubts.emplace_back("Its markers wait for the host, which the replay does not model.");
  if (found.has_foreign_traffic)
    doubts.emplace_back("Other traffic delays its transfers, and the replay keeps each delay as it was.");
  if (subject.op.is_from_markers)
    doubts.emplace_back(
        "Markers do not say how many signals a wait needs, so each needs all that it had. A gain may be "
        "greater.");
  if (found.percent(found.path.contended_cycles) >= kLeastDoubtedPercent) {
    doubts.push_back(fmt::format(
        "RISCs contend for L1 in {:.0f}% of the critical path. The replay does not work that out anew.",
        found.percent(found.path.contended_cycles)));
  }
  return doubts;
}

std::vector<std::string> notes_of(const Explanation& found) {
  const Subject& subject = found.subject;
  std::vector<std::string> notes;
  if (subject.op.has_loss)
    notes.push_back(fmt::format("Some of its {} were lost, so the path may be wrong.",
                                subject.op.is_from_markers ? "markers" : "steps"));
  if (const auto most =
          std::ranges::max_element(found.path.unknown, {}, [](const auto& entry) { return entry.second; });
      found.percent(found.path[Cost::kUnknown]) >= 1) {
    notes.push_back(fmt::format(
        "{:.0f}% of the path is waits whose cause was not recorded, most in {} on {}.",
        found.percent(found.path[Cost::kUnknown]), describe(subject.graph.place(most->first.second)),
        describe_risc(subject.op.runs[most->first.first].where, subject.run)));
  }
  if (subject.graph.is_input_damaged)
    notes.emplace_back("The input is damaged or cut short, so some of its RISCs or lines may be missing.");
  if (is_stalled(found)) {
    notes.push_back(fmt::format(
        "One RISC stalls for {}, on a full marker buffer. Raise buffer_bytes, or use --no-profile.",
        counted(subject.ops.stall_cycles.or_zero(subject.row), "cycle")));
  }
  if (found.has_foreign_traffic)
    notes.push_back(fmt::format("Its transfers queue behind those of {}, which its figures of use leave out.",
                                ops_beside(subject)));
  const auto is_guest = [](const WaitGraph::Run& run) {
    return is_task(run.where.risc) || is_interrupt(run.where.risc);
  };
  if (std::ranges::any_of(subject.op.runs, is_guest))
    notes.emplace_back(
        "Tasks or interrupts share a hart. Time that one spent switched out, or between its markers, counts "
        "as its work.");
  const auto [begin, end] = subject.ops.kernel(subject.row);
  if (begin && end && *end - *begin != subject.cycles())
    notes.push_back(
        fmt::format("The ops table gives its kernels another span, of {}.", counted(*end - *begin, "cycle")));
  return notes;
}

}  // namespace

Explanation::Explanation(const Subject& of, const Options& options) : subject(of), survey(of) {
  if (!subject.op.has_ended()) {
    if (!subject.op.has_loss ||
        std::ranges::any_of(survey.runs, [](const Survey::Run& run) { return run.open_wait.has_value(); }))
      hang = hang_of(subject, survey);
    notes = notes_of(*this);
    return;
  }
  path = walk_path(subject);
  lines = lines_on(path, subject.graph);
  is_replayed = subject.op.steps <= options.most_replayed_steps;
  if (is_replayed) {
    const Replay replay(subject, survey);
    predicted_cycles = replay.cycles_with({});
    can_predict = predicted_cycles.has_value();
    has_foreign_traffic = percent(replay.foreign_cycles()) >= kLeastDoubtedPercent;
    doubts = doubts_of(*this, predicted_cycles);
    if (predicted_cycles) advice = advice_for(*this, replay, *predicted_cycles);
    is_changed = std::ranges::any_of(options.changes,
                                     [&](const WhatIf& change) { return change.touches(subject, survey); });
    predicted_cycles = is_changed && can_predict ? replay.cycles_with(options.changes) : predicted_cycles;
  }
  notes = notes_of(*this);
  limiter = limiter_of(*this, options.slow_passes);
}

std::string Explanation::sentence() const {
  if (limiter) return limiter->sentence;
  if (hang) return hang->sentence;
  return subject.op.has_ended()
             ? "What limits it is not known: most of its path is waits whose cause was not recorded."
             : "What limits it is not known: the record of its kernels is not whole.";
}

double Explanation::percent(uint64_t cycles) const {
  return 100 * static_cast<double>(cycles) / static_cast<double>(std::max<uint64_t>(subject.cycles(), 1));
}

std::string describe_prediction(uint64_t predicted_cycles, uint64_t cycles) {
  const double change =
      static_cast<double>(predicted_cycles) / static_cast<double>(std::max<uint64_t>(cycles, 1)) - 1;
  return fmt::format("{} ({:+.1f}%)", counted(predicted_cycles, "cycle"), 100 * change);
}

std::vector<size_t> longest_ops(const Ops& ops, size_t most) {
  std::vector<std::pair<uint64_t, size_t>> ranked;
  for (size_t row = 0; ops.waits && row < ops.size(); ++row) {
    if (const WaitGraph::Op* op = ops.waits_of(row))
      ranked.emplace_back(op->has_ended() ? ~(op->end_cycle() - op->begin_cycle()) : 0, row);
  }
  std::ranges::sort(ranked);
  std::vector<size_t> rows;
  for (size_t i = 0; i < std::min(most, ranked.size()); ++i) rows.push_back(ranked[i].second);
  return rows;
}

}  // namespace opstamp::explain
