#include "host/query/explain/hang.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "host/base/words.hpp"
#include "host/query/explain/names.hpp"

namespace opstamp::explain {
namespace {

class HangFinder {
 public:
  HangFinder(const Subject& subject, const Survey& survey) : subject_(subject), survey_(survey) {}

  Hang find() const {
    Hang hang;
    std::set<size_t> listed;
    for (size_t first = 0; first < runs_.size(); ++first) {
      std::vector<size_t> chain;
      std::optional<size_t> run = first;
      for (; run && !runs_[*run].has_ended && listed.insert(*run).second; run = hang.waiters.back().awaited) {
        chain.push_back(*run);
        hang.waiters.push_back(waiter(*run));
      }
      if (run && hang.cycle.empty()) hang.cycle.assign(std::ranges::find(chain, *run), chain.end());
    }
    hang.sentence = sentence_of(hang);
    return hang;
  }

 private:
  std::string name(size_t run) const { return describe_risc(runs_[run].where, subject_.run); }

  // A RISC in good health is often in a wait when the run is stopped.
  bool is_stuck(size_t run) const {
    constexpr uint64_t kLeastCycles = 2000;
    const std::optional<RiscStep>& wait = survey_.runs[run].open_wait;
    return wait && !wait->object.is_barrier() && wait->end_cycle - wait->begin_cycle >= kLeastCycles;
  }

  // The others that have signalled it; or else for a buffer, the one that has waited at its other end.
  std::set<size_t> partners_of(const RiscStep& wait, size_t run) const {
    ObjectKey key = key_of(wait, runs_[run]);
    if (wait.object.kind == SyncObject::kTrisc) {
      const auto trisc =
          subject_.op.find(key.first, static_cast<Risc>(index_of(Risc::kTrisc0) + wait.object.index));
      return trisc ? std::set{*trisc} : std::set<size_t>{};
    }
    const auto own = survey_.users.find(key);
    std::set<size_t> signallers = own != survey_.users.end() ? own->second.signallers : std::set<size_t>{};
    signallers.erase(run);
    if (!signallers.empty() || !wait.object.is_buffer()) return signallers;
    key.second.kind = wait.object.kind == SyncObject::kPushed ? SyncObject::kPopped : SyncObject::kPushed;
    const auto other = survey_.users.find(key);
    return other != survey_.users.end() ? other->second.waiters : std::set<size_t>{};
  }

  // Buffers and TRISCs are signalled only from their own core.
  std::set<size_t> others_left(const RiscStep& wait, size_t run) const {
    const bool is_local = wait.object.is_buffer() || wait.object.kind == SyncObject::kTrisc;
    std::set<size_t> left;
    for (size_t other = 0; other < runs_.size(); ++other) {
      if (other != run && !runs_[other].has_ended &&
          (!is_local || runs_[other].where.core == runs_[run].where.core))
        left.insert(other);
    }
    return left;
  }

  Hang::Waiter waiter(size_t run) const {
    const std::optional<RiscStep>& wait = survey_.runs[run].open_wait;
    if (!wait) return {run, std::nullopt, name(run) + " was not in a recorded wait."};
    const std::string start =
        fmt::format("{} waits in {} for {}", name(run), describe(subject_.graph.place(wait->place)),
                    describe(wait->object, subject_));
    if (wait->object.is_barrier() || wait->object.kind == SyncObject::kNone)
      return {run, std::nullopt, start + "."};
    const auto names = [&](const std::set<size_t>& runs) {
      return some_of(runs, [&](size_t other) { return name(other); });
    };
    const std::set<size_t> partners = partners_of(*wait, run);
    std::set<size_t> left = partners.empty() ? others_left(*wait, run) : partners;
    std::erase_if(left, [&](size_t other) { return runs_[other].has_ended; });
    if (!is_stuck(run))
      return {run, std::nullopt,
              fmt::format("{}, but has waited only {}.", start,
                          counted(wait->end_cycle - wait->begin_cycle, "cycle"))};
    if (!left.empty() && left.size() < partners.size()) {
      std::set<size_t> finished = partners;
      std::erase_if(finished, [&](size_t other) { return left.contains(other); });
      return {
          run, std::nullopt,
          fmt::format("{}, from {}, which has finished, or from {}.", start, names(finished), names(left))};
    }
    const std::optional<size_t> awaited = left.size() == 1 ? std::optional(*left.begin()) : std::nullopt;
    if (!partners.empty() && left.empty())
      return {run, awaited, fmt::format("{}, from {}, which has finished.", start, names(partners))};
    if (!partners.empty()) return {run, awaited, fmt::format("{}, from {}.", start, names(left))};
    if (awaited)
      return {run, awaited,
              fmt::format("{}. Nobody has signalled that, and only {} still can.", start, names(left))};
    return {
        run, awaited,
        fmt::format("{}. Nobody has signalled that{}.", start,
                    left.empty() ? ", and no RISC that could is left" : ", so it is not known who should")};
  }

  std::string sentence_of(const Hang& hang) const {
    if (!hang.cycle.empty()) {
      std::vector<std::string> names;
      for (size_t i = 1; i <= hang.cycle.size(); ++i)
        names.push_back(name(hang.cycle[i % hang.cycle.size()]));
      return fmt::format("Deadlock: {} waits for {}.", name(hang.cycle.front()),
                         fmt::join(names, ", which waits for "));
    }
    const auto busy =
        std::ranges::find_if(hang.waiters, [&](const Hang::Waiter& waiter) { return !is_stuck(waiter.run); });
    if (busy == hang.waiters.end()) return "It hangs: every RISC that has not finished is waiting.";
    return fmt::format("It was stopped, and {} was still running.", name(busy->run));
  }

  const Subject& subject_;
  const Survey& survey_;
  const std::vector<WaitGraph::Run>& runs_ = subject_.op.runs;
};

}  // namespace

Hang hang_of(const Subject& subject, const Survey& survey) { return HangFinder(subject, survey).find(); }

}  // namespace opstamp::explain
