// profile_log_device.csv: every marker, in tt-metal's layout of 2025-10, or in the older one that
// ttnn-visualizer reads.
#pragma once

#include <vector>

#include "host/model/records.hpp"
#include "host/output/csv.hpp"

namespace opstamp {

class DeviceLog final : public ProfileSink {
 public:
  enum class Columns : uint8_t { kNewest, kVisualizer };

  explicit DeviceLog(const std::filesystem::path& path, Columns columns = Columns::kNewest)
      : file_(path), columns_(columns) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void commit() { file_.commit(); }

 private:
  // The cells from the name to the file, for each MarkerType.
  using SiteCells = std::array<std::string, 5>;

  const std::string& cells_of(const Marker& marker);

  TextFile file_;
  Columns columns_;
  const SiteTable* sites_ = nullptr;
  std::vector<SiteCells> cells_;
};

}  // namespace opstamp
