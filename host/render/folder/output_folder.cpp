#include "host/render/folder/output_folder.hpp"

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/render/csv/device_log.hpp"
#include "host/render/csv/ops_csv.hpp"
#include "host/render/csv/zones_csv.hpp"
#include "host/render/folder/findings_json.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/html/report_page.hpp"
#include "host/render/text/summary.hpp"
#include "host/render/text/text_reports.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kZonesName = "zone_summary.csv";
constexpr std::string_view kFindingsName = "findings.json";
constexpr std::string_view kTimeName = "reports/time.txt";
constexpr std::string_view kMemoryName = "reports/memory.txt";
constexpr std::string_view kHaltName = "reports/halt.txt";

// Those that are written as the stream passes.
struct StreamedFiles {
  explicit StreamedFiles(const fs::path& folder)
      : log(folder / kDeviceLogName), zones(folder / kZonesName), graph(folder / kGraphName) {}

  DeviceLog log;
  ZonesCsv zones;
  GraphJson graph;
  OpUsages usages;
  HtmlReport page;
};

void refuse_to_overwrite(const fs::path& input, const fs::path& folder) {
  if (is_same_file(input, folder / kDeviceLogName) || is_same_file(input, folder / kOpsName)) {
    throw Error(input.string() + ": the outputs would replace this input; choose another folder with -o");
  }
}

}  // namespace

WrittenFolder write_folder(const fs::path& input, const fs::path& folder, const OutputOptions& options) {
  const auto [file, kind] = identify_input(input);
  if (kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no markers to decode; `opstamp report` reads it");
  refuse_to_overwrite(file, folder);
  refuse_to_overwrite(options.expect, folder);
  ensure_writable_folder(folder);
  std::optional<StreamedFiles> streamed;
  const auto make_sinks = [&]() -> std::vector<ProfileSink*> {
    if (options.only_ops) return {};
    streamed.emplace(folder);
    std::vector<ProfileSink*> sinks = streamed->page.sinks();
    sinks.insert(sinks.end(), {&streamed->graph, &streamed->log, &streamed->zones.sink(), &streamed->usages});
    return sinks;
  };
  Loaded loaded = load_profile(file, make_sinks, {options.expect, options.strict, options.on_progress});
  const Profile& profile = loaded.profile;
  std::vector<fs::path> files;

  // What this decode does not write must not be left from another profile.
  if (!is_same_file(file, folder / kCaptureName)) remove_outputs(folder);
  const auto written = [&](std::string_view name) { return files.emplace_back(folder / name); };
  write_ops_csv(written(kOpsName), loaded.ops, profile.run.chip);
  if (streamed) {
    streamed->log.commit();
    written(kDeviceLogName);
    streamed->zones.commit();
    written(kZonesName);
    ensure_writable_folder((folder / kTimeName).parent_path());
    write_time_text(written(kTimeName), profile, loaded.ops, streamed->usages);
    write_memory_text(written(kMemoryName), profile, loaded.ops, streamed->usages);
  }
  if (streamed && !streamed->graph.is_empty()) {
    streamed->graph.commit(profile, loaded.ops);
    written(kGraphName);
  }
  if (streamed && !profile.halts.empty()) {
    write_file(written(kHaltName), render_halts(profile, SIZE_MAX));
  }
  write_findings_json(written(kFindingsName), profile);
  if (streamed) streamed->page.write(written(kPageName), loaded);
  return {std::move(loaded.profile), std::move(loaded.ops), std::move(files)};
}

void remove_outputs(const fs::path& folder) {
  for (const std::string_view name : {kFindingsName, kDeviceLogName, kOpsName, kZonesName, kGraphName,
                                      kTimeName, kMemoryName, kHaltName, kPageName}) {
    std::error_code error;
    fs::remove(folder / name, error);
    if (error && error != std::errc::not_a_directory)
      throw Error((folder / name).string() + ": cannot replace it: " + error.message());
  }
  // Only if it is empty.
  std::error_code ignored;
  fs::remove((folder / kTimeName).parent_path(), ignored);
}

}  // namespace opstamp
