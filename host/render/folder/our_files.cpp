#include "host/render/folder/our_files.hpp"

#include "host/ingest/folder/stored_verdict.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/html/report_page.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

bool has_near_start(const fs::path& file, std::string_view text) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) && read_start(file, 64 << 10).find(text) != std::string::npos;
}

bool has_our_ops(const fs::path& folder) {
  return has_near_start(folder / kOpsName, ",MARKERS,MARKERS LOST,FINDINGS");
}

bool has_our_zones(const fs::path& folder) {
  return has_near_start(folder / kZonesName, "RISC,ZONE,COUNT,TOTAL [cycles],TOTAL CORRECTED [cycles]");
}

bool is_visualizers_file(const fs::path& folder, std::string_view file, bool has_manifest) {
  std::error_code absent;
  if (has_manifest || fs::file_size(folder / kHostTraceName, absent) != 0 || !has_our_ops(folder))
    return false;
  return file != kFindingsName &&
         (file != kDeviceLogName || has_near_start(folder / file, "run ID, run host ID"));
}

bool is_profiles_file(const fs::path& folder, std::string_view file, bool has_manifest) {
  const fs::path path = folder / file;
  // A recording, and the library, write these apart from any manifest.
  if (file == kCaptureName || file == kUnfinishedName)
    return kCaptureMagic.starts_with(read_start(path, kCaptureMagic.size()));
  if (has_manifest || file.ends_with(".gz")) return false;
  if (file == kPageName) return has_near_start(path, "<title>opstamp profile</title>");
  if (file == kFindingsName) return read_verdict_head(folder).has_value();
  if (file == kOpsName) return has_our_ops(folder);
  // The others are much like tt-metal's, or anyone's, so they count only beside a zone summary.
  if (!has_our_zones(folder)) return file == kDeviceLogName && is_visualizers_file(folder, file, false);
  if (file == kDeviceLogName) return has_near_start(path, "source line, source file, meta data\n");
  if (file == kGraphName)
    return has_near_start(path, R"({"counter": 0, "node_type": "capture_start", "params": {}, "arg)");
  if (file == kHaltName) return has_near_start(path, "The run was stopped.");
  return file == kZonesName || has_near_start(path, "Totals\n");
}

}  // namespace

FolderKind profile_folder() {
  return {kProfileKind,
          {kCaptureName, kOpsName, kDeviceLogName, kZonesName, kTimeName, kMemoryName, kGraphName, kHaltName,
           kFindingsName, kPageName, kUnfinishedName,
           // Readers would take these too.
           "capture.opstamp.gz", "profile_log_device.csv.gz", "ops_perf_results.csv.gz"},
          is_profiles_file};
}

FolderKind visualizer_folder() {
  return {kVisualizerKind, {kHostTraceName, kOpsName, kDeviceLogName, kFindingsName}, is_visualizers_file};
}

}  // namespace opstamp
