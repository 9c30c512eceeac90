#include "host/record/runtime/explainer.hpp"

#include <opstamp/format.h>
#include <opstamp/sections.h>
#include <opstamp/unit_format.h>

#include <utility>

#include "host/record/waits/step_recorder.hpp"

namespace opstamp {

ExplainedCode::Image::Image(const ElfFile& elf, const std::string& name, uint32_t base, size_t bytes)
    : program_(elf, name, code::MarkerCode::Port::kTile), base_(base), entries_(bytes / 4 + 1) {
  for (size_t i = 0; i + 1 < entries_.size(); ++i) {
    if (const code::Instruction* instruction = program_.at(base + 4 * i))
      entries_[i].instruction = instruction;
  }
  for (const ElfProbe& probe : probes_of(elf)) {
    if (const size_t i = (probe.pc - base) / 4; i + 1 < entries_.size()) entries_[i].probe = probe.kind;
  }
}

ExplainedCode::ExplainedCode(const Firmware& tile_firmware, CaptureWriter& capture)
    : firmware(tile_firmware.elf.value(), "firmware", OPSTAMP_L1_BASE, tile_firmware.bytes.size()),
      writer(capture, true) {}

void ExplainedCode::add_image(uint32_t id, const Kernel& kernel) {
  kernels.try_emplace(id, kernel.elf, kernel.name, OPSTAMP_KERNEL_BASE, kernel.bytes.size());
}

// One RISC. It keeps a copy of the registers, which gives the address of each load and store.
class Explainer::Watch {
 public:
  Watch(const RiscAddress& where, const ExplainedCode& code, bool is_our_core, waits::TileWrites& tile)
      : where_(where),
        code_(code),
        is_our_core_(is_our_core),
        folder_({.is_our_core = is_our_core, .has_only_ops = true},
                [this](code::FoldedRun run) { runs_.emplace_back(serial_, std::move(run)); }),
        steps_(where, folder_, tile) {}

  waits::StepRecorder& steps() { return steps_; }

  [[gnu::always_inline]] void retire(const Retired& retired) {
    const auto [instruction, probe] = entry_at(retired.pc);
    // Most instructions only compute or jump.
    if (instruction->unit == code::Unit::kPlain && instruction->mark == code::Mark::kNone && probe == 0 &&
        !steps_.is_attentive()) {
      folder_.retire(*instruction, {.cycle = retired.cycle, .contended_cycles = retired.contended_cycles});
      steps_.count(retired);
      registers_[instruction->rd] = retired.value;
      registers_[0] = 0;
      return;
    }
    const uint32_t address = registers_[instruction->rs1] + instruction->immediate;
    code::Retirement seen{
        .cycle = retired.cycle, .value = retired.value, .contended_cycles = retired.contended_cycles};
    if (instruction->unit == code::Unit::kLoad || instruction->unit == code::Unit::kStore)
      seen.memory = cause_at(address, instruction->unit == code::Unit::kStore);
    if (probe != 0 || (address == serial_address_ && instruction->unit == code::Unit::kStore))
      learn_launch(probe, address, retired.value);
    folder_.retire(*instruction, seen);
    steps_.retire(*instruction, retired, address, registers_);
    if (instruction->mark != code::Mark::kNone) obey(*instruction, retired);
    registers_[instruction->rd] = retired.value;
    registers_[0] = 0;
  }

  // A RISC that has trapped ran no more until the host saw that.
  void halt(const HaltedRisc& risc, uint64_t cycle) {
    if (!risc.trap) folder_.stop_at(*entry_at(risc.pc).instruction, cycle);
    steps_.halt(cycle);
    folder_.finish();
  }

  // Runs of earlier serials belong to no launch, such as the one that measures markers at boot.
  void write(const Launch& launch, code::CodeWriter& writer) {
    for (const auto& [serial, run] : runs_) {
      if (serial == launch.serial) writer.write({where_, serial, launch.op_id}, run, folder_);
    }
    steps_.write_until(launch.serial, writer);
    std::erase_if(runs_, [&](const auto& run) { return run.first <= launch.serial; });
  }

