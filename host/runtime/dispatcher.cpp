#include "host/runtime/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/model/error.hpp"
#include "host/runtime/resources.hpp"

namespace opstamp {
namespace {

using When = RingReader::When;

constexpr uint64_t kBootCycles = 1'000'000;
constexpr int64_t kClockJumpCycles = 1'000'000'000;
// Longer than any write takes to land.
constexpr uint64_t kLandingCycles = 2000;

LaunchMessage message_for(const LaunchOrder& order) {
  LaunchMessage message{.op_id = order.launch.op_id, .resources = order.placement.resources};
  for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
    if (order.launch.images[risc] == 0) continue;
    message.enables |= 1U << risc;
    message.kernels[risc] = {order.placement.kernels[risc], order.launch.images[risc]};
  }
  return message;
}

}  // namespace

Dispatcher::Dispatcher(Device& device, uint16_t index, const Firmware& firmware,
                       const DispatchOptions& options, CaptureWriter& capture, Witness* witness)
    : device_(device),
      index_(index),
      firmware_(firmware),
      options_(options),
      layout_(options.profiler),
      witness_(witness),
      drainer_(device, index, layout_, options.profiler.on_full, capture, witness),
      tiles_(cores_of(device.chip()).size()) {
  boot();
  if (witness != nullptr && !device.observe(witness)) throw Error("this device has no retire trace");
}

void Dispatcher::boot() {
  const std::vector<CoreCoord> cores = cores_of(device_.chip());
  const auto on_full = static_cast<uint32_t>(options_.profiler.on_full);
  for (const CoreCoord& core : cores) {
    const BootConfig config{BootConfig::kReset,
                            layout_.buffer(Risc::kBrisc),
                            layout_.buffer_stride_bytes(),
                            layout_.page_bytes(),
                            layout_.pages(),
                            on_full,
                            core == cores.front() ? 1U : 0U};
    device_.write(core, OPSTAMP_L1_BASE, firmware_.bytes);
    device_.write(core, OPSTAMP_MAILBOX_ADDRESS(boot), bytes_of(config));
  }
  device_.fence();
  for (const CoreCoord& core : cores) device_.start(core);
  const uint64_t start = device_.now_cycles();
  for (const CoreCoord& core : cores) {
    for (uint32_t stage = BootConfig::kReset; stage != BootConfig::kReady;) {
      if (device_.trapped() || device_.now_cycles() - start > kBootCycles) {
        throw Error(
            fmt::format("device {}, core ({},{}): the firmware did not boot", index_, core.x, core.y));
      }
      device_.read({{{core, OPSTAMP_MAILBOX_ADDRESS(boot.stage), writable_bytes_of(stage)}}});
    }
  }
  if (firmware_.has_profiler)
    device_.read({{{cores.front(), OPSTAMP_MAILBOX_ADDRESS(costs), writable_bytes_of(costs_)}}});
}

void Dispatcher::load(const LaunchOrder& order) {
  for (const CoreCoord& core : order.launch.cores) {
    for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
      if (const auto& kernel = order.program.kernels[risc])
        device_.write(core, order.placement.kernels[risc], kernel->bytes);
    }
    const std::vector<uint32_t> resources =
        resources_for(order.program, core, order.placement.circular_buffers);
    device_.write(core, order.placement.resources, std::as_bytes(std::span(resources)));
  }
}

void Dispatcher::send(const LaunchOrder& order) {
  const auto write_go = [&](CoreCoord core) {
    device_.write(core, OPSTAMP_MAILBOX_ADDRESS(go) + tile_of(core).slot * sizeof(uint32_t),
                  bytes_of(order.launch.serial));
  };
  const bool omits_fence = order.faults.contains(Fault::kNoFence);
  if (omits_fence) device_.fence();
  for (const CoreCoord& core : order.launch.cores) {
    LaunchMessage message = message_for(order);
    if (order.faults.contains(Fault::kStaleId)) message.op_id = previous_op_id_;
    if (order.faults.contains(Fault::kWrongRiscId) && index_ == 0 && core == order.launch.cores.front()) {
      message.flags |= kLaunchMisleadNcrisc;
    }
    device_.write(core, OPSTAMP_MAILBOX_ADDRESS(launches) + tile_of(core).slot * sizeof message,
                  bytes_of(message));
    if (omits_fence) {
      write_go(core);
      device_.wait(kLandingCycles);
    }
  }
  device_.fence();
  if (omits_fence) return;
  for (const CoreCoord& core : order.launch.cores) write_go(core);
  // Or else a poll could find the go word still zero, and take that for done.
  device_.fence();
}

