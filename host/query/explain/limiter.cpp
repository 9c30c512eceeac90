#include "host/query/explain/limiter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/explain/advice.hpp"

namespace opstamp::explain {
namespace {

// In percent of the op's cycles.
constexpr double kSaturated = 85;
constexpr double kLeastBufferGain = 10;
constexpr double kLeastContentionGain = 15;
constexpr double kLeastExcess = 5;

template <typename Key>
Key greatest_in(const std::map<Key, uint64_t>& cycles) {
  const auto most = std::ranges::max_element(cycles, {}, [](const auto& entry) { return entry.second; });
  return most != cycles.end() ? most->first : Key{};
}

class LimiterFinder {
 public:
  LimiterFinder(const Explanation& found, const SlowPasses* slow_passes)
      : found_(found), slow_passes_(slow_passes) {}

  // A shared resource comes first, since nothing else helps while it is full.
  std::optional<Limiter> find() const {
    const uint64_t moving =
        path_[Cost::kLatency] + path_[Cost::kDramBank] + path_[Cost::kLink] + path_[Cost::kL1Port];
    if (path_[Cost::kUnknown] > std::max(path_[Cost::kCompute], moving)) return std::nullopt;
    if (const std::optional<Resource> resource = full_resource()) return by_resource(*resource);
    if (const Advice* deeper = advice_of(WhatIf::Kind::kBuffer, kLeastBufferGain)) return by_buffer(*deeper);
    if (advice_of(WhatIf::Kind::kNoContention, kLeastContentionGain) != nullptr) return by_contention();
    if (moving > path_[Cost::kCompute]) return by_latency(moving);
    return found_.lines.empty() ? std::nullopt : std::optional(by_compute());
  }

 private:
  Limiter at(Cost cost, const PathTotals::Spot& spot) const {
    return {cost, runs_[spot.first].where.core, spot.first, spot.second};
  }
  std::string risc(uint32_t run) const { return describe_risc(runs_[run].where, subject_.run); }
  std::string place(uint32_t number) const { return describe(subject_.graph.place(number)); }

  const Advice* advice_of(WhatIf::Kind kind, double least_percent) const {
    const auto advice =
        std::ranges::find(found_.advice, kind, [](const Advice& one) { return one.change.kind; });
    const bool is_enough = advice != found_.advice.end() &&
                           found_.percent(subject_.cycles() - advice->predicted_cycles) >= least_percent;
    return is_enough ? &*advice : nullptr;
  }

  // The busiest, if it is nearly always busy. A hot one that is busy for less may still fill the path with
  // queues.
  std::optional<Resource> full_resource() const {
    if (path_.transfer_cycles <= path_[Cost::kCompute]) return std::nullopt;
    const auto busiest = std::ranges::max_element(found_.survey.traffic, {}, [](const auto& entry) {
      return std::pair(entry.second.busy_cycles, entry.second.queued_cycles);
    });
    if (found_.percent(busiest->second.busy_cycles) >= kSaturated) return busiest->first;
    const std::optional<Resource> hot = hot_resource_of(found_);
    const auto queued = hot ? path_.queued.find(*hot) : path_.queued.end();
    return queued != path_.queued.end() && 2 * queued->second > path_.transfer_cycles ? hot : std::nullopt;
  }

  Limiter by_resource(const Resource& resource) const {
    const Survey::Traffic& traffic = found_.survey.traffic.at(resource);
    Limiter limiter = at(cost_of(resource), greatest_in(path_.latency));
    if (is_dram(resource.node)) limiter.index = resource.node.y;
    if (!is_dram(resource.node)) limiter.core = resource.node;
    std::string name = describe(resource);
    name.front() = in_capitals(name).front();
    limiter.sentence =
        fmt::format("{} limits it: it carries {} and is busy {:.0f}% of the time. {} waits for it in {}.",
                    name, counted(traffic.bytes, "byte"), found_.percent(traffic.busy_cycles),
                    risc(limiter.run), place(limiter.place));
    if (found_.has_foreign_traffic)
      limiter.sentence += " That share is this op's alone, and other traffic adds to it.";
    return limiter;
  }

