#include "sim/sim_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "host/model/error.hpp"
#include "opstamp/memory_map.h"
#include "sim/host_link.hpp"
#include "sim/random.hpp"
#include "sim/tile.hpp"

namespace opstamp::sim {
namespace {

uint32_t l1_offset(CoreCoord core, uint32_t address, size_t size) {
  const uint32_t offset = address - OPSTAMP_L1_BASE;
  if (offset > OPSTAMP_L1_BYTES || size > OPSTAMP_L1_BYTES - offset) {
    throw Error(fmt::format("core ({},{}): {} bytes at {:#x} do not lie in L1, which is {:#x} to {:#x}",
                            core.x, core.y, size, address, OPSTAMP_L1_BASE,
                            OPSTAMP_L1_BASE + OPSTAMP_L1_BYTES - 1));
  }
  return offset;
}

// Only the host joins tiles, so each runs on by itself until the host next touches it. Between calls, all
// stand at now_.
class SimDevice final : public Device {
 public:
  explicit SimDevice(const SimOptions& options)
      : options_(options),
        now_(options.start_cycle),
        link_(options.seed),
        tiles_(options.chip.grid_x * options.chip.grid_y) {
    if (!options.waves.empty()) tile_at(index_of(options.waves_core));
  }

  const Chip& chip() const override { return options_.chip; }

  uint64_t now_cycles() const override { return now_; }

  void write(CoreCoord core, uint32_t address, std::span<const std::byte> bytes) override {
    const size_t tile = index_of(core);
    link_.post(tile, l1_offset(core, address, bytes.size()), bytes);
  }

  void fence() override {
    const uint64_t landed = link_.send_fenced(now_);
    run_until(landed + link_.latency_cycles());
  }

  void read(std::span<const ReadRequest> requests) override {
    // A bad request must throw before any time has passed.
    for (const ReadRequest& request : requests) {
      index_of(request.core);
      l1_offset(request.core, request.address, request.into.size());
    }
    link_.send_unfenced(now_);
    uint64_t cycle = now_ + link_.latency_cycles();
    for (const ReadRequest& request : requests) cycle = sample(request, cycle);
    run_until(cycle + link_.latency_cycles());
  }

  void start(CoreCoord core) override { tile_at(index_of(core)).start(); }

  void wait(uint64_t cycles) override {
    if (cycles == 0) return;
    link_.send_unfenced(now_);
    run_until(now_ + std::min(cycles, ~now_));
  }

  bool asleep_since(uint64_t cycle) const override {
    return std::ranges::all_of(tiles_,
                               [&](const auto& tile) { return !tile || tile->asleep_from() <= cycle; });
  }

  void skip_idle(uint64_t max_cycles) override {
    if (!link_.empty()) return;
    for (const auto& tile : tiles_) {
      if (tile) max_cycles = std::min(max_cycles, tile->idle_cycles());
    }
    wait(max_cycles);
  }

  bool trapped() const override {
    return std::any_of(tiles_.begin(), tiles_.end(),
                       [](const auto& tile) { return tile && tile->trapped(); });
  }

  std::vector<HaltedRisc> halt() override {
    link_.send_unfenced(now_);
    std::vector<HaltedRisc> halted;
    uint64_t end = now_;
    for (const auto& tile : tiles_) {
      if (!tile) continue;
      const std::vector<HaltedRisc> riscs = tile->halt();
      halted.insert(halted.end(), riscs.begin(), riscs.end());
      end = std::max(end, tile->cycle());
    }
    run_until(end);
    return halted;
  }

  bool observe(RetireObserver* observer) override {
    observer_ = observer;
    for (const auto& tile : tiles_) {
      if (tile) tile->observe(observer);
    }
    return true;
  }

  bool shift_clock(CoreCoord core, int64_t cycles) override {
    tile_at(index_of(core)).shift_clock(cycles);
    return true;
  }

 private:
  size_t index_of(CoreCoord core) const {
    const Chip& chip = options_.chip;
    if (core.x >= chip.grid_x || core.y >= chip.grid_y) {
      throw Error(
          fmt::format("core ({},{}) is outside the {}x{} grid", core.x, core.y, chip.grid_x, chip.grid_y));
    }
    return opstamp::index_of(core, chip);
  }

  // A tile is made when it is first used, so the rest of a large grid costs no memory.
  Tile& tile_at(size_t index) {
    if (tiles_[index]) return *tiles_[index];
    const CoreCoord core{static_cast<uint16_t>(index % options_.chip.grid_x),
                         static_cast<uint16_t>(index / options_.chip.grid_x)};
    const uint64_t place = core.y * kMaxGridSide + core.x;
    tiles_[index] = make_tile({.core = core,
                               .seed = Random(Random(options_.seed).next() + place).next(),
                               .start_cycle = now_,
                               .waves = core == options_.waves_core ? options_.waves : ""});
    tiles_[index]->observe(observer_);
    return *tiles_[index];
  }

  // Reads one link's width a cycle, from `cycle` on. Returns the first cycle after that.
  uint64_t sample(const ReadRequest& request, uint64_t cycle) {
    Tile& tile = tile_at(index_of(request.core));
    uint32_t offset = request.address - OPSTAMP_L1_BASE;
    for (std::span<std::byte> into = request.into; !into.empty(); ++cycle) {
      const size_t size = std::min<size_t>(into.size(), kLinkBytesPerCycle - offset % kLinkBytesPerCycle);
      land_writes(cycle);
      tile.run_until(cycle);
      std::copy_n(&tile.l1()[offset], size, into.begin());
      offset += size;
      into = into.subspan(size);
    }
    return cycle;
  }

  void land_writes(uint64_t cycle) {
    while (const std::optional<Piece> piece = link_.take_landed(cycle)) {
      Tile& tile = tile_at(piece->tile);
      tile.run_until(piece->landing_cycle);
      std::copy_n(piece->bytes.begin(), piece->size, &tile.l1()[piece->offset]);
      tile.signal_write();
    }
  }

  void run_until(uint64_t cycle) {
    land_writes(cycle);
    for (const auto& tile : tiles_) {
      if (tile) tile->run_until(cycle);
    }
    now_ = cycle;
  }

  SimOptions options_;
  uint64_t now_;
  HostLink link_;
  std::vector<std::unique_ptr<Tile>> tiles_;  // in row-major order
  RetireObserver* observer_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> make_device(const SimOptions& options) {
  const Chip& chip = options.chip;
  if (std::min(chip.grid_x, chip.grid_y) == 0 || std::max(chip.grid_x, chip.grid_y) > kMaxGridSide) {
    throw Error(fmt::format("the model has no {}x{} grid; each side must be from 1 to {}", chip.grid_x,
                            chip.grid_y, kMaxGridSide));
  }
  return std::make_unique<SimDevice>(options);
}

}  // namespace opstamp::sim
