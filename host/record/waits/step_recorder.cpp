// The steps themselves: how instructions and transfers make them, and how they are written.
#include "host/record/waits/step_recorder.hpp"

#include <algorithm>
#include <utility>

#include "host/record/runtime/resources.hpp"

namespace opstamp::waits {
namespace {

using code::Unit;

// Until this long after it took effect, a step may turn out to have ended a wait.
constexpr uint64_t kSettlingCycles = 4000;
constexpr size_t kMostBatchBytes = 1 << 18;
constexpr size_t kMostIssued = 1024;
constexpr uint32_t kResourcesWord = OPSTAMP_LAUNCH_CONTEXT_BASE + sizeof(uint32_t);

bool is_in_l1(uint32_t address) { return address - OPSTAMP_L1_BASE < OPSTAMP_L1_BYTES; }

}  // namespace

void StepRecorder::begin_kernel(uint32_t serial, const Program& program, uint64_t cycle) {
  Kernel& kernel = kernels_.emplace_back(Kernel{.batch = {where_, serial}, .end_cycle = cycle});
  for (const CircularBufferSpec& buffer : program.circular_buffers)
    kernel.batch.buffer_pages.push_back(buffer.pages);
  words_.lists = lists_for(program, where_.core);
  take_work();
  contended_cycles_ = 0;
  issued_ = {};
  early_transfer_.reset();
  is_in_kernel_ = true;
}

void StepRecorder::end_kernel(uint64_t cycle) {
  if (!is_in_kernel_) return;
  if (wait_) end_wait(cycle, false);
  add(RiscStep::kEnd, cycle, cycle);
  is_in_kernel_ = is_attentive_ = awaits_branch_ = false;
}

void StepRecorder::halt(uint64_t cycle) {
  if (!is_in_kernel_) return;
  if (wait_) {
    end_wait(cycle, true);
  } else if (const PollFinder::Poll* poll = polls_.running_at(cycle)) {
    end_poll(*poll, cycle, true);
  }
  // A signal of nothing holds the work since the last step.
  const std::deque<RiscStep>& steps = kernels_.back().steps;
  if (steps.empty() || steps.back().outcome != RiscStep::Outcome::kOpen) add(RiscStep::kSignal, cycle, cycle);
  is_in_kernel_ = is_attentive_ = awaits_branch_ = false;
}

uint32_t StepRecorder::in_l1(uint32_t address) const {
  const uint32_t offset = address - OPSTAMP_KERNEL_BASE;
  return offset < OPSTAMP_KERNEL_WINDOW_BYTES ? OPSTAMP_L1_BASE + kernel_offset_ + offset : address;
}

void StepRecorder::attend(const code::Instruction& instruction, const Retired& retired, uint32_t address,
                          const Registers& registers) {
  if (!is_in_kernel_) {
    if (instruction.unit != Unit::kStore) return;
    if (address == OPSTAMP_REG_KERNEL_OFFSET) kernel_offset_ = retired.value;
    if (address == kResourcesWord) words_.address = retired.value;
    return;
  }
  if (wait_) tests_.follow(instruction, registers);
  if (instruction.unit == Unit::kLoad) {
    take_load(instruction, retired, in_l1(address));
  } else if (instruction.unit == Unit::kStore) {
    take_store(instruction, retired, in_l1(address));
  } else if (instruction.unit == Unit::kFence) {
    if (wait_ && ++wait_->fences == 2) end_wait(retired.cycle, false);
  } else if (instruction.unit == Unit::kSleep && !folder_.places()[folder_.place()].is_profiler) {
    const bool is_bare = !wait_;
    if (is_bare) begin_wait();
    if (wait_) wait_->has_slept = true;
    if (is_bare) end_wait(retired.cycle, false);
  } else if (instruction.flow == code::Flow::kBranch && std::exchange(awaits_branch_, false)) {
    const bool way = compares(instruction.word, registers[instruction.rs1], registers[instruction.rs2]);
    if (const PollFinder::Poll* poll = polls_.take_branch(way)) end_poll(*poll, retired.cycle, false);
  }
  is_attentive_ = wait_ || awaits_branch_;
}

void StepRecorder::take_load(const code::Instruction& load, const Retired& retired, uint32_t address) {
  const bool is_count = address == OPSTAMP_REG_DMA_READS || address == OPSTAMP_REG_DMA_WRITES;
  if (wait_ && (is_in_l1(address) || is_count || address == OPSTAMP_REG_TIMER)) {
    tests_.add_load(load, {address, retired.value, retired.cycle});
  } else if (is_in_l1(address) || is_count) {
    awaits_branch_ |= polls_.take_load(retired.pc, address, retired.value, retired.cycle, contended_cycles_);
  }
}

void StepRecorder::take_store(const code::Instruction& store, const Retired& retired, uint32_t address) {
  if (address == OPSTAMP_REG_EVENT_CLEAR) {
    if (!wait_ && !folder_.places()[folder_.place()].is_profiler) begin_wait();
    if (wait_) wait_->fences = 0;
    return tests_.clear();
  }
  if (store.is_profiler || (!is_in_l1(address) && address != OPSTAMP_REG_DMA_COMMAND)) return;
  if (wait_) end_wait(last_cycle_, false);
  if (address == OPSTAMP_REG_DMA_COMMAND) {
    RiscStep& step =
        add((retired.value & OPSTAMP_DMA_KIND_MASK) == OPSTAMP_DMA_READ ? RiscStep::kRead : RiscStep::kWrite,
            retired.cycle, retired.cycle);
    // One that cannot be made is never routed.
    step.peer = where_.core;
    step.lands_cycle = step.done_cycle = retired.cycle;
    if (const auto early = std::exchange(early_transfer_, std::nullopt)) routed(early->first, early->second);
    return;
  }
  const SyncObject object = words_.object_at(address);
  (object.kind != SyncObject::kNone ? tile_.to_counts : tile_.others)
      .add({address & ~3U, sizeof(uint32_t), retired.value, kernels_.back().batch.serial, retired.cycle,
            retired.cycle, this, folder_.place()});
  if (object.kind == SyncObject::kNone) return;
  RiscStep& step = add(RiscStep::kSignal, retired.cycle, retired.cycle);
  std::tie(step.object, step.count, step.peer) = std::tuple(object, retired.value, where_.core);
}

// The first since that cycle. Other cores report a store a few cycles after it has started a transfer.
RiscStep* StepRecorder::transfer_from(uint64_t cycle) {
  RiscStep* first = nullptr;
  for (auto kernel = kernels_.rbegin(); kernel != kernels_.rend(); ++kernel) {
    for (auto step = kernel->steps.rbegin(); step != kernel->steps.rend(); ++step) {
      if (step->begin_cycle < cycle) return first;
      if (step->is_transfer()) first = &*step;
    }
  }
  return first;
}

void StepRecorder::routed(const RoutedTransfer& transfer, std::span<const ResourceUse> uses) {
  RiscStep* step = transfer_from(transfer.cycle);
  if (step == nullptr) {
    early_transfer_.emplace(transfer, std::vector(uses.begin(), uses.end()));
    return;
  }
  step->peer = transfer.peer;
  step->bytes = transfer.bytes;
  step->lands_cycle = std::max(transfer.lands_cycle, step->begin_cycle);
  step->done_cycle = std::max(transfer.done_cycle, step->begin_cycle);
  for (const ResourceUse& use : uses) {
    if (use.queued_cycles != 0 && use.cycle >= step->begin_cycle) step->queues.push_back(use);
  }
  if (transfer.bytes == sizeof(uint32_t) && (transfer.is_read || !is_dram(transfer.peer))) {
    step->object = words_.object_at(transfer.target_address);
    std::tie(step->count, step->adds) =
        std::pair(static_cast<int32_t>(transfer.amount), transfer.is_addition);
  }
  std::vector<Issued>& issued = issued_[transfer.is_read ? 0 : 1];
  if (issued.size() == kMostIssued) issued.erase(issued.begin(), issued.begin() + kMostIssued / 2);
  issued.push_back({step->begin_cycle, step->done_cycle});
}

void StepRecorder::landed(const RoutedTransfer& transfer, uint32_t word, TileWrites& target) {
  RiscStep* step = transfer_from(transfer.cycle);
  if (step == nullptr || step->begin_cycle >= transfer.lands_cycle) return;
  const bool is_count = step->object.kind != SyncObject::kNone;
  if (is_count && !step->adds) step->count = word;
  (is_count ? target.to_counts : target.others)
      .add({transfer.target_address, transfer.bytes, word, kernels_.back().batch.serial, transfer.lands_cycle,
            step->begin_cycle, this});
}

void StepRecorder::raise_flag_by_transfer(const L1Write& write) {
  RiscStep* transfer = transfer_from(write.step_cycle);
  if (transfer == nullptr || transfer->begin_cycle != write.step_cycle) return;
  transfer->object = {SyncObject::kFlag, write.address};
  std::tie(transfer->count, transfer->adds) = std::pair(write.flag, false);
}

// Makes a step of that store, for a wait to name. Returns false if it is too late for that.
bool StepRecorder::raise_flag(const L1Write& write, const RiscStep& wait, CoreCoord core) {
  if (kernels_.empty() || kernels_.back().batch.serial != write.serial) return false;
  Kernel& kernel = kernels_.back();
  RiscStep signal{RiscStep::kSignal, 0, write.cycle, write.cycle};
  std::tie(signal.place, signal.object, signal.count, signal.peer) =
      std::tuple(write.place, wait.object, wait.count, core);
  auto next = kernel.steps.end();
  while (next != kernel.steps.begin() && std::prev(next)->begin_cycle >= write.cycle) --next;
  if (next == kernel.steps.end()) {
    if (write.cycle < kernel.end_cycle) return false;
    signal.work_cycle = std::exchange(kernel.end_cycle, write.cycle);
    signal.work = wait_ ? std::exchange(wait_->work, {}) : take_work();
    signal.contended_cycles = std::exchange(wait_ ? wait_->contended_cycles : contended_cycles_, 0);
  } else {
    // The two parts of its work have the same shares.
    if (write.cycle < next->work_cycle) return false;
    signal.work_cycle = std::exchange(next->work_cycle, write.cycle);
    signal.work = next->work;
    signal.contended_cycles = std::exchange(next->contended_cycles, 0);
  }
  kernel.steps.insert(next, std::move(signal));
  return true;
}

std::vector<RiscStep::Work> StepRecorder::take_work() {
  move_to(place_);
  std::vector<RiscStep::Work> work;
  work.reserve(used_places_.size());
  for (const uint32_t place : used_places_) {
    if (place_cycles_[place] != 0) work.push_back({place, std::exchange(place_cycles_[place], 0)});
  }
  used_places_.clear();
  return work;
}

void StepRecorder::give_back(const std::vector<RiscStep::Work>& work) {
  for (const auto& [place, cycles] : work) {
    if (place_cycles_[place] == 0) used_places_.push_back(place);
    place_cycles_[place] += cycles;
  }
}

RiscStep& StepRecorder::add(RiscStep::Kind kind, uint64_t begin_cycle, uint64_t end_cycle) {
  Kernel& kernel = kernels_.back();
  begin_cycle = std::max(begin_cycle, kernel.end_cycle);
  end_cycle = std::max(end_cycle, begin_cycle);
  return kernel.steps.emplace_back(RiscStep{kind, std::exchange(kernel.end_cycle, end_cycle), begin_cycle,
                                            end_cycle, take_work(), std::exchange(contended_cycles_, 0),
                                            folder_.place()});
}

void StepRecorder::write_batch(Kernel& kernel, code::CodeWriter& writer) {
  place_numbers_.resize(folder_.places().size());
  const auto renumber = [&](uint32_t& place) {
    uint32_t& number = place_numbers_[place];
    if (number == 0) number = writer.place_number(folder_.places()[place], folder_);
    place = number;
  };
  StepBatch& batch = kernel.batch;
  batch.first_cycle = kernel.steps.front().work_cycle;
  for (size_t left = kStepsInABatch;
       left > 0 && !kernel.steps.empty() && batch.packed_steps.size() < kMostBatchBytes; --left) {
    RiscStep& step = kernel.steps.front();
    renumber(step.place);
    for (RiscStep::Work& work : step.work) renumber(work.place);
    pack(step, batch.packed_steps);
    kernel.steps.pop_front();
  }
  writer.write(batch);
  batch = {.where = where_, .serial = batch.serial, .number = batch.number + 1};
}

void StepRecorder::write_settled(uint64_t cycle, code::CodeWriter& writer) {
  const auto is_settled = [&](const RiscStep& step) {
    return std::max(step.end_cycle, step.lands_cycle) + kSettlingCycles < cycle;
  };
  for (Kernel& kernel : kernels_) {
    while (kernel.steps.size() > kStepsInABatch && is_settled(kernel.steps[kStepsInABatch]) &&
           std::all_of(kernel.steps.begin(), kernel.steps.begin() + kStepsInABatch, is_settled))
      write_batch(kernel, writer);
  }
}

void StepRecorder::write_until(uint32_t serial, code::CodeWriter& writer) {
  for (; kernels_.size() > (is_in_kernel_ ? 1 : 0) && kernels_.front().batch.serial <= serial;
       kernels_.pop_front()) {
    while (!kernels_.front().steps.empty()) write_batch(kernels_.front(), writer);
  }
}

}  // namespace opstamp::waits
