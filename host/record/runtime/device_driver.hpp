// One device's launches, from the host's side: sends them, polls for their ends, drains their markers,
// and halts the device if one hangs or traps.
#pragma once

#include <list>

#include "host/record/runtime/drainer.hpp"
#include "host/record/runtime/launch_order.hpp"

namespace opstamp {

class Explainer;

class DeviceDriver {
 public:
  struct Context {
    const Firmware& firmware;
    const DispatchOptions& options;
    CaptureWriter& capture;
    uint32_t dispatcher_image = 0;
    std::function<void(LaunchEnd)> on_end;  // called once the launch's markers are in the capture
    Explainer* explainer = nullptr;         // which already observes the device
  };

  // Boots the device. `witness` may be null. The references must outlive the driver.
  DeviceDriver(Device& device, uint16_t index, Witness* witness, Context context);
  DeviceDriver(const DeviceDriver&) = delete;
  DeviceDriver& operator=(const DeviceDriver&) = delete;

  Device& device() { return device_; }
  const MarkerCosts& costs() const { return costs_; }
  Sender& sender() { return *sender_; }

  // The orders are one launch, or one replay of a trace.
  void send(const std::vector<LaunchOrder>& orders);
  // Lets a little time pass; or if `may_skip`, all that passes with the whole device asleep.
  void poll(bool may_skip = true);
  // Ends every launch in flight, for good.
  void halt(Outcome cause);
  void sync_clock();

  std::optional<uint32_t> oldest_serial() const;
  size_t launches_in_flight() const { return flights_.size(); }
  Outcome outcome() const { return outcome_; }

 private:
  struct Flight {
    LaunchOrder order;
    std::vector<uint32_t>
        numbers;  // for each of its cores: how many launches that tile has had, with this one
    uint64_t unstarted_cycle = 0;  // when it was last known not to have started
    std::optional<uint64_t> running_from_cycle;
    bool has_started = false;
    uint64_t enqueue_begin_ns = 0;
    std::optional<uint64_t> enqueue_end_ns;  // absent while it is being sent

    // One that is sent twice has twice as long.
    uint64_t running_cycles(uint64_t now) const {
      return (now - running_from_cycle.value_or(now)) / std::max(order.sends(), 1U);
    }
  };

  std::vector<const LaunchOrder*> orders_in_flight() const;
  void track(const LaunchOrder& order);
  void transmit(const std::vector<LaunchOrder>& orders, const std::vector<const LaunchOrder*>& earlier);
  std::vector<TileRings> read_tiles();
  bool is_done(const Flight& flight) const;
  void note_starts(uint64_t polled_cycle);
  bool end_finished_flights(const std::vector<TileRings>& tiles);
  void end(const Flight& flight, LaunchEnd end);
  uint64_t cycles_to_hang() const;
  std::vector<Stop> stops_of(const Flight& flight, const std::vector<HaltedRisc>& halted,
                             bool takes_strays) const;

  Device& device_;
  uint16_t index_;
  Witness* witness_;
  Context context_;
  MarkerCosts costs_;
  Drainer drainer_;
  std::unique_ptr<Sender> sender_;
  std::list<Flight> flights_;
  std::vector<uint32_t> sent_;            // launches, for each tile
  std::vector<LaunchProgress> progress_;  // likewise, when last read
  Outcome outcome_ = Outcome::kDone;
  uint64_t last_drain_cycle_ = 0;
  uint64_t last_sync_cycle_ = 0;
  uint32_t syncs_ = 0;
};

}  // namespace opstamp
