// Each launch's cores and zones, for the page. When there are too many, the shortest launches give way.
#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "host/query/zones/collector.hpp"

namespace opstamp::page {

struct CoreFigures {
  CoreCoord core;
  std::optional<uint64_t> kernel_cycles;  // the span of its kernels; nothing if one never ended
  std::vector<std::pair<Risc, std::optional<uint64_t>>> riscs;
};

struct ZoneLine {
  Risc risc = Risc::kBrisc;
  size_t depth = 0;
  SiteId site{};
  bool is_sum = false;
  uint64_t untimed = 0;
  ZoneFigures figures;  // over all cores
};

struct LaunchFigures {
  std::vector<CoreFigures> cores;
  std::vector<ZoneLine> zones;
};

class LaunchCollector final : public ZoneCollector {
 public:
  explicit LaunchCollector(size_t max_lines) : ZoneCollector(false), max_lines_(max_lines) {}

  const LaunchFigures* find(uint32_t serial, uint16_t device) const;

 private:
  using Key = std::pair<uint32_t, uint16_t>;

  void restart() override;
  void take(const OpRecord& op, const RiscRun& run, const ZoneTree& tree, const SiteTable& sites) override;
  void finish(const OpRecord& op) override;

  size_t max_lines_;
  size_t lines_ = 0;
  std::map<Risc, ZoneTree> trees_;
  std::map<Key, LaunchFigures> kept_;
  std::set<std::pair<uint64_t, Key>> by_cycles_;
};

}  // namespace opstamp::page
