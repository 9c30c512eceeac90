#include "sim/tile.hpp"

#include <Vtile.h>
#include <VtileTraced.h>
#include <VtileTraced___024root.h>
#include <Vtile___024root.h>

#ifdef OPSTAMP_OTHER_CORES
#include <VtileIbex.h>
#include <VtileIbexFull.h>
#include <VtileIbexFull___024root.h>
#include <VtileIbex___024root.h>
#include <VtilePicorv32.h>
#include <VtilePicorv32Full.h>
#include <VtilePicorv32Full___024root.h>
#include <VtilePicorv32___024root.h>
#endif

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "opstamp/memory_map.h"
#include "sim/clocked_model.hpp"
#include "sim/random.hpp"
#include "sim/sim_device.hpp"

namespace opstamp::sim {
namespace {

static_assert(std::endian::native == std::endian::little, "the RTL's words are read as bytes");
static_assert(kRiscs.size() == OPSTAMP_RISC_COUNT);

template <typename Memory>
std::span<std::byte> storage_of(Memory& memory) {
  return std::as_writable_bytes(std::span(memory.m_storage));
}

template <typename Root>
std::array<std::span<std::byte>, kRiscs.size()> local_rams(Root& root) {
  return {storage_of(root.tile__DOT__g_risc__BRA__0__KET____DOT__u_bus__DOT__local_ram_q),
          storage_of(root.tile__DOT__g_risc__BRA__1__KET____DOT__u_bus__DOT__local_ram_q),
          storage_of(root.tile__DOT__g_risc__BRA__2__KET____DOT__u_bus__DOT__local_ram_q),
          storage_of(root.tile__DOT__g_risc__BRA__3__KET____DOT__u_bus__DOT__local_ram_q),
          storage_of(root.tile__DOT__g_risc__BRA__4__KET____DOT__u_bus__DOT__local_ram_q)};
}

// One call costs far less than a fault for each page. If it fails, the faults do the work.
void map_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef MADV_POPULATE_WRITE
  const size_t before = reinterpret_cast<uintptr_t>(memory.data()) % ::getpagesize();
  ::madvise(memory.data() - before, before + memory.size(), MADV_POPULATE_WRITE);
#endif
}

void fill_stale(std::span<std::byte> memory, Random& shared) {
  map_pages(memory);
  Random random = shared;  // a copy, which the stores cannot alias, stays in a register
  for (size_t at = 0; at + sizeof(uint64_t) <= memory.size(); at += sizeof(uint64_t)) {
    const uint64_t bits = random.next();
    std::memcpy(&memory[at], &bits, sizeof bits);
  }
  shared = random;
}

template <typename Model>
class VerilatedTile final : public Tile {
 public:
  explicit VerilatedTile(const TileOptions& options)
      : core_(options.core), skip_sleep_(options.skip_sleep), cycle_(options.start_cycle) {
    Random random(options.seed);
    fill_stale(VerilatedTile::l1(), random);
    for (const auto ram : local_rams(*model_->rootp)) fill_stale(ram, random);
    model_->core_xy_i = node_of(core_);
    model_->elapsed_i = 1;
  }

  void record(const std::filesystem::path& path) { model_.record(path); }

  uint64_t cycle() const override { return cycle_; }

  void run_until(uint64_t cycle) override {
    while (cycle_ < cycle) {
      const uint64_t idle = skip_sleep_ || !started_ ? std::min(idle_cycles(), cycle - cycle_) : 0;
      if (idle == 0) step();
      cycle_ += idle;
      skipped_cycles_ += idle;
    }
  }

  uint64_t idle_cycles() const override {
    if (!started_) return kForever;
    if (!model_->idle_o || model_->external_write_i) return 0;
    uint64_t cycles = kForever;
    for (size_t r = 0; r < kRiscs.size(); ++r) {
      // A timer's last cycle is evaluated, since it may wake a RISC.
      if (model_->timer_o[r] != 0) cycles = std::min(cycles, model_->timer_o[r] - 1 - skipped_cycles_);
    }
    return cycles;
  }

  uint64_t asleep_from() const override { return asleep_from_; }

  std::span<std::byte> l1() override { return storage_of(model_->rootp->tile__DOT__u_l1__DOT__words_q); }

  void signal_write() override {
    if (!started_) return;
    catch_up();
    model_->external_write_i = 1;
  }

  void start() override {
    if (started_) return;
    started_ = true;
    skipped_cycles_ = 0;
    model_->clock_adjust_i += cycle_;
    model_.reset(cycle_);
    model_->clock_adjust_i = 0;
  }

  void shift_clock(int64_t cycles) override { model_->clock_adjust_i += static_cast<uint64_t>(cycles); }

  void observe(RetireObserver* observer) override { observer_ = observer; }

  bool trapped() const override { return started_ && model_->trapped_o != 0; }

  bool has_transfers() const override { return !transfers_.empty(); }

  void take_transfers(std::vector<Transfer>& out) override {
    if (transfers_.empty()) return;
    out.insert(out.end(), transfers_.begin(), transfers_.end());
    transfers_.clear();
  }

  void complete_transfer(Risc risc, bool is_read) override {
    signal_write();
    ++(is_read ? model_->dma_reads_done_i : model_->dma_writes_done_i)[index_of(risc)];
  }

  // The write makes a sleeping tile take the next edge.
  void request_halt() override {
    signal_write();
    model_->halt_i = started_;
  }

  bool has_halted() const override { return !started_ || model_->idle_o; }

