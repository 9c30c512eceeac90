// Finds loops that spin on a word until it changes.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace opstamp::waits {

class PollFinder {
 public:
  struct Poll {
    uint32_t pc = 0;
    uint32_t address = 0;
    uint32_t value = 0;
    uint64_t first_cycle = 0;
    uint64_t last_cycle = 0;        // of its last load
    uint64_t awake_cycle = 0;       // that, on a clock which stands still in sleep()
    uint64_t contended_cycles = 0;  // of the RISC's, before its first
    uint32_t repeats = 0;           // that saw the same value, and went the same way
    bool has_changed = false;       // in its last load
    bool has_way = false;
    bool way = false;
  };

  // If it returns true, take_branch() must get the next branch.
  bool take_load(uint32_t pc, uint32_t address, uint32_t value, uint64_t cycle, uint64_t contended_cycles) {
    Poll& poll = polls_[pc / 4 % polls_.size()];
    if (poll.pc != pc || poll.address != address || cycle - slept_cycles_ - poll.awake_cycle > kLongestPass) {
      poll = {pc, address, value, cycle, cycle, cycle - slept_cycles_, contended_cycles};
      return false;
    }
    poll.has_changed = std::exchange(poll.value, value) != value;
    poll.last_cycle = cycle;
    poll.awake_cycle = cycle - slept_cycles_;
    latest_ = &poll;
    return true;
  }

  void add_sleep(uint64_t cycles) { slept_cycles_ += cycles; }

  // Returns the poll that the branch ends, if it ends one. That lasts until the next load.
  const Poll* take_branch(bool way) {
    Poll& poll = *latest_;
    const bool has_turned = std::exchange(poll.has_way, true) && poll.way != way;
    poll.way = way;
    if (!has_turned) {
      poll.repeats += poll.has_changed ? 0 : 1;
      return nullptr;
    }
    poll.pc = 0;
    return poll.has_changed && poll.repeats != 0 ? &poll : nullptr;
  }

  // One that was still going on then.
  const Poll* running_at(uint64_t cycle) const {
    const bool is_running =
        latest_->pc != 0 && latest_->repeats > kRepeatsOfAHang && cycle - latest_->last_cycle <= kLongestPass;
    return is_running ? latest_ : nullptr;
  }

  PollFinder() = default;
  PollFinder(const PollFinder&) = delete;
  PollFinder& operator=(const PollFinder&) = delete;

 private:
  // A loop that takes longer is at work, and only looks at the word.
  static constexpr uint64_t kLongestPass = 200;
  static constexpr uint32_t kRepeatsOfAHang = 100;

  std::array<Poll, 16> polls_{};
  uint64_t slept_cycles_ = 0;
  Poll* latest_ = polls_.data();
};

}  // namespace opstamp::waits
