#include "host/base/steps.hpp"

#include "host/base/varints.hpp"

namespace opstamp {
namespace {

// No sum of a batch's lengths can then wrap.
constexpr uint64_t kLongestStep = uint64_t{1} << 48;

CoreCoord take_core(Varints& in) {
  const auto x = static_cast<uint16_t>(in.take(UINT16_MAX));
  return {x, static_cast<uint16_t>(in.take(UINT16_MAX))};
}

void unpack_wait(Varints& in, RiscStep& step) {
  step.end_cycle += in.take(kLongestStep);
  step.outcome = static_cast<RiscStep::Outcome>(in.take(static_cast<uint64_t>(RiscStep::Outcome::kOpen)));
  if (step.outcome != RiscStep::Outcome::kWoken) return;
  step.peer = take_core(in);
  step.waker = static_cast<Risc>(in.take(UINT8_MAX));
  step.ready_cycle = step.end_cycle - in.take(step.end_cycle);
  step.waker_cycle = step.ready_cycle - in.take(step.ready_cycle);
}

void unpack_transfer(Varints& in, RiscStep& step) {
  step.bytes = in.take(UINT32_MAX);
  step.lands_cycle = step.begin_cycle + in.take(kLongestStep);
  step.done_cycle = step.lands_cycle + in.take(kLongestStep);
  step.queues.resize(in.take_count());
  for (ResourceUse& queue : step.queues) {
    queue.resource.node = take_core(in);
    queue.resource.part = static_cast<Resource::Part>(in.take(Resource::kBank));
    queue.cycle = step.begin_cycle + in.take(kLongestStep);
    queue.queued_cycles = in.take(kLongestStep);
  }
}

void unpack_step(Varints& in, uint64_t work_cycle, RiscStep& step) {
  const uint64_t head = in.take((SyncObject::kKey + 1) * 16 - 1);
  if (head % 8 > RiscStep::kEnd) throw Error("a step is of no known kind");
  step = {
      .kind = static_cast<RiscStep::Kind>(head % 8), .work_cycle = work_cycle, .work = std::move(step.work)};
  (step.kind == RiscStep::kWait ? step.is_polled : step.adds) = head / 8 % 2 != 0;
  step.object.kind = static_cast<SyncObject::Kind>(head / 16);
  step.end_cycle = step.begin_cycle = work_cycle + in.take(kLongestStep);
  step.contended_cycles = in.take(step.work_cycles());
  step.work.resize(in.take_count());
  for (RiscStep::Work& work : step.work) {
    work.place = in.take(UINT32_MAX);
    work.cycles = in.take(kLongestStep);
  }
  step.place = in.take(UINT32_MAX);
  if (step.object.kind != SyncObject::kNone) {
    step.object.index = in.take(UINT32_MAX);
    step.count = protozero::decode_zigzag64(in.take(kLongestStep));
  }
  if (step.kind == RiscStep::kWait) return unpack_wait(in, step);
  if (step.kind != RiscStep::kEnd) step.peer = take_core(in);
  if (step.is_transfer()) unpack_transfer(in, step);
}

}  // namespace

void pack(const RiscStep& step, std::string& bytes) {
  const auto put = [&](auto... numbers) { (put_varint(bytes, static_cast<uint64_t>(numbers)), ...); };
  put(step.object.kind * 16 + (step.adds || step.is_polled ? 8 : 0) + step.kind, step.work_cycles(),
      std::min(step.contended_cycles, step.work_cycles()), step.work.size());
  for (const RiscStep::Work& work : step.work) put(work.place, work.cycles);
  put(step.place);
  if (step.object.kind != SyncObject::kNone) put(step.object.index, protozero::encode_zigzag64(step.count));
  if (step.kind == RiscStep::kWait) {
    put(step.end_cycle - step.begin_cycle, step.outcome);
    if (step.outcome == RiscStep::Outcome::kWoken)
      put(step.peer.x, step.peer.y, step.waker, step.end_cycle - step.ready_cycle,
          step.ready_cycle - step.waker_cycle);
    return;
  }
  if (step.kind != RiscStep::kEnd) put(step.peer.x, step.peer.y);
  if (!step.is_transfer()) return;
  put(step.bytes, step.lands_cycle - step.begin_cycle, step.done_cycle - step.lands_cycle,
      step.queues.size());
  for (const ResourceUse& queue : step.queues) {
    put(queue.resource.node.x, queue.resource.node.y, queue.resource.part, queue.cycle - step.begin_cycle,
        queue.queued_cycles);
  }
}

void unpack_steps(std::string_view bytes, uint64_t first_cycle, std::vector<RiscStep>& steps) {
  if (first_cycle > UINT64_MAX / 4) throw Error("a step's cycle is out of range");
  size_t count = 0;
  for (Varints in(bytes); !in.is_empty(); first_cycle = steps[count++].end_cycle) {
    if (count == kStepsInABatch) throw Error("a batch has too many steps");
    if (count == steps.size()) steps.emplace_back();
    unpack_step(in, first_cycle, steps[count]);
  }
  if (count == 0) throw Error("a batch has no steps");
  steps.resize(count);
}

}  // namespace opstamp