  void write_doubts(code::CodeWriter& writer) const { writer.write_doubts(folder_, where_); }

 private:
  const ExplainedCode::Image::Entry& entry_at(uint32_t pc) const {
    return (pc >= OPSTAMP_KERNEL_BASE && kernel_ != nullptr ? *kernel_ : code_.firmware).at(pc);
  }

  // A marker has the time at which it sampled the clock.
  void obey(const code::Instruction& instruction, const Retired& retired) {
    const uint64_t cycle = instruction.unit == code::Unit::kLoad ? retired.clock_read_cycle : retired.cycle;
    if (instruction.mark == code::Mark::kOpEnd) steps_.end_kernel(cycle);
    if (instruction.mark != code::Mark::kOpBegin) return;
    if (const auto order = code_.launches.find(serial_); order != code_.launches.end())
      steps_.begin_kernel(serial_, *order->second.program, cycle);
  }

  Cause cause_at(uint32_t address, bool is_store) const {
    if (address >= OPSTAMP_REG_CLOCK_LOW || address - OPSTAMP_STAMP_BASE < OPSTAMP_UNIT_WINDOW_BYTES)
      return Cause::kRegisterAccess;
    if (is_store) return is_our_core_ ? Cause::kStoreQueue : Cause::kStore;
    return address >= OPSTAMP_LOCAL_BASE ? Cause::kLocalLoad : Cause::kL1Load;
  }

  void use_image(uint32_t id) {
    const auto found = code_.kernels.find(id);
    kernel_ = found != code_.kernels.end() ? &found->second : nullptr;
  }

  // The profiler stores the launch in each ring page's header, or in notes. Firmware without it shows only
  // the serial.
  void learn_launch(uint32_t probe, uint32_t address, uint32_t value) {
    if (probe == 0) {
      serial_ = value;
      serial_address_ = 0;
    } else if (probe == OPSTAMP_PROBE_OP_ID) {
      serial_address_ = address - offsetof(opstamp_page, op_id) + offsetof(opstamp_page, serial);
    } else if (probe == OPSTAMP_PROBE_IMAGE || probe == OPSTAMP_PROBE_UNIT_IMAGE) {
      use_image(value);
    } else if (probe == OPSTAMP_PROBE_UNIT_HIGH) {
      high_word_ = value;
    } else if (probe == OPSTAMP_PROBE_UNIT_LAUNCH) {
      serial_ = high_word_;
    } else if (probe == OPSTAMP_PROBE_BARE_LAUNCH_BEGIN) {
      serial_ = value;
      const auto launch = code_.launches.find(value);
      use_image(launch != code_.launches.end() ? launch->second.launch.images.at(index_of(where_.risc)) : 0);
    }
  }

  RiscAddress where_;
  const ExplainedCode& code_;
  bool is_our_core_;
  code::CycleFolder folder_;
  waits::StepRecorder steps_;
  const ExplainedCode::Image* kernel_ = nullptr;
  waits::Registers registers_{};
  uint32_t serial_ = 0;
  uint32_t serial_address_ = 0;
  uint32_t high_word_ = 0;                                  // of the stamp unit's next value
  std::vector<std::pair<uint32_t, code::FoldedRun>> runs_;  // with their serials
};

// Retirements are taken in bursts: between two cycles of the model, little of this code stays in the caches.
struct Explainer::Tile {
  // It is not laid out as a Retired, since a wide copy of that stalls on the narrow stores that made it.
  struct Held {
    uint64_t cycle = 0;
    uint32_t pc = 0;
    uint32_t contended_cycles = 0;
    uint32_t value = 0;
    uint16_t since_clock_read = 0;  // right only for a read of the clock
    Risc risc = Risc::kBrisc;
  };

  void catch_up() {
    for (const Held& one : std::span(held).first(std::exchange(count, 0)))
      watches[index_of(one.risc)]->retire(
          {one.pc, one.value, one.cycle, one.cycle - one.since_clock_read, one.contended_cycles});
  }