std::vector<TileRings> Dispatcher::poll(std::span<const CoreCoord> cores, bool& all_done) {
  static_assert(offsetof(Mailbox, rings) - offsetof(Mailbox, go) == offsetof(Polled, rings));
  std::vector<Polled> polled(cores.size());
  std::vector<ReadRequest> requests;
  const size_t bytes = firmware_.has_profiler ? sizeof(Polled) : sizeof(Polled::go);
  for (size_t i = 0; i < cores.size(); ++i) {
    requests.push_back({cores[i], OPSTAMP_MAILBOX_ADDRESS(go), writable_bytes_of(polled[i]).first(bytes)});
  }
  device_.read(requests);
  std::vector<TileRings> tiles;
  all_done = true;
  for (size_t i = 0; i < cores.size(); ++i) {
    all_done = all_done && polled[i].go[tile_of(cores[i]).slot] == 0;
    if (firmware_.has_profiler) tiles.push_back({cores[i], polled[i].rings});
  }
  return tiles;
}

Outcome Dispatcher::await(const Launch& launch, LaunchEnd& end) {
  const uint64_t start = device_.now_cycles();
  const uint64_t interval = options_.profiler.drain_interval_cycles;
  uint64_t last_drain = start;
  for (;;) {
    const uint64_t polled = device_.now_cycles();
    bool all_done = false;
    const std::vector<TileRings> tiles = poll(launch.cores, all_done);
    const uint64_t now = end.done_cycle = device_.now_cycles();
    if (all_done) {
      drainer_.drain(tiles, When::kLaunchDone);
      end.flush_cycles += device_.now_cycles() - now;
      for (const CoreCoord& core : launch.cores) tile_of(core).slot = (tile_of(core).slot + 1) % kLaunchSlots;
      return Outcome::kDone;
    }
    if (options_.on_poll) options_.on_poll(now);
    if (device_.trapped()) return Outcome::kTrapped;
    if (options_.stop != nullptr && *options_.stop) return Outcome::kInterrupted;
    if (now - start >= options_.max_cycles) return Outcome::kHung;

    uint64_t idle_limit = options_.max_cycles - (now - start);
    if (options_.profiler.drain == Drain::kLive && now - last_drain >= interval) {
      last_drain = now;
      if (drainer_.drain(tiles, When::kRunning)) continue;
    } else if (options_.profiler.drain == Drain::kLive) {
      idle_limit = std::min(idle_limit, interval - (now - last_drain));
    }
    // Only if nothing has run since before the poll is the poll sure to be the last word.
    if (device_.asleep_since(polled)) device_.skip_idle(idle_limit);
  }
}

void Dispatcher::halt(const LaunchOrder& order, LaunchEnd& end) {
  const std::vector<CoreCoord>& cores = order.launch.cores;
  const std::vector<HaltedRisc> halted = device_.halt();
  end.done_cycle = device_.now_cycles();
  bool all_done = false;
  drainer_.drain(poll(cores, all_done), When::kHalted, halted);
  for (const HaltedRisc& risc : halted) {
    if (std::ranges::find(cores, risc.core) == cores.end() && !risc.trap) continue;
    Stop& stop = end.stops.emplace_back(
        Stop{.where = {index_, risc.core, risc.risc}, .pc = risc.pc, .trap = risc.trap});
    const auto& kernel = order.program.kernels[index_of(risc.risc)];
    const auto look_up = [&](Stop& place) {
      if (kernel) symbolise(kernel->elf, place);
      if (firmware_.elf && place.function.empty()) symbolise(*firmware_.elf, place);
    };
    look_up(stop);
    if (!stop.function.empty()) continue;
    // After a wild jump, the return address is the best clue.
    Stop caller{.pc = risc.ra - 4};
    look_up(caller);
    if (!caller.function.empty())
      stop = {stop.where,  stop.pc,     "no function, called from " + caller.function,
              caller.file, caller.line, stop.trap};
  }
}

LaunchEnd Dispatcher::launch(const LaunchOrder& order) {
  LaunchEnd end{.serial = order.launch.serial, .device = index_, .sent_cycle = device_.now_cycles()};
  end.done_cycle = end.sent_cycle;
  int sends = order.faults.contains(Fault::kDoubleLaunch) ? 2 : 1;
  if (order.faults.contains(Fault::kSkipLaunch)) sends = 0;
  if (order.faults.contains(Fault::kClockJump) && index_ == 0)
    device_.shift_clock(order.launch.cores.front(), kClockJumpCycles);
  for (; sends > 0 && end.outcome == Outcome::kDone; --sends) {
    load(order);
    send(order);
    end.outcome = await(order.launch, end);
  }
  if (end.outcome != Outcome::kDone) halt(order, end);
  drainer_.flush(order.launch.cores);
  if (witness_ != nullptr) end.traced = witness_->take_runs();
  previous_op_id_ = order.launch.op_id;
  return end;
}

}  // namespace opstamp
