#include <fmt/format.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/render/explain/explain_output.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp::explain {
namespace {

constexpr size_t kShownRows = 6;
constexpr size_t kShownWaiters = 20;

std::string title_of(const Subject& subject) {
  const Ops& ops = subject.ops;
  const uint64_t replay = ops.replay.or_zero(subject.row);
  return fmt::format(
      "Op {} \"{}\"{}{}", ops.op_id.or_zero(subject.row), printable(ops.name[subject.row]),
      replay != 0 ? fmt::format(", replay {}", replay) : "",
      subject.run.devices > 1 ? fmt::format(", device {}", ops.device.or_zero(subject.row)) : "");
}

std::string percent_cell(double percent) { return fmt::format("{:.1f}%", percent); }

std::string path_text(const Explanation& found) {
  const Subject& subject = found.subject;
  const auto risc = [&](uint32_t run) { return describe_risc(subject.op.runs[run].where, subject.run); };
  std::vector<std::tuple<uint64_t, Cost, std::string>> parts;
  for (const PathLine& line : found.lines) {
    const WaitGraph::Place& place = subject.graph.place(line.place);
    parts.emplace_back(
        line.cycles, Cost::kCompute,
        fmt::format("{}, on {}", place.is_profiler ? "markers" : describe(place), risc(line.run)));
  }
  for (const auto& [resource, cycles] : found.path.queued)
    parts.emplace_back(cycles, cost_of(resource), "queued at " + describe(resource));
  for (const auto& [cost, waits] :
       {std::pair(Cost::kLatency, &found.path.latency), std::pair(Cost::kUnknown, &found.path.unknown)}) {
    std::map<std::string, uint64_t> by_line;
    for (const auto& [spot, cycles] : *waits)
      by_line[fmt::format("waits in {}, on {}", describe(subject.graph.place(spot.second)),
                          risc(spot.first))] += cycles;
    for (const auto& [what, cycles] : by_line) parts.emplace_back(cycles, cost, what);
  }
  parts.emplace_back(found.path[Cost::kDispatch], Cost::kDispatch, "a kernel starts after the op's first");
  std::ranges::stable_sort(parts, std::greater(), [](const auto& part) { return std::get<0>(part); });
  TextTable table({{"Cycles"}, {"%"}, {"Kind", true}, {"What", true}});
  uint64_t left = subject.cycles();
  for (size_t i = 0; i < std::min(parts.size(), kShownRows) && std::get<0>(parts[i]) != 0; ++i) {
    const auto& [cycles, cost, what] = parts[i];
    table.add({grouped(std::min(left, cycles)), percent_cell(found.percent(cycles)),
               std::string(name_of(cost)), what});
    left -= std::min(left, cycles);
  }
  if (left != 0) table.add({grouped(left), percent_cell(found.percent(left)), "", "the rest"});
  return "\nCritical path\n" + table.render();
}

// The busiest few of each kind.
std::string traffic_text(const Explanation& found) {
  constexpr size_t kOfAKind = 2;
  std::vector<std::pair<Resource, Survey::Traffic>> ranked(found.survey.traffic.begin(),
                                                           found.survey.traffic.end());
  if (ranked.empty()) return "";
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& entry) { return entry.second.busy_cycles; });
  TextTable table({{"Bytes"}, {"Busy"}, {"Queued cycles"}, {"Resource", true}});
  std::map<Cost, size_t> shown;
  for (const auto& [resource, traffic] : ranked) {
    if (shown[cost_of(resource)]++ >= (resource.part == Resource::kBank ? kMaxGridSide : kOfAKind)) continue;
    table.add({grouped(traffic.bytes), percent_cell(found.percent(traffic.busy_cycles)),
               grouped(traffic.queued_cycles), describe(resource)});
  }
  return fmt::format("\nThe busiest of {} banks, links and ports\n{}", ranked.size(), table.render());
}

std::string advice_text(const Explanation& found) {
  if (found.advice.empty()) return "";
  std::string text = "\nAdvice, by predicted gain\n";
  for (const Advice& advice : found.advice) {
    const std::string flag = advice.change.text();
    text += fmt::format("  {}: {}{}\n", advice.text,
                        describe_prediction(advice.predicted_cycles, found.subject.cycles()),
                        flag.empty() ? "" : ", as --what-if " + printable(flag));
  }
  return text;
}

