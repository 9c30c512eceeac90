// Finds one RISC's waits, signals and transfers in its retire trace, so the firmware does nothing for them.
// A wait is what sleep_until() does: it clears the event bit, tests, sleeps and tests again, and fences.
#pragma once

#include <deque>

#include "host/capture/code/code_writer.hpp"
#include "host/record/runtime/device.hpp"
#include "host/record/runtime/program.hpp"
#include "host/record/waits/poll_finder.hpp"
#include "host/record/waits/sync_words.hpp"
#include "host/record/waits/wait_test.hpp"

namespace opstamp::waits {

class StepRecorder {
 public:
  // The references must outlast it.
  StepRecorder(const RiscAddress& where, const code::CycleFolder& folder, TileWrites& tile)
      : where_(where), folder_(folder), tile_(tile) {}

  void begin_kernel(uint32_t serial, const Program& program, uint64_t cycle);
  void end_kernel(uint64_t cycle);
  // The run has stopped, with the kernel unfinished.
  void halt(uint64_t cycle);

  // After the folder has had it, and before the registers change. `address` is a load's or a store's.
  void retire(const code::Instruction& instruction, const Retired& retired, uint32_t address,
              const Registers& registers) {
    const uint64_t last_cycle = cycle_;
    count(retired);
    if (is_attentive_ || (instruction.unit >= code::Unit::kLoad && !is_local(address, instruction))) {
      last_cycle_ = last_cycle;
      attend(instruction, retired, address, registers);
    }
  }
  // Unless it is attentive, this is enough for an instruction that only computes or jumps.
  void count(const Retired& retired) {
    const uint32_t place = folder_.place();
    if (place != place_) [[unlikely]]
      move_to(place);
    contended_cycles_ += retired.contended_cycles;
    cycle_ = retired.cycle;
  }
  bool is_attentive() const { return is_attentive_; }

  void routed(const RoutedTransfer& transfer, std::span<const ResourceUse> uses);
  // `target` is the tile's that it has landed on.
  void landed(const RoutedTransfer& transfer, uint32_t word, TileWrites& target);

  void raise_flag_by_transfer(const L1Write& write);

  // Writes full batches of the steps that nothing can change any more.
  void write_settled(uint64_t cycle, code::CodeWriter& writer);
  // Writes all of the launches up to that one.
  void write_until(uint32_t serial, code::CodeWriter& writer);

 private:
  struct Kernel {
    StepBatch batch;  // with no steps, for the next to be written
    std::deque<RiscStep> steps;
    uint64_t end_cycle = 0;  // of its last step
  };
  struct Wait {
    uint64_t begin_cycle = 0;
    uint64_t contended_cycles = 0;
    std::vector<RiscStep::Work> work;  // before it
    uint32_t place = 0;
    uint32_t fences = 0;  // since the event bit was last cleared
    bool has_slept = false;
  };
  struct Issued {
    uint64_t cycle = 0;
    uint64_t done_cycle = 0;
  };

  static bool is_local(uint32_t address, const code::Instruction& instruction) {
    return address - OPSTAMP_LOCAL_BASE < OPSTAMP_LAUNCH_CONTEXT_BASE - OPSTAMP_LOCAL_BASE &&
           instruction.unit <= code::Unit::kStore;
  }
  void move_to(uint32_t place) {
    if (place >= place_cycles_.size()) place_cycles_.resize(place + 1);
    if (place_cycles_[place_] == 0) used_places_.push_back(place_);
    place_cycles_[place_] += cycle_ - place_cycle_;
    place_ = place;
    place_cycle_ = cycle_;
  }
  uint32_t in_l1(uint32_t address) const;

  void attend(const code::Instruction& instruction, const Retired& retired, uint32_t address,
              const Registers& registers);
  void take_load(const code::Instruction& load, const Retired& retired, uint32_t address);
  void take_store(const code::Instruction& store, const Retired& retired, uint32_t address);
  void begin_wait();
  void end_wait(uint64_t cycle, bool is_open);
  void end_poll(const PollFinder::Poll& poll, uint64_t cycle, bool is_open);
  std::optional<RiscStep> wait_for(const WaitTest& test, const Wait& wait, bool is_open);
  void find_last_transfer(const WaitTest& test, RiscStep& step);
  void find_signal(const WaitTest& test, RiscStep& step);
  static void set_waker(const L1Write& write, RiscStep& step);
  void find_flag(const WaitTest& test, RecentWrites& writes, RiscStep& step);
  bool raise_flag(const L1Write& write, const RiscStep& wait, CoreCoord core);

  std::vector<RiscStep::Work> take_work();
  void give_back(const std::vector<RiscStep::Work>& work);
  RiscStep& add(RiscStep::Kind kind, uint64_t begin_cycle, uint64_t end_cycle);
  void add_wait(RiscStep step, Wait& wait, uint64_t end_cycle);
  RiscStep* transfer_from(uint64_t cycle);
  void write_batch(Kernel& kernel, code::CodeWriter& writer);

  RiscAddress where_;
  const code::CycleFolder& folder_;
  TileWrites& tile_;

  uint64_t cycle_ = 0;
  uint64_t last_cycle_ = 0;  // of the instruction before the one that it attends to
  uint32_t place_ = 0;
  uint64_t place_cycle_ = 0;       // when it came there
  uint64_t contended_cycles_ = 0;  // since the last step
  std::vector<uint64_t> place_cycles_{0};
  std::vector<uint32_t> used_places_;
  bool is_attentive_ = false;  // to every instruction
  bool is_in_kernel_ = false;
  bool awaits_branch_ = false;
  uint32_t kernel_offset_ = 0;
  SyncWords words_;
  std::optional<Wait> wait_;
  WaitTests tests_;
  PollFinder polls_;
  std::array<std::vector<Issued>, 2> issued_;  // reads and writes that no wait has seen finished
  std::optional<std::pair<RoutedTransfer, std::vector<ResourceUse>>>
      early_transfer_;  // before its store retired
  std::deque<Kernel> kernels_;
  std::vector<uint32_t> place_numbers_;  // in the capture, by the folder's
};

}  // namespace opstamp::waits
