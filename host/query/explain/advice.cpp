#include "host/query/explain/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace opstamp::explain {
namespace {

constexpr double kLeastGainPercent = 2;
constexpr size_t kTriedLines = 3;
constexpr size_t kTriedBuffers = 8;

void add_lines(const Explanation& found, std::vector<Advice>& tries) {
  std::set<std::string> tried;
  for (const PathLine& line : found.lines) {
    const WaitGraph::Place& place = found.subject.graph.place(line.place);
    const bool is_zone = place.function.empty();
    if (place.is_profiler || (is_zone ? place.zones.empty() : place.line == 0)) continue;
    const WhatIf change{is_zone ? WhatIf::Kind::kZone : WhatIf::Kind::kLine,
                        is_zone ? place.zones.back() : place.short_line(), 0.5};
    if (tried.insert(change.name).second) tries.push_back({"Halve the time of " + describe(place), change});
    if (tried.size() == kTriedLines) return;
  }
}

void add_buffers(const Explanation& found, std::vector<Advice>& tries) {
  const std::vector<uint32_t>& pages = found.subject.op.buffer_pages;
  size_t tried = 0;
  for (const auto& entry : found.path.full_buffers) {
    const uint32_t index = entry.first;
    if (index >= pages.size() || tried++ >= kTriedBuffers) continue;
    tries.push_back(
        {fmt::format("Deepen buffer {} from {} to {} pages", index, pages[index], 2 * pages[index]),
         {.kind = WhatIf::Kind::kBuffer, .index = index, .pages = 2 * pages[index]}});
  }
}

std::vector<Advice> tries_for(const Explanation& found) {
  std::vector<Advice> tries;
  add_lines(found, tries);
  add_buffers(found, tries);
  if (found.percent(found.path.contended_cycles) >= kLeastGainPercent) {
    tries.push_back(
        {"End the contention for L1: wait on a semaphore in place of polling, or keep busy data on the stack",
         {.kind = WhatIf::Kind::kNoContention}});
  }
  const std::optional<Resource> hot = hot_resource_of(found);
  if (hot) {
    tries.push_back({is_dram(hot->node)
                         ? fmt::format("Spread the pages of DRAM bank {} over all banks", hot->node.y)
                         : fmt::format("Spread the data of core ({},{}) over all the op's cores", hot->node.x,
                                       hot->node.y),
                     {.kind = WhatIf::Kind::kSpread, .node = hot->node}});
  }
  // More reads at a hot resource would only make its queue longer.
  if (!hot && found.percent(found.path.read_cycles) >= kLeastGainPercent)
    tries.push_back(
        {"Read ahead by one transfer, into a page of its own", {.kind = WhatIf::Kind::kReadAhead}});
  return tries;
}

}  // namespace

std::optional<Resource> hot_resource_of(const Explanation& found) {
  const Subject& subject = found.subject;
  std::set<CoreCoord> cores;
  for (const WaitGraph::Run& run : subject.op.runs) cores.insert(run.where.core);
  std::optional<Resource> hot;
  uint64_t most_cycles = 0;
  for (const auto& [resource, traffic] : found.survey.traffic) {
    if (cost_of(resource) == Cost::kLink || traffic.busy_cycles <= most_cycles || traffic.queued_cycles == 0)
      continue;
    uint64_t all_cycles = 0;
    for (const auto& [peer, other] : found.survey.traffic)
      all_cycles +=
          peer.part == resource.part && is_dram(peer.node) == is_dram(resource.node) ? other.busy_cycles : 0;
    const uint64_t peers = is_dram(resource.node) ? dram_banks(subject.run.chip) : cores.size();
    if (traffic.busy_cycles * peers >= 2 * all_cycles)
      std::tie(hot, most_cycles) = std::pair(resource, traffic.busy_cycles);
  }
  return found.path.transfer_cycles != 0 ? hot : std::nullopt;
}

std::vector<Advice> advice_for(const Explanation& found, const Replay& replay, uint64_t unchanged_cycles) {
  std::vector<Advice> advice;
  for (Advice& tried : tries_for(found)) {
    const uint64_t cycles = replay.cycles_with({&tried.change, 1}).value_or(unchanged_cycles);
    const uint64_t gain =
        std::min(unchanged_cycles - std::min(cycles, unchanged_cycles), found.subject.cycles());
    if (found.percent(gain) < kLeastGainPercent) continue;
    tried.predicted_cycles = found.subject.cycles() - gain;
    advice.push_back(std::move(tried));
  }
  std::ranges::stable_sort(advice, {}, &Advice::predicted_cycles);
  return advice;
}

}  // namespace opstamp::explain