  std::vector<HaltedRisc> halted_riscs() override {
    if (!started_) return {};
    model_.flush_waves();
    std::vector<HaltedRisc> halted;
    for (const Risc risc : kRiscs) {
      const size_t r = index_of(risc);
      halted.push_back({core_, risc, model_->pc_o[r], model_->ra_o[r], model_->tp_o[r], std::nullopt});
      if (has(model_->trapped_o, r))
        halted.back().trap = Trap{model_->trap_cause_o[r], model_->trap_value_o[r]};
    }
    return halted;
  }

 private:
  static bool has(unsigned mask, size_t risc) { return (mask >> risc & 1) != 0; }

  void edge_into(uint64_t cycle) {
    model_.fall(cycle - 1);
    model_.rise(cycle);
    model_->clock_adjust_i = 0;
  }

  // One edge stands for all the cycles that were skipped.
  void catch_up() {
    if (skipped_cycles_ == 0) return;
    model_->elapsed_i = skipped_cycles_;
    edge_into(cycle_);
    model_->elapsed_i = 1;
    skipped_cycles_ = 0;
  }

  void step() {
    catch_up();
    const uint64_t cycle = cycle_++;
    asleep_from_ = cycle_;
    edge_into(cycle_);
    model_->external_write_i = 0;
    for (unsigned readers = model_->clock_read_o; readers != 0; readers &= readers - 1) {
      clock_read_cycles_[std::countr_zero(readers)] = cycle;
    }
    for (unsigned riscs = model_->dma_valid_o; riscs != 0; riscs &= riscs - 1) {
      const int r = std::countr_zero(riscs);
      transfers_.push_back({cycle, core_, kRiscs[r], model_->retire_pc_o[r], model_->dma_command_o[r],
                            model_->dma_local_o[r], model_->dma_remote_o[r], model_->dma_size_o[r]});
    }
    if (observer_ != nullptr) report_retired(cycle);
  }

  void report_stamps(uint64_t cycle) {
    for (unsigned riscs = model_->stamp_stalled_o & ~stalled_; riscs != 0; riscs &= riscs - 1)
      observer_->stalled(core_, kRiscs[std::countr_zero(riscs)], cycle);
    stalled_ = model_->stamp_stalled_o;
    for (unsigned riscs = model_->stamped_o; riscs != 0; riscs &= riscs - 1)
      observer_->stamped(core_, kRiscs[std::countr_zero(riscs)], cycle);
  }

  void report_retired(uint64_t cycle) {
    if ((model_->stamped_o | model_->stamp_stalled_o | stalled_) != 0) report_stamps(cycle);
    for (unsigned riscs = model_->contended_o; riscs != 0; riscs &= riscs - 1)
      ++contended_cycles_[std::countr_zero(riscs)];
    for (unsigned riscs = model_->retire_valid_o; riscs != 0; riscs &= riscs - 1) {
      const int r = std::countr_zero(riscs);
      observer_->retired(core_, kRiscs[r],
                         {model_->retire_pc_o[r], model_->retire_value_o[r], cycle, clock_read_cycles_[r],
                          std::exchange(contended_cycles_[r], 0)});
    }
  }

  ClockedModel<Model> model_;
  CoreCoord core_;
  bool skip_sleep_;
  bool started_ = false;
  uint64_t cycle_;
  uint64_t asleep_from_ = 0;
  uint64_t skipped_cycles_ = 0;  // of cycle_, those that the RTL has not heard of yet
  std::array<uint64_t, kRiscs.size()> clock_read_cycles_{};
  std::array<uint32_t, kRiscs.size()> contended_cycles_{};
  unsigned stalled_ = 0;
  std::vector<Transfer> transfers_;
  RetireObserver* observer_ = nullptr;
};

// The full model can record waves, and has the stamp unit.
template <typename Model, typename FullModel>
std::unique_ptr<Tile> make_verilated(const TileOptions& options) {
  if (options.waves.empty() && !options.has_stamp_unit)
    return std::make_unique<VerilatedTile<Model>>(options);
  auto tile = std::make_unique<VerilatedTile<FullModel>>(options);
  if (!options.waves.empty()) tile->record(options.waves);
  return tile;
}

struct Cpu {
  std::string_view name;
  std::unique_ptr<Tile> (*make)(const TileOptions&) = nullptr;  // null if it was not built
};

constexpr auto kCpus = std::to_array<Cpu>({
    {"opstamp", make_verilated<Vtile, VtileTraced>},
#ifdef OPSTAMP_OTHER_CORES
    {"ibex", make_verilated<VtileIbex, VtileIbexFull>},
    {"picorv32", make_verilated<VtilePicorv32, VtilePicorv32Full>},
#else
    {"ibex"},
    {"picorv32"},
#endif
});

const Cpu& built_cpu(std::string_view name) {
  const auto* const cpu = std::ranges::find(kCpus, name, &Cpu::name);
  if (cpu == kCpus.end()) {
    std::string names;
    for (const Cpu& known : kCpus) names += fmt::format("{}{}", names.empty() ? "" : ", ", known.name);
    throw Error(fmt::format("unknown core \"{}\"; the cores are {}", printable(name), names));
  }
  if (cpu->make == nullptr) {
    throw Error(
        fmt::format("this opstamp was built without the core {}; build it with `scripts/build.sh "
                    "-DOPSTAMP_OTHER_CORES=ON` "
                    "or `scripts/test.sh --interop`, which download its RTL from PyPI",
                    name));
  }
  return *cpu;
}

}  // namespace

void require_cpu(std::string_view name) { built_cpu(name); }

std::unique_ptr<Tile> make_tile(const TileOptions& options) { return built_cpu(options.cpu).make(options); }

}  // namespace opstamp::sim
