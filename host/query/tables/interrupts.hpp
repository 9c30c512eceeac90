// How long a hart of a version 1 dump spent in its interrupts' zones, which is part of the zones that they
// interrupted.
#pragma once

#include <map>
#include <vector>

#include "host/store/store.hpp"
#include "host/store/stretches.hpp"

namespace opstamp::tables {

class Interrupts {
 public:
  // The store must have kept its runs.
  explicit Interrupts(const Store& store);

  // An exact zone's cycles, less those in higher levels of interrupt on its hart. Nothing if markers of
  // those levels may be missing inside it.
  std::optional<uint64_t> running_cycles(const RiscAddress& where, const ZoneRow& zone) const;

 private:
  // When one track was interrupted.
  struct Away {
    std::vector<std::pair<uint64_t, uint64_t>> spans;  // of the handlers, as they are found
    Stretches stretches;
    uint64_t known_from_cycle = 0;
  };

  std::vector<Away*> interrupted_by(const RiscAddress& level);
  void add_run(const RiscRun& run, const SiteTable& sites, std::map<RiscAddress, bool>& awaits_zone);

  std::map<RiscAddress, Away> away_;
};

}  // namespace opstamp::tables
