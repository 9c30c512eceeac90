// Each launch's zones by name, over all its cores, as `diff` compares them.
#pragma once

#include "host/query/diff/side.hpp"
#include "host/query/zones/zone_tally.hpp"

namespace opstamp {

class LaunchZones final : public Fold {
 public:
  // Each ZoneTime::zone is a place in `names`.
  explicit LaunchZones(std::vector<NamedZone>& names) : names_(names) {}

  void launch(const Store& store, const OpRecord& op) override;
  std::vector<ZoneTime> take(uint32_t serial, uint16_t device) {
    return std::move(launches_[{serial, device}]);
  }

 private:
  size_t number_of(const RiscAddress& where, const Site& site, const RunInfo& run);

  std::vector<NamedZone>& names_;
  std::map<std::tuple<Risc, std::string, Role>, size_t> by_name_;
  std::array<std::vector<std::optional<size_t>>, kRiscValues> by_site_;
  ZoneTally tally_;
  std::map<std::pair<uint32_t, uint16_t>, std::vector<ZoneTime>> launches_;
};

}  // namespace opstamp
