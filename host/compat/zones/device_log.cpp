#include "host/compat/zones/device_log.hpp"

#include "host/render/csv/log_writer.hpp"

namespace opstamp {

DeviceLog::DeviceLog(const std::filesystem::path& path, Columns columns)
    : writer_(std::make_shared<LogWriter>(
          path, columns == Columns::kNewest ? LogLayout::kNewest : LogLayout::kVisualizer)) {}

void DeviceLog::begin(const RunInfo& run, const SiteTable& sites) { writer_->write_header(run, sites); }

void DeviceLog::markers(const Origin& origin, std::span<const Marker> markers) {
  writer_->write_markers(origin, markers);
}

void DeviceLog::commit() { writer_->commit(); }

}  // namespace opstamp
