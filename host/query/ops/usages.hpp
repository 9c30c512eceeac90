// Works out each launch's OpUsage, and keeps it compactly.
#pragma once

#include "host/query/ops/op_usage.hpp"
#include "host/query/ops/per_launch.hpp"
#include "host/store/store.hpp"

namespace opstamp {

OpUsage usage_of(const OpRecord& op, const RunInfo& run, const SiteTable& sites,
                 const std::map<uint32_t, uint32_t>& image_bytes);

class Usages final : public Fold {
 public:
  void launch(const Store& store, const OpRecord& op) override;

  void set(uint32_t serial, uint16_t device, const OpUsage& usage);
  std::optional<OpUsage> find(uint32_t serial, uint16_t device) const;

 private:
  struct Wait {
    uint32_t name = 0;
    Amount cycles;
  };
  struct Row {
    Amount kernel_cycles;
    uint32_t first_wait = 0;
    uint32_t waits = 0;
    uint32_t memory = 0;  // one more than its place in memories_, or 0 for none
    bool has_open_kernel = false;
  };

  PerLaunch<Row> rows_;
  NameNumbers names_;
  std::deque<Wait> waits_;
  std::deque<MemoryUsage> memories_;
};

}  // namespace opstamp
