// Every RISC's part in every launch, kept for the outputs that need them all at once, in the order that their
// markers arrived.
#pragma once

#include <unordered_map>

#include "host/store/zone_walk.hpp"

namespace opstamp {

class Runs {
 public:
  explicit Runs(std::shared_ptr<RowSpace> space);

  // That many more of the run's markers have arrived.
  void add_markers(uint32_t run, uint64_t markers);
  // The run has ended. Its rows now last as long as this table.
  void add(const RiscRun& run);
  // Its launch has shown that its clock cannot be trusted.
  void distrust_clock(const RiscRun& run);

  // They are numbered in the order that they began.
  uint64_t size() const { return rows_.size(); }
  // Only with its origin, rows, totals, loss, damage, stalls, halt cycle and the soundness of its clock.
  RiscRun operator[](uint32_t number) const;

  // Goes through all markers as they arrived: calls pass(run, cursor, count) for each stretch of one run's
  // markers, in which it must advance the cursor by that count, and ended(run) after each run's last.
  void replay(auto pass, auto ended) const {
    struct Replayed {
      explicit Replayed(RiscRun stored) : run(std::move(stored)), cursor(run) {}
      RiscRun run;
      MarkerCursor cursor;
    };
    std::unordered_map<uint32_t, Replayed> under_way;
    for (uint64_t i = 0; i < arrivals_.size(); ++i) {
      const Arrival arrival = arrivals_[i];
      auto entry = under_way.find(arrival.run);
      if (entry == under_way.end()) entry = under_way.try_emplace(arrival.run, (*this)[arrival.run]).first;
      const RiscRun& run = entry->second.run;
      if (arrival.markers > 0) pass(run, entry->second.cursor, uint64_t{arrival.markers});
      if (arrival.is_last == 0) continue;
      ended(run);
      under_way.erase(entry);
    }
  }

 private:
  struct Row {
    Origin origin;
    uint64_t lost_markers = 0;
    uint64_t stall_cycles = 0;
    std::optional<uint64_t> halt_cycle;
    uint64_t first_block = 0;  // its zones' blocks, and then its points'
    uint64_t first_total = 0;
    uint32_t zone_blocks = 0;
    uint32_t point_blocks = 0;
    uint32_t totals = 0;
    bool is_damaged = false;
    bool clock_is_sound = true;
  };
  struct Arrival {
    uint32_t run = 0;
    uint32_t markers : 31 = 0;
    uint32_t is_last : 1 = 0;
  };

  void add_arrival(Arrival arrival);

  std::shared_ptr<RowSpace> space_;
  SlabVector<Row> rows_;
  SlabVector<Block> blocks_;
  SlabVector<Marker> totals_;
  SlabVector<Arrival> arrivals_;
};

}  // namespace opstamp