  Limiter by_buffer(const Advice& deeper) const {
    const uint32_t index = deeper.change.index;
    Limiter limiter = at(Cost::kBuffer, path_.full_buffers.at(index));
    limiter.index = index;
    limiter.sentence = fmt::format(
        "The depth of buffer {} limits it: with {}, its two ends take turns. {} waits for room in {}. With "
        "{}, it would take {}.",
        index, counted(subject_.op.buffer_pages[index], "page"), risc(limiter.run), place(limiter.place),
        counted(deeper.change.pages, "page"),
        describe_prediction(deeper.predicted_cycles, subject_.cycles()));
    return limiter;
  }

  const PathLine& longest_line_on(uint32_t run) const {
    return *std::ranges::find(found_.lines, run, &PathLine::run);
  }

  Limiter by_contention() const {
    const uint32_t run = greatest_in(path_.contended);
    Limiter limiter = at(Cost::kL1Port, {run, longest_line_on(run).place});
    limiter.sentence = fmt::format(
        "L1's port limits it: {} loses {:.0f}% of the time to contention with the core's other RISCs, in {}.",
        risc(run), found_.percent(path_.contended.at(run)), place(limiter.place));
    return limiter;
  }

  Limiter by_latency(uint64_t moving_cycles) const {
    Limiter limiter = at(Cost::kLatency, greatest_in(path_.latency));
    limiter.sentence = fmt::format(
        "Latency limits it: transfers and signals are {:.0f}% of the critical path{}. {} waits longest, in "
        "{}.",
        found_.percent(moving_cycles),
        path_.transfer_cycles != 0 ? ", but no bank, link or port is full" : "", risc(limiter.run),
        place(limiter.place));
    return limiter;
  }

  // Against the same RISC on the other cores.
  std::string on_excess(uint32_t run) const {
    std::vector<uint64_t> others;
    for (size_t other = 0; other < runs_.size(); ++other) {
      if (other != run && runs_[other].where.risc == runs_[run].where.risc)
        others.push_back(found_.survey.runs[other].work_cycles);
    }
    std::ranges::sort(others);
    const uint64_t own = found_.survey.runs[run].work_cycles;
    const uint64_t usual = others.empty() ? own : others[others.size() / 2];
    if (usual >= own || found_.percent(own - usual) < kLeastExcess) return "";
    return fmt::format(" It works for {}, against {} on the median of the other {}s.", counted(own, "cycle"),
                       grouped(usual), unit_of(subject_.run.chip.arch));
  }

  std::string on_slow_pass(uint32_t run) const {
    const SlowPasses::Pass* pass =
        slow_passes_ != nullptr
            ? slow_passes_->find(subject_.ops.serial.or_zero(subject_.row), runs_[run].where)
            : nullptr;
    if (pass == nullptr || found_.percent(pass->cycles - pass->usual_cycles) < kLeastExcess) return "";
    return fmt::format(" Pass {} of {} through zone \"{}\" takes {}, and the others {}.",
                       grouped(pass->number), grouped(pass->count), printable(pass->zone),
                       counted(pass->cycles, "cycle"), grouped(pass->usual_cycles));
  }

  Limiter by_compute() const {
    std::map<uint32_t, uint64_t> by_run;
    for (const PathLine& line : found_.lines) by_run[line.run] += line.cycles;
    const PathLine& line = longest_line_on(greatest_in(by_run));
    const WaitGraph::Place& where = subject_.graph.place(line.place);
    std::string what = where.is_profiler ? "the profiler's markers" : describe(where);
    if (!where.is_profiler && !where.function.empty() && !where.zones.empty())
      what += fmt::format(", in zone \"{}\"", printable(where.zones.back()));
    Limiter limiter = at(Cost::kCompute, {line.run, line.place});
    limiter.sentence =
        fmt::format("Compute limits it: {} is {:.0f}% of the critical path, and {:.0f}% is {}.{}{}",
                    risc(line.run), found_.percent(by_run[line.run]), found_.percent(line.cycles), what,
                    on_excess(line.run), on_slow_pass(line.run));
    return limiter;
  }

  const Explanation& found_;
  const SlowPasses* slow_passes_;
  const Subject& subject_ = found_.subject;
  const PathTotals& path_ = found_.path;
  const std::vector<WaitGraph::Run>& runs_ = subject_.op.runs;
};

}  // namespace

std::optional<Limiter> limiter_of(const Explanation& found, const SlowPasses* slow_passes) {
  return LimiterFinder(found, slow_passes).find();
}

}  // namespace opstamp::explain
