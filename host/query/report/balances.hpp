// Works out each launch's CoreBalance, and keeps it compactly.
#pragma once

#include "host/query/ops/per_launch.hpp"
#include "host/query/report/core_balance.hpp"
#include "host/store/store.hpp"

namespace opstamp::report {

// Nothing for a launch with no whole kernel, or with one that never ended.
std::optional<CoreBalance> balance_of(const OpRecord& op, const RunInfo& info, const SiteTable& sites);

class Balances final : public Fold {
 public:
  void launch(const Store& store, const OpRecord& op) override;

  void set(uint32_t serial, uint16_t device, const CoreBalance& balance);
  std::optional<CoreBalance> find(uint32_t serial, uint16_t device) const;

 private:
  // A CoreBalance in half the bytes.
  struct Row {
    double slowest_ns = 0;
    double mean_ns = 0;
    double fastest_ns = 0;
    uint64_t pages_on_slowest = 0;
    double mean_pages = 0;
    double compute_percent = 0;
    double wait_percent = 0;
    uint32_t tensor = 0;
    uint32_t longest_wait = 0;
    uint32_t slowest_name = 0;
    uint32_t slowest_risc_name = 0;
    uint32_t busiest_risc_name = 0;
    uint32_t cores = 0;
    CoreCoord slowest_core;
    Risc slowest_risc = Risc::kBrisc;
    Risc busiest_risc = Risc::kBrisc;
    bool has_pages = false;
    bool has_split = false;
  };

  PerLaunch<Row> rows_;
  NameNumbers names_;
};

}  // namespace opstamp::report
