// zone_summary.csv: each zone's raw and corrected time, for each launch, device and kind of RISC.
#pragma once

#include "host/query/ops/zone_totals.hpp"
#include "host/render/csv/csv.hpp"

namespace opstamp {

class ZonesCsv {
 public:
  explicit ZonesCsv(const std::filesystem::path& path);

  ProfileSink& sink() { return totals_; }
  void commit() { file_.commit(); }

 private:
  TextFile file_;
  ZoneTotals totals_;
};

}  // namespace opstamp