std::string prediction_text(const Explanation& found, const Options& options) {
  if (options.changes.empty()) return "";
  std::vector<std::string> changes;
  changes.reserve(options.changes.size());
  for (const WhatIf& change : options.changes) changes.push_back(printable(change.text()));
  const std::string outcome =
      !found.is_changed    ? "nothing in this op changes"
      : !found.can_predict ? "its time cannot be predicted"
      : found.predicted_cycles
          ? "it would take " + describe_prediction(*found.predicted_cycles, found.subject.cycles())
          : "it would hang";
  return fmt::format("With {}, {}.\n", fmt::join(changes, " and "), outcome);
}

std::string waiters_text(const Hang& hang) {
  std::string text;
  for (size_t i = 0; i < std::min(hang.waiters.size(), kShownWaiters); ++i)
    text += "  " + hang.waiters[i].sentence + '\n';
  if (hang.waiters.size() > kShownWaiters)
    text += fmt::format("  {}; explain --json lists them.\n",
                        counted(hang.waiters.size() - kShownWaiters, "more RISC"));
  return text;
}

std::string op_text(const Explanation& found, const Options& options) {
  const bool has_ended = found.subject.op.has_ended();
  std::string text =
      fmt::format("{}: {}\n{}\n", title_of(found.subject),
                  has_ended ? counted(found.subject.cycles(), "cycle") : "it did not end", found.sentence());
  if (found.hang) text += waiters_text(*found.hang);
  if (has_ended)
    text += prediction_text(found, options) + path_text(found) + traffic_text(found) + advice_text(found);
  std::string remarks;
  for (const std::string& note : found.notes) remarks += note + '\n';
  for (size_t i = 0;
       (found.is_changed || !found.can_predict || !found.advice.empty()) && i < found.doubts.size(); ++i)
    remarks += "Predictions are rough. " + found.doubts[i] + '\n';
  return text + (remarks.empty() ? "" : "\n") + remarks;
}

std::string chain_text(const OpChain& chain, const Store& store) {
  if (chain.links.size() < 2) return "";
  std::map<std::string, std::pair<uint64_t, uint64_t>> by_name;
  uint64_t dispatch_cycles = chain.cycles();
  for (const OpChain::Link& link : chain.links) {
    auto& [cycles, count] = by_name[printable(store.ops.name[link.row])];
    cycles += link.end_cycle - link.begin_cycle;
    dispatch_cycles -= link.end_cycle - link.begin_cycle;
    ++count;
  }
  by_name["(dispatch, between ops)"] = {dispatch_cycles, chain.links.size() - 1};
  std::vector<std::pair<std::string, std::pair<uint64_t, uint64_t>>> ranked(by_name.begin(), by_name.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.first; });
  TextTable table({{"Cycles"}, {"%"}, {"Count"}, {"Op", true}});
  for (size_t i = 0; i < std::min(ranked.size(), 2 * kShownRows); ++i) {
    const auto [cycles, count] = ranked[i].second;
    table.add({grouped(cycles),
               percent_cell(100 * static_cast<double>(cycles) /
                            static_cast<double>(std::max<uint64_t>(chain.cycles(), 1))),
               grouped(count), ranked[i].first});
  }
  if (ranked.size() > 2 * kShownRows) table.add({counted(ranked.size() - 2 * kShownRows, "more name")});
  return fmt::format("\nThe critical path of the whole run{}: {}\n{}",
                     store.profile.run.devices > 1 ? fmt::format(" on device {}", chain.device) : "",
                     counted(chain.cycles(), "cycle"), table.render());
}

}  // namespace

void write_text(const Store& store, std::span<const size_t> rows, const Options& options, size_t most_ops,
                const TextSink& write) {
  std::vector<size_t> shown = longest_ops(store.ops, SIZE_MAX);
  const bool has_all = shown.size() == rows.size();
  std::erase_if(shown, [&](size_t row) { return !std::ranges::binary_search(rows, row); });
  shown.resize(std::min(shown.size(), most_ops));
  std::ranges::sort(shown);
  for (const size_t row : shown)
    write((row == shown.front() ? "" : "\n") + op_text({{store.ops, row}, options}, options));
  if (shown.size() < rows.size())
    write(fmt::format("\n{}; --top 0 shows them.\n", counted(rows.size() - shown.size(), "shorter op")));
  for (const OpChain& chain : has_all ? chains_of(store.ops) : std::vector<OpChain>())
    write(chain_text(chain, store));
}

std::string limiters_text(const Ops& ops) {
  constexpr size_t kOps = 3;
  std::string text;
  for (const size_t row : longest_ops(ops, kOps)) {
    const Explanation found({ops, row}, kQuickOptions);
    if (found.hang || found.is_replayed)
      text += fmt::format("{}. {}\n{}", title_of(found.subject), found.sentence(),
                          found.hang ? waiters_text(*found.hang) : "");
  }
  return text;
}

}  // namespace opstamp::explain
