#include "sim/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "host/base/error.hpp"
#include "sim/random.hpp"

namespace opstamp::sim {
namespace {

constexpr uint32_t kBankBytes = kDramBankBytes + kTraceRegionBytes;
// A shorter run is not worth handing to another thread.
constexpr uint64_t kSharedCycles = 2;

CoreCoord peer_of(const Transfer& transfer) { return core_of(transfer.command); }

uint32_t kind_of(const Transfer& transfer) { return transfer.command & OPSTAMP_DMA_KIND_MASK; }

// The other kinds carry their one word in the size register.
bool moves_block(const Transfer& transfer) {
  return kind_of(transfer) == OPSTAMP_DMA_READ || kind_of(transfer) == OPSTAMP_DMA_WRITE;
}

uint32_t bytes_in(const Transfer& transfer) {
  return moves_block(transfer) ? transfer.size : sizeof(uint32_t);
}

}  // namespace

Fabric::Fabric(const SimOptions& options, HostLink& link)
    : options_(options),
      link_(link),
      network_(options.chip),
      nodes_(cores_of(options.chip)),
      routed_cycle_(options.start_cycle),
      team_(std::min(options.threads, usable_processors()), nodes_.size() + 1) {
  nodes_.push_back(kDispatchCore);
  tiles_.resize(nodes_.size());
  for (uint32_t bank = 0; bank < dram_banks(options.chip); ++bank) nodes_.push_back(dram_bank(bank));
  if (!options.waves.empty()) tile(options.waves_core);
}

std::optional<size_t> Fabric::find_node(CoreCoord core) const {
  const Chip& chip = options_.chip;
  if (core.x < chip.grid_x && core.y < chip.grid_y) return index_of(core, chip);
  if (core == kDispatchCore) return tiles_.size() - 1;
  if (is_dram(core) && core.y < dram_banks(chip)) return tiles_.size() + core.y;
  return std::nullopt;
}

size_t Fabric::node_of(CoreCoord core) const {
  if (const std::optional<size_t> node = find_node(core)) return *node;
  throw Error(fmt::format("core ({},{}) is outside the {}x{} grid", core.x, core.y, options_.chip.grid_x,
                          options_.chip.grid_y));
}

std::optional<uint32_t> Fabric::find_offset(CoreCoord core, uint32_t address, size_t size) const {
  const uint32_t offset = is_dram(core) ? address : address - OPSTAMP_L1_BASE;
  const uint32_t limit = is_dram(core) ? kBankBytes : OPSTAMP_L1_BYTES;
  return offset <= limit && size <= limit - offset ? std::optional(offset) : std::nullopt;
}

uint32_t Fabric::offset_of(CoreCoord core, uint32_t address, size_t size) const {
  if (const std::optional<uint32_t> offset = find_offset(core, address, size)) return *offset;
  if (is_dram(core))
    throw Error(fmt::format("{} bytes at {:#x} do not lie in DRAM bank {}", size, address, core.y));
  throw Error(fmt::format("core ({},{}): {} bytes at {:#x} do not lie in L1, which is {:#x} to {:#x}", core.x,
                          core.y, size, address, OPSTAMP_L1_BASE, OPSTAMP_L1_BASE + OPSTAMP_L1_BYTES - 1));
}

Tile& Fabric::tile(CoreCoord core) {
  if (is_dram(core)) throw Error("a DRAM bank is no tile");
  return attend(node_of(core));
}

Tile& Fabric::attend(size_t node) {
  if (!tiles_[node]) make(node);
  const auto place = std::ranges::lower_bound(attended_, node);
  if (place == attended_.end() || *place != node) {
    attended_.insert(place, node);
    tiles_[node]->run_until(routed_cycle_);
  }
  return *tiles_[node];
}

void Fabric::make(size_t node) {
  const CoreCoord core = nodes_[node];
  std::unique_ptr<Tile>& entry = tiles_[node];
  const uint64_t place = core.y * kMaxGridSide + core.x;
  entry = make_tile({.core = core,
                     .seed = Random(Random(options_.seed).next() + place).next(),
                     .start_cycle = routed_cycle_,
                     .waves = core == options_.waves_core ? options_.waves : "",
                     .cpu = options_.chip.cpu,
                     .has_stamp_unit = options_.has_stamp_unit});
  entry->observe(observer_);
  made_.clear();
  for (const auto& other : tiles_) {
    if (other) made_.push_back(other.get());
  }
}

void Fabric::observe(RetireObserver* observer) {
  observer_ = observer;
  for (Tile* made : made_) made->observe(observer);
}

void Fabric::request_halt() {
  for (size_t node = 0; node < tiles_.size(); ++node) {
    if (tiles_[node]) attend(node).request_halt();
  }
}

std::span<std::byte> Fabric::memory(size_t node, uint64_t cycle) {
  if (node < tiles_.size()) {
    Tile& owner = attend(node);
    owner.run_until(cycle);
    return owner.l1();
  }
  // calloc leaves the untouched part of a bank to the operating system.
  auto& bank = banks_.try_emplace(node, nullptr, std::free).first->second;
  if (!bank) bank.reset(static_cast<std::byte*>(std::calloc(kBankBytes, 1)));
  if (!bank) throw std::bad_alloc();
  return {bank.get(), kBankBytes};
}

void Fabric::write(size_t node, uint32_t offset, std::span<const std::byte> bytes, uint64_t cycle) {
  std::ranges::copy(bytes, memory(node, cycle).begin() + offset);
  if (node < tiles_.size()) tiles_[node]->signal_write();
}

void Fabric::read(size_t node, uint32_t offset, std::span<std::byte> into, uint64_t cycle) {
  reach(cycle);
  std::ranges::copy(memory(node, cycle).subspan(offset, into.size()), into.begin());
}

void Fabric::run_events(uint64_t cycle) {
  for (;;) {
    const uint64_t next = events_.empty() ? UINT64_MAX : events_.begin()->first;
    if (const std::optional<Piece> piece = link_.take_landed(std::min(cycle, next))) {
      write(piece->tile, piece->offset, std::span(piece->bytes).first(piece->size), piece->landing_cycle);
    } else if (!events_.empty() && next <= cycle) {
      events_.extract(events_.begin()).mapped()(next);
    } else {
      return;
    }
  }
}

// Within a step no tile can affect another, so it does not matter which thread runs which.
void Fabric::run_tiles(uint64_t cycle) {
  busy_.clear();
  for (const size_t node : attended_) {
    Tile& next = *tiles_[node];
    if (cycle >= next.cycle() + kSharedCycles && next.idle_cycles() == 0) {
      busy_.push_back(&next);
    } else {
      next.run_until(cycle);
    }
  }
  team_.run(busy_.size(), [this, cycle](size_t index) { busy_[index]->run_until(cycle); });
}

// Transfers are routed in the order of their cycles, so where the steps fall changes nothing.
void Fabric::finish_step(uint64_t cycle) {
  run_tiles(cycle);
  std::vector<Transfer> transfers;
  for (const size_t node : attended_) tiles_[node]->take_transfers(transfers);
  std::erase_if(attended_, [this](size_t node) { return tiles_[node]->idle_cycles() == kForever; });
  std::ranges::stable_sort(transfers, {}, &Transfer::cycle);
  for (const Transfer& transfer : transfers) route(transfer);
  routed_cycle_ = cycle;
}

// Steps on until any one tile may run to `cycle`, with all that happens to it until then.
void Fabric::reach(uint64_t cycle) {
  while (cycle - routed_cycle_ > kIssueCycles) {
    uint64_t quiet_until = std::min({cycle - kIssueCycles, link_.next_landing_cycle(),
                                     events_.empty() ? UINT64_MAX : events_.begin()->first});
    for (const size_t node : attended_) {
      if (quiet_until <= routed_cycle_) break;
      const Tile* made = tiles_[node].get();
      const uint64_t idle = made->has_transfers() ? 0 : made->idle_cycles();
      quiet_until =
          idle == 0 ? routed_cycle_ : std::min(quiet_until, made->cycle() + std::min(idle, ~made->cycle()));
    }
    const uint64_t end = std::max(quiet_until, routed_cycle_) + kIssueCycles;
    run_events(end);
    finish_step(end);
  }
  run_events(cycle);
}

void Fabric::run_until(uint64_t cycle) {
  reach(cycle);
  finish_step(cycle);
}

std::optional<Trap> Fabric::check(const Transfer& transfer) const {
  const CoreCoord peer = peer_of(transfer);
  if (!find_node(peer) || kind_of(transfer) > OPSTAMP_DMA_STORE) return Trap{kDmaPeerCause, transfer.command};
  if (!find_offset(peer, transfer.remote, bytes_in(transfer))) return Trap{kDmaRemoteCause, transfer.remote};
  if (moves_block(transfer) && !find_offset(transfer.core, transfer.local, transfer.size)) {
    return Trap{kDmaLocalCause, transfer.local};
  }
  return std::nullopt;
}

// Data is read when it leaves, and written when the last of it has arrived.
void Fabric::route(const Transfer& transfer) {
  if (const std::optional<Trap> trap = check(transfer)) {
    if (faults_.size() < tiles_.size() * kRiscs.size())
      faults_.push_back({transfer.core, transfer.risc, transfer.pc, 0, 0, trap});
    return;
  }
  const uint32_t kind = kind_of(transfer);
  const uint32_t bytes = bytes_in(transfer);
  const bool is_read = kind == OPSTAMP_DMA_READ;
  const CoreCoord from = is_read ? peer_of(transfer) : transfer.core;
  const CoreCoord to = is_read ? transfer.core : peer_of(transfer);
  const Network::Passage passage =
      network_.carry(transfer.cycle, transfer.core, peer_of(transfer), is_read, bytes);
  const RoutedTransfer routed{transfer.core,
                              transfer.risc,
                              transfer.cycle,
                              is_read,
                              peer_of(transfer),
                              is_read ? transfer.local : transfer.remote,
                              bytes,
                              kind == OPSTAMP_DMA_ADD,
                              transfer.size,
                              passage.lands_cycle,
                              passage.done_cycle};
  if (observer_ != nullptr) observer_->routed(routed, network_.uses());

  const auto data = std::make_shared<std::vector<std::byte>>();
  if (moves_block(transfer)) {
    const uint32_t source = offset_of(from, is_read ? transfer.remote : transfer.local, bytes);
    events_.emplace(passage.leaves_cycle, [=, this](uint64_t cycle) {
      const auto block = memory(node_of(from), cycle).subspan(source, bytes);
      data->assign(block.begin(), block.end());
    });
  }
  const uint32_t target = offset_of(to, routed.target_address, bytes);
  events_.emplace(passage.lands_cycle, [=, this](uint64_t cycle) {
    uint32_t word = 0;
    if (kind == OPSTAMP_DMA_ADD) std::memcpy(&word, &memory(node_of(to), cycle)[target], sizeof word);
    word += transfer.size;
    write(node_of(to), target, moves_block(transfer) ? *data : std::as_bytes(std::span(&word, 1)), cycle);
    if (data->size() == sizeof word) std::memcpy(&word, data->data(), sizeof word);
    if (observer_ != nullptr) observer_->landed(routed, word);
  });
  events_.emplace(passage.done_cycle, [=, this](uint64_t cycle) {
    Tile& issuer = tile(transfer.core);
    issuer.run_until(cycle);
    issuer.complete_transfer(transfer.risc, is_read);
  });
}

}  // namespace opstamp::sim
