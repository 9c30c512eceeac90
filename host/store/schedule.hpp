// Who ran when on each hart: its tasks, and its levels of interrupt. Only standalone firmware has one.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/base/sites.hpp"
#include "host/store/stretches.hpp"

namespace opstamp {

class Schedule {
 public:
  // Who may have a turn, beside the hart's tracks.
  static constexpr Risc kUntracked{0xFE};  // a task past OPSTAMP_PORT_TASKS
  static constexpr Risc kUnknown{0xFF};    // as it is before the first turn, and after the last

  struct Turn {
    uint64_t begin_cycle = 0;
    uint64_t end_cycle = 0;
    Risc who = kUnknown;
    SiteId name{};
  };

  // Ends the hart's turn before. One that comes out of order is left out, and two in a row of one track are
  // one.
  void add(CoreCoord core, uint64_t cycle, Risc who, SiteId name = {});

  bool is_empty() const { return harts_.empty(); }
  bool has(CoreCoord core) const { return harts_.contains(core); }
  // Calls visit(core, turns) for each hart, with its turns that are known, in order.
  void each_hart(auto visit) const {
    for (const auto& [core, hart] : harts_) visit(core, hart.turns);
  }

  // Those of the cycles for which the track was neither switched out nor interrupted. Nothing if that is not
  // known for them all. A hart with no schedule has nothing else to run.
  std::optional<uint64_t> running_cycles(const RiscAddress& where, uint64_t begin_cycle,
                                         uint64_t end_cycle) const;

 private:
  struct Hart {
    Turn current;
    std::vector<Turn> turns;
    Stretches known;
    std::map<Risc, Stretches> by_track;
  };

  std::map<CoreCoord, Hart> harts_;
};

}  // namespace opstamp
