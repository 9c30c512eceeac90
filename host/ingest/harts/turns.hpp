// Who ran when on a hart, from its records of task switches and of interrupts.
#pragma once

#include <array>

#include "host/ingest/harts/log_record.hpp"
#include "host/store/store.hpp"

namespace opstamp::harts {

class Turns {
 public:
  Turns(uint32_t hart, Store& store) : hart_(hart), store_(store) {}

  // The hart has tasks, so who runs is unknown until its first switch.
  void add_switches();
  void add(uint32_t level, const LogRecord& record);
  // Who runs on the level is unknown from its last record until its next.
  void lose(uint32_t level);
  // Who ran is unknown from the last write() until that cycle, and so is the task from there.
  void lose_until(uint64_t cycle);

  // Adds the turns between the two to the store's schedule, but for those that it has added. It adds nothing
  // while the hart has had no switch and no interrupt.
  void write(uint64_t first_cycle, uint64_t last_cycle);

 private:
  // Above the levels, for time that is unknown whoever runs.
  static constexpr uint32_t kLossLevel = OPSTAMP_DUMP_LEVELS;

  // From this cycle, a level of the hart runs that track, or none. Level 0 has the tasks.
  struct Change {
    uint64_t cycle = 0;
    uint32_t level = 0;
    std::optional<Risc> who;
  };

  void change(uint64_t cycle, uint32_t level, std::optional<Risc> who);
  void start_turn(uint64_t cycle);

  uint32_t hart_;
  Store& store_;
  std::vector<Change> changes_;
  std::array<uint64_t, kLossLevel + 1> last_cycles_{};
  std::array<std::optional<Risc>, kLossLevel + 1> running_{Risc::kBrisc};
  std::array<std::optional<SiteId>, UINT8_MAX + 1> names_;
  uint64_t written_cycle_ = 0;
  bool has_switches_ = false;
  bool is_started_ = false;
};

}  // namespace opstamp::harts
