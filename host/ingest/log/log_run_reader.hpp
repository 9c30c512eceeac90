// Takes one RISC's rows for one launch from a device log. Unlike a capture's, a log's ends have names, so one
// that is missing or wrong spoils only its own zone.
#pragma once

#include "host/ingest/log/row_file.hpp"
#include "host/store/store.hpp"
#include "host/store/zone_builder.hpp"

namespace opstamp {

class LogRunReader {
 public:
  // Findings name `file` and the rows' lines.
  LogRunReader(const std::string& file, Store& store) : file_(file), store_(store) {}

  // Fills in `run`, which has only its origin so far, and adds it to the store. If `is_shared`, the rows are
  // of several RISCs with one name, whose zones may cross.
  void read(RowRange rows, RiscRun& run, bool is_shared = false);

 private:
  const std::string& name_of_site(SiteId site) const { return store_.profile.sites[site].name; }
  Interval* interval_of(Layer layer);
  bool is_exact(const LogRow& row) const;
  void check_times(const RowRange& rows);
  void add(const LogRow& row);
  void check_sharing(const LogRow& begin);
  void close(const LogRow& row, const Marker& marker);
  void report(FindingKind kind, SiteId site, uint64_t line, std::string_view text);
  void report_open(Layer layer, const OpenRow& zone);
  void report_unpaired(const LogRow& end);

  const std::string& file_;
  Store& store_;
  RiscRun* run_ = nullptr;
  bool is_shared_ = false;
  bool has_reported_sharing_ = false;
  ZoneBuilder zones_;
  // The firmware zone, as far as it is known.
  uint64_t first_cycle_ = 0;
  uint64_t last_cycle_ = 0;
  std::vector<LogRow> buffer_;
};

}  // namespace opstamp
