// zone_summary.csv: each zone's raw and corrected time, for each launch, device and kind of RISC.
#pragma once

#include "host/query/zones/zone_tally.hpp"
#include "host/render/csv/csv.hpp"

namespace opstamp {

class ZoneSummary final : public Fold {
 public:
  explicit ZoneSummary(const std::filesystem::path& path);

  void launch(const Store& store, const OpRecord& op) override;
  void write_row(const OpRecord& op, std::string_view risc, const Site& site, const ZoneTotal& total);
  void commit() { file_.commit(); }

 private:
  struct SiteCells {
    std::string name;
    std::string source;
  };

  TextFile file_;
  SiteTotals totals_;
  std::unordered_map<const Site*, SiteCells> site_cells_;
  std::string op_name_;
  std::string op_cell_;  // of op_name_
};

}  // namespace opstamp
