#include "soft_chip.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "hart.hpp"
#include "host/model/error.hpp"

namespace outside {
namespace {

using opstamp::CoreCoord;

// Null unless all of the bytes lie in `memory`.
std::byte* within(std::vector<std::byte>& memory, uint32_t offset, size_t bytes) {
  return offset + bytes <= memory.size() ? memory.data() + offset : nullptr;
}

struct Tile {
  CoreCoord core;
  std::vector<std::byte> l1 = std::vector<std::byte>(OPSTAMP_L1_BYTES);
  uint32_t clock_high_latch = 0;
};

// One RISC, and the memory map as it sees it.
class SoftRisc final : public Bus {
 public:
  SoftRisc(Tile& tile, opstamp::Risc risc, const uint64_t& cycle) : tile_(tile), risc_(risc), cycle_(cycle) {}

  void step() {
    try {
      if (!trap_) hart_.step(*this);
    } catch (const Exception& exception) {
      trap_ = {exception.cause, exception.value};
    }
  }

  opstamp::HaltedRisc state() const { return {tile_.core, risc_, hart_.pc, hart_.x[1], hart_.x[4], trap_}; }

  uint32_t load(uint32_t address, uint32_t bytes) override {
    uint32_t value = 0;
    const std::byte* memory = find(address, bytes);
    if (memory == nullptr) return load_register(address);
    std::memcpy(&value, memory, bytes);
    return value;
  }

  void store(uint32_t address, uint32_t bytes, uint32_t value) override {
    if (std::byte* memory = find(address, bytes)) {
      std::memcpy(memory, &value, bytes);
    } else if (address == OPSTAMP_REG_KERNEL_OFFSET) {
      kernel_offset_ = value;
    } else if (address == OPSTAMP_REG_TIMER) {
      alarm_cycle_ = cycle_ + value;
    } else if (address != OPSTAMP_REG_WAKE && address != OPSTAMP_REG_EVENT_CLEAR) {  // no RISC here sleeps
      throw Exception{Exception::kStoreFault, address};
    }
  }

 private:
  std::byte* find(uint32_t address, uint32_t bytes) {
    if (address >= OPSTAMP_LOCAL_BASE) return within(local_, address - OPSTAMP_LOCAL_BASE, bytes);
    if (address >= OPSTAMP_KERNEL_BASE)
      return within(tile_.l1, address - OPSTAMP_KERNEL_BASE + kernel_offset_, bytes);
    return within(tile_.l1, address - OPSTAMP_L1_BASE, bytes);
  }

  uint32_t load_register(uint32_t address) {
    switch (address) {
      case OPSTAMP_REG_CLOCK_LOW: tile_.clock_high_latch = cycle_ >> 32; return cycle_;
      case OPSTAMP_REG_CLOCK_HIGH: return cycle_ >> 32;
      case OPSTAMP_REG_CLOCK_HIGH_LATCH: return tile_.clock_high_latch;
      case OPSTAMP_REG_TIMER: return alarm_cycle_ - std::min(alarm_cycle_, cycle_);
      case OPSTAMP_REG_RISC_INDEX: return opstamp::index_of(risc_);
      case OPSTAMP_REG_CORE_XY: return opstamp::node_of(tile_.core);
      case OPSTAMP_REG_DMA_READS:
      case OPSTAMP_REG_DMA_WRITES: return 0;
      default: throw Exception{Exception::kLoadFault, address};
    }
  }

  Tile& tile_;
  opstamp::Risc risc_;
  const uint64_t& cycle_;
  Hart hart_{.pc = OPSTAMP_L1_BASE};
  std::vector<std::byte> local_ = std::vector<std::byte>(OPSTAMP_LOCAL_BYTES);
  uint32_t kernel_offset_ = 0;
  uint64_t alarm_cycle_ = 0;
  std::optional<opstamp::Trap> trap_;
};

class SoftChip final : public opstamp::Device {
 public:
  explicit SoftChip(opstamp::Chip chip) : chip_(std::move(chip)) {
    for (const CoreCoord core : opstamp::tiles_of(chip_)) tiles_.push_back({core});
  }

  const opstamp::Chip& chip() const override { return chip_; }
  uint64_t now_cycles() const override { return cycle_; }
  uint64_t host_ns() const override { return cycle_ * 1000 / chip_.clock_mhz; }

  void write(CoreCoord core, uint32_t address, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, l1_at(core, address, bytes.size()));
  }
  void fence() override {}

  // The host polls with this, so it has to let time pass.
  void read(std::span<const opstamp::ReadRequest> requests) override {
    constexpr uint64_t kRoundTripCycles = 200;
    wait(kRoundTripCycles);
    for (const auto& [core, address, into] : requests)
      std::copy_n(l1_at(core, address, into.size()), into.size(), into.begin());
  }

  void start(CoreCoord core) override {
    for (const opstamp::Risc risc : opstamp::kRiscs) running_.emplace_back(tile_at(core), risc, cycle_);
  }

  void wait(uint64_t cycles) override {
    for (; cycles > 0; --cycles, ++cycle_) {
      for (SoftRisc& risc : running_) risc.step();
    }
  }

  bool trapped() const override {
    return std::ranges::any_of(running_, [](const SoftRisc& risc) { return risc.state().trap.has_value(); });
  }

  std::vector<opstamp::HaltedRisc> halt() override {
    std::vector<opstamp::HaltedRisc> halted;
    for (; !running_.empty(); running_.pop_front()) halted.push_back(running_.front().state());
    return halted;
  }

 private:
  Tile& tile_at(CoreCoord core) {
    for (Tile& tile : tiles_) {
      if (tile.core == core) return tile;
    }
    throw opstamp::Error("the soft chip has no such tile, and no DRAM");
  }

  std::byte* l1_at(CoreCoord core, uint32_t address, size_t bytes) {
    std::byte* memory = within(tile_at(core).l1, address - OPSTAMP_L1_BASE, bytes);
    if (memory == nullptr) throw opstamp::Error("the host may reach only L1");
    return memory;
  }

  opstamp::Chip chip_;
  uint64_t cycle_ = 0;
  std::vector<Tile> tiles_;
  std::deque<SoftRisc> running_;
};

}  // namespace

std::unique_ptr<opstamp::Device> make_soft_chip(const opstamp::Chip& chip) {
  return std::make_unique<SoftChip>(chip);
}

}  // namespace outside
