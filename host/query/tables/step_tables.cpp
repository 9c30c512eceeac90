#include "host/query/tables/step_tables.hpp"

#include "host/query/explain/names.hpp"
#include "host/query/explain/occupancy.hpp"
#include "host/query/tables/cells.hpp"

namespace opstamp::tables {
namespace {

using explain::Subject;

// Calls visit(subject, where, track, step).
void each_step_in(const Store& store, auto visit) {
  for (size_t op = 0; op < store.ops.size(); ++op) {
    if (store.ops.waits_of(op) == nullptr) continue;
    const Subject subject{store.ops, op};
    for (const WaitGraph::Run& run : subject.op.runs) {
      const std::optional<uint32_t> track = store.tracks.find(run.where);
      each_step(subject.graph, run, [&](const RiscStep& step) { visit(subject, run.where, track, step); });
    }
  }
}

}  // namespace

void wait_rows(const Store& store, const RowHandler& handle) {
  constexpr std::array<std::string_view, 4> kStates{"passed", "woken", "unknown", "open"};
  each_step_in(
      store, [&](const Subject& subject, const RiscAddress& where, auto track, const RiscStep& step) {
        if (step.kind != RiscStep::kWait || (step.begin_cycle == step.end_cycle && !step.is_blocked()))
          return;
        const WaitGraph::Place& place = subject.graph.place(step.place);
        const bool is_woken = step.outcome == RiscStep::Outcome::kWoken;
        const bool has_index = step.object.kind != SyncObject::kNone &&
                               step.object.kind != SyncObject::kKey && !step.object.is_barrier();
        give(handle, subject.row, track, step.begin_cycle,
             only_if(step.outcome != RiscStep::Outcome::kOpen, step.end_cycle - step.begin_cycle),
             explain::kind_name_of(step.object), only_if(has_index, step.object.index),
             explain::describe(step.object, subject), place.function, place.file,
             only_if(place.line != 0, place.line), kStates.at(static_cast<size_t>(step.outcome)),
             is_woken ? store.tracks.find({where.device, step.peer, step.waker}) : std::nullopt,
             only_if(is_woken, step.waker_cycle));
      });
}

void queue_rows(const Store& store, const RowHandler& handle) {
  each_step_in(store, [&](const Subject& subject, const RiscAddress& /*where*/, auto track,
                          const RiscStep& step) {
    for (const ResourceUse& queue : step.queues) {
      give(handle, subject.row, track, step.begin_cycle, explain::name_of(explain::cost_of(queue.resource)),
           explain::describe(queue.resource), queue.cycle, queue.queued_cycles);
    }
  });
}

void buffer_rows(const Store& store, const RowHandler& handle) {
  for (size_t op = 0; op < store.ops.size(); ++op) {
    if (store.ops.waits_of(op) == nullptr) continue;
    explain::each_occupancy({store.ops, op}, [&](const explain::Occupancy& change) {
      give(handle, op, change.core.x, change.core.y, change.buffer, change.cycle, change.pages);
    });
  }
}

bool has_recorded_transfers(const Ops& ops, size_t op) {
  return ops.waits_of(op) != nullptr && !ops.waits_of(op)->is_from_markers;
}

void recorded_transfer_rows(const Store& store, const RowHandler& handle) {
  each_step_in(
      store, [&](const Subject& subject, const RiscAddress& where, auto track, const RiscStep& step) {
        if (!step.is_transfer()) return;
        std::map<explain::Cost, uint64_t> queued;
        for (const ResourceUse& queue : step.queues)
          queued[explain::cost_of(queue.resource)] += queue.queued_cycles;
        const bool is_read = step.kind == RiscStep::kRead;
        const bool has_core = !is_dram(step.peer);
        const WaitGraph::Place& place = subject.graph.place(step.place);
        give(handle, subject.row, track, std::string_view(is_read ? "DMA-READ" : "DMA-WRITE"),
             step.begin_cycle, step.bytes, only_if(has_core, step.peer.x), only_if(has_core, step.peer.y),
             kUnknown, kUnknown, only_if(!has_core, step.peer.y), kUnknown, kUnknown,
             std::string_view("exact"), explain::describe_node(is_read ? step.peer : where.core),
             explain::describe_node(is_read ? where.core : step.peer), step.done_cycle - step.begin_cycle,
             queued[explain::Cost::kDramBank], queued[explain::Cost::kLink], queued[explain::Cost::kL1Port],
             place.file, only_if(place.line != 0, place.line));
      });
}

}  // namespace opstamp::tables
