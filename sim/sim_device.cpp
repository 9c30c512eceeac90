#include "sim/sim_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "host/base/error.hpp"
#include "sim/fabric.hpp"

namespace opstamp::sim {
namespace {

// The host's side of the model. Between calls, everything stands at now_.
class SimDevice final : public Device {
 public:
  explicit SimDevice(const SimOptions& options)
      : chip_(options.chip),
        start_cycle_(options.start_cycle),
        cycles_per_ns_(options.chip.clock_mhz * (1 + options.drift_ppm / 1e6) / 1000),
        now_(options.start_cycle),
        link_(options.seed),
        fabric_(options, link_) {}

  const Chip& chip() const override { return chip_; }

  uint64_t now_cycles() const override { return now_; }

  uint64_t host_ns() const override {
    return static_cast<uint64_t>(static_cast<double>(now_ - start_cycle_) / cycles_per_ns_);
  }

  void write(CoreCoord core, uint32_t address, std::span<const std::byte> bytes) override {
    const size_t node = fabric_.node_of(core);
    link_.post(node, fabric_.offset_of(core, address, bytes.size()), bytes);
  }

  void fence() override {
    const uint64_t landed = link_.send_fenced(now_);
    run_until(landed + link_.latency_cycles());
  }

  void read(std::span<const ReadRequest> requests) override {
    // A bad request must throw before any time has passed.
    for (const ReadRequest& request : requests) {
      fabric_.node_of(request.core);
      fabric_.offset_of(request.core, request.address, request.into.size());
    }
    link_.send_unfenced(now_);
    uint64_t cycle = now_ + link_.latency_cycles();
    for (const ReadRequest& request : requests) cycle = sample(request, cycle);
    run_until(cycle + link_.latency_cycles());
  }

  void inspect(std::span<const ReadRequest> requests) override {
    for (const ReadRequest& request : requests) {
      const size_t node = fabric_.node_of(request.core);
      fabric_.read(node, fabric_.offset_of(request.core, request.address, request.into.size()), request.into,
                   now_);
    }
  }

  void start(CoreCoord core) override { fabric_.tile(core).start(); }

  void wait(uint64_t cycles) override {
    if (cycles == 0) return;
    link_.send_unfenced(now_);
    run_until(now_ + std::min(cycles, ~now_));
  }

  bool asleep_since(uint64_t cycle) const override {
    return std::ranges::all_of(fabric_.tiles(),
                               [&](const Tile* tile) { return tile->asleep_from() <= cycle; });
  }

  void skip_idle(uint64_t max_cycles) override {
    if (!link_.empty() || fabric_.has_transfers()) return;
    for (const Tile* tile : fabric_.tiles()) max_cycles = std::min(max_cycles, tile->idle_cycles());
    wait(max_cycles);
  }

  bool trapped() const override {
    return !fabric_.faults().empty() || std::ranges::any_of(fabric_.tiles(), &Tile::trapped);
  }

  std::vector<HaltedRisc> halt() override {
    link_.send_unfenced(now_);
    fabric_.request_halt();
    do {
      run_until(now_ + 1);
    } while (!std::ranges::all_of(fabric_.tiles(), &Tile::has_halted));
    std::vector<HaltedRisc> halted;
    for (Tile* tile : fabric_.tiles()) std::ranges::copy(tile->halted_riscs(), std::back_inserter(halted));
    for (HaltedRisc& risc : halted) {
      for (const HaltedRisc& fault : fabric_.faults()) {
        if (fault.core != risc.core || fault.risc != risc.risc) continue;
        risc.pc = fault.pc;
        risc.trap = fault.trap;
        break;
      }
    }
    return halted;
  }

  bool observe(RetireObserver* observer) override {
    fabric_.observe(observer);
    return true;
  }

  bool shift_clock(CoreCoord core, int64_t cycles) override {
    fabric_.tile(core).shift_clock(cycles);
    return true;
  }

 private:
  // Reads one link's width a cycle, from `cycle` on. Returns the first cycle after that.
  uint64_t sample(const ReadRequest& request, uint64_t cycle) {
    const size_t node = fabric_.node_of(request.core);
    uint32_t offset = fabric_.offset_of(request.core, request.address, request.into.size());
    for (std::span<std::byte> into = request.into; !into.empty(); ++cycle) {
      const size_t size = std::min<size_t>(into.size(), kLinkBytesPerCycle - offset % kLinkBytesPerCycle);
      fabric_.read(node, offset, into.first(size), cycle);
      offset += size;
      into = into.subspan(size);
    }
    return cycle;
  }

  void run_until(uint64_t cycle) {
    fabric_.run_until(cycle);
    now_ = cycle;
  }

  Chip chip_;
  uint64_t start_cycle_;  // when the host's clock read 0
  double cycles_per_ns_;
  uint64_t now_;
  HostLink link_;
  Fabric fabric_;
};

}  // namespace

std::unique_ptr<Device> make_device(const SimOptions& options) {
  const Chip& chip = options.chip;
  if (std::min(chip.grid_x, chip.grid_y) == 0 || std::max(chip.grid_x, chip.grid_y) > kMaxGridSide) {
    throw Error(fmt::format("the model has no {}x{} grid; each side must be from 1 to {}", chip.grid_x,
                            chip.grid_y, kMaxGridSide));
  }
  if (options.threads == 0) throw Error("the model needs at least 1 thread");
  require_cpu(chip.cpu);
  return std::make_unique<SimDevice>(options);
}

}  // namespace opstamp::sim
