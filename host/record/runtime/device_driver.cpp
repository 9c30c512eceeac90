#include "host/record/runtime/device_driver.hpp"

#include <algorithm>
#include <utility>

#include "host/base/error.hpp"
#include "host/record/runtime/boot.hpp"
#include "host/record/runtime/explainer.hpp"
#include "host/record/runtime/fast_sender.hpp"
#include "host/record/runtime/slow_sender.hpp"

namespace opstamp {
namespace {

using When = RingReader::When;

constexpr int64_t kClockJumpCycles = 1'000'000'000;
constexpr uint64_t kSyncPeriodCycles = 1'000'000;
// More than can be running or in the tiles' rings, so a long replay costs no more to poll than a short one.
constexpr size_t kWatchedFlights = 128;

// The part of the mailbox that the host polls. Progress is read first, so done implies that the rings have it
// all.
struct Polled {
  LaunchProgress progress;
  RingStates rings;
};
static_assert(offsetof(Mailbox, rings) - offsetof(Mailbox, progress) == offsetof(Polled, rings));

bool has_reached(uint32_t count, uint32_t wanted) { return count - wanted < 1U << 16; }

bool runs_on(const Launch& launch, CoreCoord core) {
  return std::ranges::find(launch.cores, core) != launch.cores.end();
}

Stop stop_of(const HaltedRisc& risc, uint16_t device, const Kernel* kernel, const Firmware& firmware) {
  const auto look_up = [&](Stop place) {
    if (kernel != nullptr) symbolise(kernel->elf, place);
    if (firmware.elf && place.function.empty()) symbolise(*firmware.elf, place);
    return place;
  };
  Stop stop = look_up({.where = {device, risc.core, risc.risc}, .pc = risc.pc, .trap = risc.trap});
  if (!stop.function.empty()) return stop;
  // After a wild jump, the return address is the best clue.
  const Stop caller = look_up({.pc = risc.ra - 4});
  if (caller.function.empty()) return stop;
  return {stop.where,  stop.pc,     "no function, called from " + caller.function,
          caller.file, caller.line, stop.trap};
}

}  // namespace

DeviceDriver::DeviceDriver(Device& device, uint16_t index, Witness* witness, Context context)
    : device_(device),
      index_(index),
      witness_(witness),
      context_(std::move(context)),
      costs_(boot(device, context_.firmware, context_.options, context_.dispatcher_image)),
      drainer_(device, index, L1Layout(context_.options.profiler), context_.options.profiler.on_full,
               context_.capture, witness),
      sent_(cores_of(device.chip()).size()),
      progress_(sent_.size()) {
  if (context_.explainer != nullptr) {
    context_.explainer->pass_on_to(witness);
  } else if (witness != nullptr && !device.observe(witness)) {
    throw Error("this device has no retire trace");
  }
  const L1Layout layout(context_.options.profiler);
  const Sender::Pump pump = [this] {
    poll(false);
    return outcome_ == Outcome::kDone;
  };
  if (context_.options.mode == Dispatch::kSlow) {
    sender_ = std::make_unique<SlowSender>(device, index, layout, pump);
  } else {
    sender_ = std::make_unique<FastSender>(
        device, CommandBuilder(index, layout, context_.options.uses_program_cache), pump);
  }
}

std::optional<uint32_t> DeviceDriver::oldest_serial() const {
  return flights_.empty() ? std::nullopt : std::optional(flights_.front().order.launch.serial);
}

std::vector<const LaunchOrder*> DeviceDriver::orders_in_flight() const {
  std::vector<const LaunchOrder*> orders;
  for (const Flight& flight : flights_) orders.push_back(&flight.order);
  return orders;
}

void DeviceDriver::track(const LaunchOrder& order) {
  if (flights_.empty()) last_drain_cycle_ = device_.now_cycles();
  Flight& flight = flights_.emplace_back(
      Flight{.order = order, .unstarted_cycle = device_.now_cycles(), .enqueue_begin_ns = device_.host_ns()});
  for (const CoreCoord& core : order.launch.cores)
    flight.numbers.push_back(sent_[index_of(core, device_.chip())] += order.sends());
  if (outcome_ != Outcome::kDone) halt(outcome_);
}

void DeviceDriver::send(const std::vector<LaunchOrder>& orders) {
  const auto jumps = [](const LaunchOrder& order) { return order.faults.contains(Fault::kClockJump); };
  if (const auto order = std::ranges::find_if(orders, jumps); order != orders.end() && index_ == 0) {
    while (!flights_.empty()) poll();
    device_.shift_clock(order->launch.cores.front(), kClockJumpCycles);
  }
  const std::vector<const LaunchOrder*> earlier = orders_in_flight();
  for (const LaunchOrder& order : orders) track(order);
  transmit(orders, earlier);
  for (auto flight = flights_.rbegin(); flight != flights_.rend() && !flight->enqueue_end_ns; ++flight)
    flight->enqueue_end_ns = device_.host_ns();
}

void DeviceDriver::transmit(const std::vector<LaunchOrder>& orders,
                            const std::vector<const LaunchOrder*>& earlier) {
  if (outcome_ != Outcome::kDone || (orders.front().launch.trace_id != 0 && sender_->replay(orders))) return;
  if (orders.size() == 1) return sender_->send(orders.front(), earlier);
  // A recording that the device has no room for goes a launch at a time.
  for (const LaunchOrder& order : orders) {
    while (!flights_.empty() && oldest_serial() < order.launch.serial) poll();
    if (outcome_ == Outcome::kDone) sender_->send(order, {});
  }
}

void DeviceDriver::sync_clock() {
  if (outcome_ != Outcome::kDone) return;
  if (std::optional<SyncPoint> point = read_clock(device_, ++syncs_)) {
    point->device = index_;
    context_.capture.write(*point);
  }
  last_sync_cycle_ = device_.now_cycles();
}

std::vector<TileRings> DeviceDriver::read_tiles() {
  std::vector<CoreCoord> cores;
  for (const CoreCoord& core : cores_of(device_.chip())) {
    const size_t tile = index_of(core, device_.chip());
    if (progress_[tile].done != sent_[tile]) cores.push_back(core);
  }
  if (context_.dispatcher_image != 0) cores.push_back(kDispatchCore);
  std::vector<Polled> polled(cores.size());
  std::vector<ReadRequest> requests;
  for (size_t i = 0; i < cores.size(); ++i) {
    // The dispatcher's tile has only BRISC's ring.
    const size_t rings = context_.firmware.has_profiler ? (cores[i] == kDispatchCore ? 1 : kRiscs.size()) : 0;
    requests.push_back(
        {cores[i], OPSTAMP_MAILBOX_ADDRESS(progress),
         writable_bytes_of(polled[i]).first(sizeof(LaunchProgress) + rings * sizeof(opstamp_ring))});
  }
  device_.read(requests);
  std::vector<TileRings> tiles;
  for (size_t i = 0; i < cores.size(); ++i) {
    bool has_finished_one = cores[i] == kDispatchCore;
    if (!has_finished_one) {
      LaunchProgress& progress = progress_[index_of(cores[i], device_.chip())];
      has_finished_one = polled[i].progress.done != progress.done;
      progress = polled[i].progress;
    }
    if (context_.firmware.has_profiler)
      tiles.push_back({cores[i], polled[i].rings, has_finished_one ? When::kLaunchDone : When::kRunning});
  }
  return tiles;
}

bool DeviceDriver::is_done(const Flight& flight) const {
  const std::vector<CoreCoord>& cores = flight.order.launch.cores;
  for (size_t i = 0; i < cores.size(); ++i) {
    if (!has_reached(progress_[index_of(cores[i], device_.chip())].done, flight.numbers[i])) return false;
  }
  return true;
}

// The oldest launch counts as running even if it has not started, since then the dispatcher has hung.
void DeviceDriver::note_starts(uint64_t polled_cycle) {
  size_t watched = 0;
  for (auto flight = flights_.begin(); flight != flights_.end() && watched++ < kWatchedFlights; ++flight) {
    const std::vector<CoreCoord>& cores = flight->order.launch.cores;
    for (size_t i = 0; i < cores.size() && !flight->has_started; ++i) {
      flight->has_started = has_reached(progress_[index_of(cores[i], device_.chip())].started,
                                        flight->numbers[i] + 1 - flight->order.sends());
      if (flight->has_started) flight->running_from_cycle = polled_cycle;
    }
    if (flight->has_started) continue;
    flight->unstarted_cycle = polled_cycle;
    if (flight == flights_.begin() && !flight->running_from_cycle) flight->running_from_cycle = polled_cycle;
  }
}

void DeviceDriver::end(const Flight& flight, LaunchEnd end) {
  const Launch& launch = flight.order.launch;
  end.serial = launch.serial;
  end.device = index_;
  end.sent_cycle = flight.unstarted_cycle;
  end.enqueue = SharedTime{flight.enqueue_begin_ns, flight.enqueue_end_ns.value_or(device_.host_ns())};
  drainer_.flush(launch.cores);
  drainer_.flush({&kDispatchCore, 1});
  if (witness_ != nullptr) end.traced = witness_->take_runs(launch.serial);
  if (context_.explainer != nullptr) context_.explainer->end(launch);
  context_.on_end(std::move(end));
}

bool DeviceDriver::end_finished_flights(const std::vector<TileRings>& tiles) {
  const DispatchOptions& options = context_.options;
  const uint64_t done_cycle = device_.now_cycles();
  const uint64_t caught_up_cycle = drainer_.caught_up_cycle();
  // Unless the next launch has to wait for it, the drain goes on beside that launch.
  const bool drain_delays_next = flights_.size() == 1 || options.profiler.drain == Drain::kEnd ||
                                 options.profiler.on_full == OnFull::kOverwrite;
  // Under kOverwrite the reader must know that its last `tail` has landed, which takes a fence each round.
  const bool may_repeat = options.profiler.drain_interval_cycles == 0 &&
                          options.profiler.on_full != OnFull::kOverwrite &&
                          std::ranges::all_of(tiles, [](const TileRings& tile) {
                            return tile.when == When::kRunning || tile.core == kDispatchCore;
                          });
  const bool wrote = may_repeat ? drainer_.drain_until_caught_up(tiles, progress_) : drainer_.drain(tiles);
  size_t watched = 0;
  for (auto flight = flights_.begin(); flight != flights_.end() && watched++ < kWatchedFlights;) {
    if (!is_done(*flight)) {
      ++flight;
      continue;
    }
    const Flight finished = std::move(*flight);
    flight = flights_.erase(flight);
    end(finished, {.done_cycle = done_cycle,
                   .flush_cycles = drain_delays_next ? device_.now_cycles() - done_cycle : 0,
                   .caught_up_cycle = drain_delays_next ? caught_up_cycle : 0});
  }
  return wrote;
}

uint64_t DeviceDriver::cycles_to_hang() const {
  uint64_t longest = 0;
  size_t watched = 0;
  for (auto flight = flights_.begin(); flight != flights_.end() && watched++ < kWatchedFlights; ++flight) {
    longest = std::max(longest, flight->running_cycles(device_.now_cycles()));
  }
  return context_.options.max_cycles - std::min(context_.options.max_cycles, longest);
}

void DeviceDriver::poll(bool may_skip) {
  if (flights_.empty()) return;
  const DispatchOptions& options = context_.options;
  const uint64_t polled_cycle = device_.now_cycles();
  std::vector<TileRings> tiles = read_tiles();
  note_starts(polled_cycle);
  const uint64_t now = device_.now_cycles();
  const bool is_live = options.profiler.drain == Drain::kLive;
  const uint64_t interval = options.profiler.drain_interval_cycles;
  if (is_live && now - last_drain_cycle_ >= interval) {
    last_drain_cycle_ = now;
  } else {
    std::erase_if(tiles, [](const TileRings& tile) { return tile.when == When::kRunning; });
  }
  const size_t before = flights_.size();
  const bool is_quiet = !end_finished_flights(tiles) && flights_.size() == before;
  if (context_.explainer != nullptr) context_.explainer->write_settled(now);
  if (options.on_poll) options.on_poll(device_.now_cycles());
  if (flights_.empty()) return;

  if (device_.trapped()) return halt(Outcome::kTrapped);
  if (options.stop != nullptr && *options.stop) return halt(Outcome::kInterrupted);
  if (cycles_to_hang() == 0) return halt(Outcome::kHung);
  if (now - last_sync_cycle_ >= kSyncPeriodCycles) return sync_clock();
  // Only if nothing has run since before the poll is the poll sure to be the last word.
  if (!may_skip || !is_quiet || !device_.asleep_since(polled_cycle)) return;
  const bool is_drain_due_later = is_live && last_drain_cycle_ != now;
  device_.skip_idle(
      std::min(cycles_to_hang(), is_drain_due_later ? interval - (now - last_drain_cycle_) : UINT64_MAX));
}

// A stray is a trap on a tile that no running launch has, such as the dispatcher's.
std::vector<Stop> DeviceDriver::stops_of(const Flight& flight, const std::vector<HaltedRisc>& halted,
                                         bool takes_strays) const {
  std::vector<Stop> stops;
  for (const HaltedRisc& risc : halted) {
    const auto has_it = [&](const Flight& other) {
      return other.has_started && runs_on(other.order.launch, risc.core);
    };
    if (runs_on(flight.order.launch, risc.core) ||
        (takes_strays && risc.trap && std::ranges::none_of(flights_, has_it))) {
      stops.push_back(
          stop_of(risc, index_, flight.order.program->kernels[index_of(risc.risc)].get(), context_.firmware));
    }
  }
  return stops;
}

void DeviceDriver::halt(Outcome cause) {
  std::vector<HaltedRisc> halted;
  const bool was_running = outcome_ == Outcome::kDone;
  if (was_running) halted = device_.halt();
  outcome_ = cause;
  const uint64_t halt_cycle = device_.now_cycles();
  if (was_running) {
    std::vector<TileRings> tiles = read_tiles();
    note_starts(halt_cycle);
    for (TileRings& tile : tiles) tile.when = When::kHalted;
    drainer_.drain(tiles, halted);
    if (context_.explainer != nullptr) context_.explainer->halt(halted, halt_cycle);
  }
  bool is_blamed = !was_running || cause == Outcome::kInterrupted;
  for (const Flight& flight : flights_) {
    LaunchEnd ending{.outcome = flight.has_started ? Outcome::kInterrupted : Outcome::kCancelled,
                     .done_cycle = halt_cycle};
    if (was_running && is_done(flight)) {
      ending.outcome = Outcome::kDone;
    } else if (flight.has_started || !is_blamed) {
      ending.stops = stops_of(flight, halted, !std::exchange(is_blamed, true));
      if (flight.running_cycles(halt_cycle) >= context_.options.max_cycles) ending.outcome = Outcome::kHung;
      if (std::ranges::any_of(ending.stops, [](const Stop& stop) { return stop.trap.has_value(); }))
        ending.outcome = Outcome::kTrapped;
    }
    end(flight, std::move(ending));
  }
  flights_.clear();
}

}  // namespace opstamp
