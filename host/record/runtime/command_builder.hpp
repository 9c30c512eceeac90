// Turns launches into commands for the dispatcher. It keeps the program cache, and decides where in L1 each
// launch goes, so that it can be written while earlier ones run. It does no I/O.
#pragma once

#include <map>
#include <opstamp/commands.hpp>

#include "host/record/runtime/launch_order.hpp"

namespace opstamp {

// Commands and their payloads, a cache line to an entry.
using Commands = std::vector<Command>;

class CommandBuilder {
 public:
  CommandBuilder(uint16_t device, const L1Layout& layout, bool uses_cache)
      : device_(device), base_(layout.programs_base()), next_(base_), uses_cache_(uses_cache) {}

  // The launch waits for those of `earlier` that share a core or a tensor with it.
  void append(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier, Commands& out);

  // The end of all that has been placed, and a call to say that it is gone.
  uint32_t l1_end() const { return end_; }
  void forget_l1();

 private:
  struct Resident {
    uint32_t address = 0;
    TileMask tiles = 0;
  };

  // What a repeat of a program reuses.
  struct Sequence {
    std::shared_ptr<const Program> program;  // whose resources these are
    Commands resources;                      // at address 0
    LaunchMessage message;                   // with the op id of its first launch
  };

  L1Layout::Placement place(const LaunchOrder& order, Commands& out);
  Sequence sequence_for(const LaunchOrder& order) const;
  const Sequence& cached_sequence(const LaunchOrder& order);

  uint16_t device_;
  // L1 holds circular buffers, which all launches share, and then kernels and resources in the order
  // that they came. When that is full, the dispatcher waits for every tile, and it starts again.
  uint32_t base_;
  uint32_t next_;
  uint32_t end_ = 0;
  uint64_t buffer_room_bytes_ = 0;
  bool uses_cache_;
  std::map<std::pair<uint32_t, size_t>, Resident> resident_;  // by image and RISC
  std::map<uint64_t, Sequence> sequences_;                    // by program hash
};

}  // namespace opstamp
