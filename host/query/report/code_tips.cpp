#include "host/query/report/code_tips.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/hotspots/hotspots.hpp"

namespace opstamp::report {
namespace {

using hotspots::HotLine;

struct Worker {
  std::string name;
  uint64_t cycles = 0;
  uint64_t awake_cycles = 0;
  std::vector<HotLine> lines;
};

// Those of the slowest core, if that is known.
std::vector<Worker> workers_of(const RatedLine& op, const CodeProfile& code) {
  std::map<RiscAddress, std::vector<const CodeProfile::Run*>> by_risc;
  for (const CodeProfile::Run* run : code.runs_of(op.ops->serial.or_zero(op.row))) {
    if (run->where.device == op.ops->device.or_zero(op.row) &&
        (!op.balance || run->where.core == op.balance->slowest_core))
      by_risc[run->where].push_back(run);
  }
  std::vector<Worker> workers;
  for (const auto& [where, runs] : by_risc) {
    const hotspots::CallTree tree = hotspots::tree_of(code, runs);
    workers.push_back({has_harts(op.ops->chip.arch) ? fmt::format("hart {}", hart_on(where.core))
                                                    : std::string(name_of(where.risc)),
                       tree.whole().cycles(), tree.whole().awake_cycles(), hot_lines_of(tree)});
  }
  std::erase_if(workers, [](const Worker& worker) { return worker.lines.empty(); });
  return workers;
}

double percent_in(const Worker& worker, uint64_t cycles) {
  return 100 * static_cast<double>(cycles) / static_cast<double>(worker.cycles);
}

Tip on_hottest_line(const Worker& worker, const CodeProfile& code, double ns_per_cycle) {
  const HotLine& line = worker.lines.front();
  return {Tip::Kind::kHotLine,
          fmt::format("Its busiest RISC, {}, spends {:.0f}% of its time in {}{}.", worker.name,
                      percent_in(worker, line.cost.awake_cycles()), describe(line, code),
                      describe_why(line, code)),
          static_cast<double>(line.cost.awake_cycles()) * ns_per_cycle};
}

std::optional<Tip> on_contention(const std::vector<Worker>& workers, const CodeProfile& code,
                                 double ns_per_cycle) {
  constexpr double kLeastPercent = 10;
  const auto contended = [](const HotLine& line) { return line.cost[Cause::kL1Contention]; };
  std::map<std::string, std::vector<std::string>> by_place;
  uint64_t most_cycles = 0;
  for (const Worker& worker : workers) {
    const HotLine& line = *std::ranges::max_element(worker.lines, {}, contended);
    if (percent_in(worker, contended(line)) < kLeastPercent) continue;
    by_place[describe(line, code)].push_back(
        fmt::format("{} {:.0f}%", worker.name, percent_in(worker, contended(line))));
    most_cycles = std::max(most_cycles, contended(line));
  }
  if (by_place.empty()) return std::nullopt;
  std::vector<std::string> parts;
  parts.reserve(by_place.size());
  for (const auto& [place, riscs] : by_place)
    parts.push_back(fmt::format("in {} ({})", place, fmt::join(riscs, ", ")));
  return Tip{
      Tip::Kind::kL1Contention,
      fmt::format("RISCs lose time to L1 contention {}. Wait on a semaphore in place of polling L1, or keep "
                  "busy data on the stack.",
                  fmt::join(parts, " and ")),
      static_cast<double>(most_cycles) * ns_per_cycle};
}

}  // namespace

std::vector<Tip> code_tips_for(const RatedLine& op) {
  const CodeProfile* code = op.ops->code.get();
  if (code == nullptr || !code->has_cycles || !op.ops->serial[op.row]) return {};
  const std::vector<Worker> workers = workers_of(op, *code);
  if (workers.empty()) return {};
  const double ns_per_cycle = 1000 / op.ops->chip.clock_mhz.value_or(1000);
  std::vector tips{
      on_hottest_line(*std::ranges::max_element(workers, {}, &Worker::awake_cycles), *code, ns_per_cycle)};
  if (std::optional<Tip> tip = on_contention(workers, *code, ns_per_cycle)) tips.push_back(std::move(*tip));
  return tips;
}

}  // namespace opstamp::report
