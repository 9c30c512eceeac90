#include "host/profile/output_folder.hpp"

#include "host/audit/audit.hpp"
#include "host/decode/decoder.hpp"
#include "host/model/error.hpp"
#include "host/output/device_log.hpp"
#include "host/output/findings_json.hpp"
#include "host/output/ops_csv.hpp"
#include "host/output/summary.hpp"
#include "host/output/zones_csv.hpp"
#include "host/profile/graph_file.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kDeviceLogName = "profile_log_device.csv";
constexpr std::string_view kOpsName = "ops_perf_results.csv";
constexpr std::string_view kZonesName = "zone_summary.csv";
constexpr std::string_view kFindingsName = "findings.json";
constexpr std::string_view kHaltName = "reports/halt.txt";

// One pass over the capture. Returns nothing, having written nothing, if it finds more orphans than it was
// given.
std::optional<DecodedFolder> decode_once(const fs::path& capture, const fs::path& folder,
                                         const OutputOptions& options, DecodeOptions& decoding) {
  CaptureReader reader(file_source(capture), capture.string());
  ensure_writable_folder(folder);
  DecodedFolder result{{.findings = Findings(options.strict)}};
  Profile& profile = result.profile;
  OpTable ops;
  Audit audit(profile.findings);
  std::vector<ProfileSink*> sinks{&ops, &audit};
  std::optional<DeviceLog> log;
  std::optional<ZonesCsv> zones;
  GraphFile graph(folder / kGraphName);
  if (!options.only_ops) {
    sinks.push_back(&graph);
    sinks.push_back(&log.emplace(folder / kDeviceLogName));
    sinks.push_back(&zones.emplace(folder / kZonesName).sink());
  }
  const size_t known_orphans = decoding.orphans.size();
  decoding.orphans.merge(decode(reader, capture.string(), sinks, profile, decoding));
  if (decoding.orphans.size() > known_orphans) return std::nullopt;
  profile.audited_markers = audit.matched_markers();
  profile.clocks = ops.clocks();
  result.rows = ops.take_rows(profile.findings);

  const auto written = [&](std::string_view name) { return result.files.emplace_back(folder / name); };
  // What this pass does not write must not be left from another capture.
  std::error_code ignored;
  if (options.only_ops && !fs::equivalent(capture, folder / kCaptureName, ignored)) remove_outputs(folder);
  write_ops_csv(written(kOpsName), result.rows, profile.run.chip);
  if (!options.only_ops) {
    log->commit();
    written(kDeviceLogName);
    zones->commit();
    written(kZonesName);
    if (graph.is_empty()) {
      fs::remove(folder / kGraphName, ignored);
    } else {
      graph.commit(profile, result.rows);
      written(kGraphName);
    }
  }
  if (profile.halts.empty()) fs::remove(folder / kHaltName, ignored);
  if (!options.only_ops && !profile.halts.empty()) {
    ensure_writable_folder((folder / kHaltName).parent_path());
    write_file(written(kHaltName), render_halts(profile, SIZE_MAX));
  }
  write_findings_json(written(kFindingsName), profile);
  return result;
}

}  // namespace

DecodedFolder decode_to_folder(fs::path capture, const fs::path& folder, const OutputOptions& options) {
  std::error_code error;
  if (fs::is_directory(capture, error)) capture /= kCaptureName;
  DecodeOptions decoding;
  if (const uintmax_t bytes = fs::file_size(capture, error); options.on_progress && !error) {
    decoding.on_progress = [&, bytes](uint64_t read) {
      options.on_progress(static_cast<double>(read) / static_cast<double>(bytes));
    };
  }
  // Which begins are orphans does not depend on which are left out, so a second pass is the last.
  for (;;) {
    if (auto result = decode_once(capture, folder, options, decoding)) return std::move(*result);
  }
}

void remove_outputs(const fs::path& folder) {
  for (const std::string_view name :
       {kFindingsName, kDeviceLogName, kOpsName, kZonesName, kGraphName, kHaltName}) {
    std::error_code error;
    fs::remove(folder / name, error);
    if (error && error != std::errc::not_a_directory)
      throw Error((folder / name).string() + ": cannot replace it: " + error.message());
  }
}

}  // namespace opstamp
