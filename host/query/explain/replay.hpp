// Runs an op's steps again, in simulated time, with some of them changed. Waits end when their counts allow,
// and transfers take their turns on a copy of the model's network.
#pragma once

#include <span>

#include "host/query/explain/what_if.hpp"

namespace opstamp::explain {

class Replay {
 public:
  // The op must have ended. The arguments must outlast this.
  Replay(const Subject& subject, const Survey& survey);

  // The op's cycles, or nothing if it would hang.
  std::optional<uint64_t> cycles_with(std::span<const WhatIf> changes) const;
  // The most that traffic from outside the op added to one RISC's transfers.
  uint64_t foreign_cycles() const;

 private:
  class Pass;
  // What traffic from outside the op added to a transfer, by its run and its number there.
  struct Delay {
    int64_t landing_cycles = 0;
    int64_t done_cycles = 0;
  };
  using Delays = std::map<std::pair<uint32_t, uint64_t>, Delay>;

  const Subject& subject_;
  const Survey& survey_;
  Delays delays_;
};

}  // namespace opstamp::explain
