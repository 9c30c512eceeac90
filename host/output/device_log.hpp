// profile_log_device.csv: every marker, in tt-metal's layout of 2025-10.
#pragma once

#include <vector>

#include "host/model/records.hpp"
#include "host/output/csv.hpp"

namespace opstamp {

class DeviceLog final : public ProfileSink {
 public:
  explicit DeviceLog(const std::filesystem::path& path) : file_(path) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void commit() { file_.commit(); }

 private:
  // "name,TYPE,line,file," for each MarkerType.
  using SiteCells = std::array<std::string, 5>;

  const std::string& cells_of(const Marker& marker);

  TextFile file_;
  const SiteTable* sites_ = nullptr;
  std::vector<SiteCells> cells_;
};

}  // namespace opstamp
