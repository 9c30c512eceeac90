#include "host/query/explain/survey.hpp"

#include "host/base/network.hpp"

namespace opstamp::explain {
namespace {

void add_wait(const RiscStep& step, Survey::Run& run, Survey& survey) {
  const uint64_t cycles = step.end_cycle - step.begin_cycle;
  (step.is_blocked() ? run.wait_cycles : run.work_cycles) += cycles;
  if (step.outcome == RiscStep::Outcome::kPassed && cycles != 0)
    survey.passing.at(step.object.kind).add(cycles);
  if (step.outcome == RiscStep::Outcome::kWoken && step.ready_cycle > step.begin_cycle)
    survey.waking.at(step.object.kind).add(step.end_cycle - step.ready_cycle);
  if (step.outcome == RiscStep::Outcome::kOpen) run.open_wait = step;
  survey.unknown_waits += step.outcome == RiscStep::Outcome::kUnknown ? 1 : 0;
  survey.has_untied_tests |= step.object.kind == SyncObject::kFlag || step.is_polled;
}

}  // namespace

Survey::Survey(const Subject& subject) : runs(subject.op.runs.size()) {
  std::optional<sim::Network> routes;
  for (size_t number = 0; number < runs.size(); ++number) {
    const WaitGraph::Run& run = subject.op.runs[number];
    each_step(subject.graph, run, [&](const RiscStep& step) {
      runs[number].work_cycles += step.work_cycles();
      for (const RiscStep::Work& work : step.work) places.insert(work.place);
      if (step.kind == RiscStep::kWait) add_wait(step, runs[number], *this);
      if (step.object.kind != SyncObject::kNone && !step.object.is_barrier()) {
        Users& own = users[key_of(step, run)];
        (step.kind == RiscStep::kWait ? own.waiters : own.signallers).insert(number);
      }
      if (!step.is_transfer()) return;
      if (!routes) routes.emplace(subject.run.chip);
      routes->carry(0, run.where.core, step.peer, step.kind == RiscStep::kRead, step.bytes);
      for (const ResourceUse& use : routes->uses()) {
        Traffic& sum = traffic[use.resource];
        sum.bytes += step.bytes;
        sum.busy_cycles += use.busy_cycles;
      }
      for (const ResourceUse& queue : step.queues)
        traffic[queue.resource].queued_cycles += queue.queued_cycles;
    });
  }
  for (const auto& [key, own] : users)
    has_untied_tests |=
        key.second.kind == SyncObject::kSemaphore && own.waiters.empty() && !subject.op.is_from_markers;
}

}  // namespace opstamp::explain
