// Gives the ops of a capture or a device log their descriptions, and makes each distinct one once.
#pragma once

#include <unordered_map>

#include "host/store/ops.hpp"

namespace opstamp {

class OpDescriber {
 public:
  explicit OpDescriber(Ops& ops) : ops_(ops) {}

  // The row must have its device. Either source may be null, and `cells` overrules `details`.
  void describe(size_t row, const OpDetails* details, const std::shared_ptr<const HostCells>& cells);

 private:
  Ops& ops_;
  std::unordered_multimap<size_t, std::pair<uint64_t, const OpDescription*>>
      known_;  // by hash, with the device
};

}  // namespace opstamp
