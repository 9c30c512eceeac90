// For each RISC in each launch, a pass through a zone that takes far longer than that zone's others.
#pragma once

#include "host/store/store.hpp"

namespace opstamp::explain {

class SlowPasses final : public Fold {
 public:
  struct Pass {
    std::string zone;
    uint64_t number = 0;  // from 1
    uint64_t count = 0;
    uint64_t cycles = 0;
    uint64_t usual_cycles = 0;  // the mean of the others
  };

  void launch(const Store& store, const OpRecord& op) override;
  const Pass* find(uint32_t serial, const RiscAddress& where) const;

 private:
  std::map<std::pair<uint32_t, RiscAddress>, Pass> passes_;
};

}  // namespace opstamp::explain