  size_t count = 0;
  std::array<Held, 96> held;
  std::array<std::unique_ptr<Watch>, kRiscs.size()> watches;
  waits::TileWrites writes;
};

Explainer::Explainer(uint16_t device, const Chip& chip, ExplainedCode& code)
    : chip_(chip), code_(code), tiles_(cores_of(chip).size()) {
  for (const CoreCoord core : cores_of(chip)) {
    Tile& tile = tiles_[index_of(core, chip)];
    for (const Risc risc : kRiscs) {
      tile.watches[index_of(risc)] =
          std::make_unique<Watch>(RiscAddress{device, core, risc}, code, chip.cpu == Chip().cpu, tile.writes);
    }
  }
}

Explainer::~Explainer() = default;

Explainer::Tile& Explainer::caught_up(CoreCoord core) {
  Tile& tile = tiles_[index_of(core, chip_)];
  tile.catch_up();
  return tile;
}

Explainer::Watch& Explainer::watch_of(CoreCoord core, Risc risc) {
  return *caught_up(core).watches[index_of(risc)];
}

void Explainer::retired(CoreCoord core, Risc risc, const Retired& instruction) {
  if (core.x != kDispatchCore.x) {
    Tile& tile = tiles_[size_t{core.y} * chip_.grid_x + core.x];
    tile.held[tile.count] = {instruction.cycle,
                             instruction.pc,
                             instruction.contended_cycles,
                             instruction.value,
                             static_cast<uint16_t>(instruction.cycle - instruction.clock_read_cycle),
                             risc};
    if (++tile.count == tile.held.size()) tile.catch_up();
  }
  if (next_ != nullptr) next_->retired(core, risc, instruction);
}

void Explainer::stamped(CoreCoord core, Risc risc, uint64_t cycle) {
  if (next_ != nullptr) next_->stamped(core, risc, cycle);
}

void Explainer::stalled(CoreCoord core, Risc risc, uint64_t cycle) {
  if (next_ != nullptr) next_->stalled(core, risc, cycle);
}

void Explainer::routed(const RoutedTransfer& transfer, std::span<const ResourceUse> uses) {
  if (transfer.core != kDispatchCore) watch_of(transfer.core, transfer.risc).steps().routed(transfer, uses);
}

void Explainer::landed(const RoutedTransfer& transfer, uint32_t word) {
  const CoreCoord target = transfer.is_read ? transfer.core : transfer.peer;
  if (transfer.core != kDispatchCore && target != kDispatchCore && !is_dram(target))
    watch_of(transfer.core, transfer.risc).steps().landed(transfer, word, caught_up(target).writes);
}

void Explainer::catch_up() {
  for (Tile& tile : tiles_) tile.catch_up();
  for (Tile& tile : tiles_) {
    for (const waits::L1Write& write : std::exchange(tile.writes.new_flags, {}))
      write.writer->raise_flag_by_transfer(write);
  }
}

void Explainer::write_settled(uint64_t cycle) {
  constexpr uint64_t kPeriodCycles = 8192;
  if (cycle - settled_cycle_ < kPeriodCycles) return;
  settled_cycle_ = cycle;
  catch_up();
  for (const Tile& tile : tiles_) {
    for (const std::unique_ptr<Watch>& watch : tile.watches)
      watch->steps().write_settled(cycle, code_.writer);
  }
}

void Explainer::halt(std::span<const HaltedRisc> halted, uint64_t cycle) {
  for (const HaltedRisc& risc : halted) {
    if (risc.core != kDispatchCore) watch_of(risc.core, risc.risc).halt(risc, cycle);
  }
}

void Explainer::end(const Launch& launch) {
  catch_up();
  for (const CoreCoord& core : launch.cores) {
    for (const Risc risc : kRiscs) watch_of(core, risc).write(launch, code_.writer);
  }
}

void Explainer::finish() {
  for (const Tile& tile : tiles_) {
    for (const std::unique_ptr<Watch>& watch : tile.watches) watch->write_doubts(code_.writer);
  }
}

}  // namespace opstamp
