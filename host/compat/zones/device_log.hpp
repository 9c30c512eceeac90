// The released sink that writes profile_log_device.csv.
#pragma once

#include <filesystem>
#include <memory>

#include "host/compat/profile_sink.hpp"

namespace opstamp {

class LogWriter;

class DeviceLog final : public ProfileSink {
 public:
  enum class Columns : uint8_t { kNewest, kVisualizer };

  explicit DeviceLog(const std::filesystem::path& path, Columns columns = Columns::kNewest);

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void commit();

 private:
  std::shared_ptr<LogWriter> writer_;
};

}  // namespace opstamp
