#include "host/render/folder/output_folder.hpp"

#include <future>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/query/ops/usages.hpp"
#include "host/render/csv/log_writer.hpp"
#include "host/render/csv/ops_csv.hpp"
#include "host/render/csv/zone_summary.hpp"
#include "host/render/folder/findings_json.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/html/html_report.hpp"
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

// What the outputs beyond the ops CSV and the findings gather while the input is read.
struct Gathered {
  explicit Gathered(const fs::path& folder) : zones(folder / kZonesName), graph(folder / kGraphName) {}

  std::vector<Fold*> folds() {
    std::vector<Fold*> all = page.folds();
    all.insert(all.end(), {&graph, &zones, &usages});
    return all;
  }

  ZoneSummary zones;
  GraphJson graph;
  Usages usages;
  HtmlReport page;
};

// Returns the files' names.
std::vector<std::string_view> write_everything(const fs::path& folder, const Loaded& loaded,
                                               Gathered& gathered) {
  const Profile& profile = loaded.profile;
  std::vector<std::string_view> names{kOpsName, kDeviceLogName, kZonesName, kTimeName, kMemoryName};
  // Only this thread reads the store's runs.
  std::future<void> largest = std::async([&] {
    write_device_log(folder / kDeviceLogName, loaded, LogLayout::kNewest);
    ensure_writable_folder((folder / kTimeName).parent_path());
    write_time_text(folder / kTimeName, profile, loaded.ops, gathered.usages);
    write_memory_text(folder / kMemoryName, profile, loaded.ops, gathered.usages);
  });
  write_ops_csv(folder / kOpsName, loaded.ops, profile.run.chip);
  gathered.zones.commit();
  if (!gathered.graph.is_empty()) {
    gathered.graph.commit(profile, loaded.ops);
    names.push_back(kGraphName);
  }
  gathered.page.write(folder / kPageName, loaded);
  largest.get();
  if (!profile.halts.empty())
    write_file(folder / names.emplace_back(kHaltName), render_halts(profile, SIZE_MAX));
  write_findings_json(folder / kFindingsName, profile);
  names.insert(names.end(), {kFindingsName, kPageName});
  return names;
}

std::vector<std::string_view> write_only_ops(const fs::path& folder, const Loaded& loaded) {
  write_ops_csv(folder / kOpsName, loaded.ops, loaded.profile.run.chip);
  write_findings_json(folder / kFindingsName, loaded.profile);
  return {kOpsName, kFindingsName};
}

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
  std::optional<Gathered> gathered;
  Store::Options store;
  const TemporaryFolder stage(folder);
  if (!options.only_ops) store = {.folds = gathered.emplace(stage.path()).folds(), .keeps_runs = true};
  Loaded loaded = load(file, std::move(store), {options.expect, options.strict, options.on_progress});
  const std::vector<std::string_view> names =
      gathered ? write_everything(stage.path(), loaded, *gathered) : write_only_ops(stage.path(), loaded);
  // What this decode does not write must not be left from another profile.
  if (!is_same_file(file, folder / kCaptureName)) remove_outputs(folder);
  std::vector<fs::path> files;
  for (const std::string_view name : names) {
    fs::create_directories(files.emplace_back(folder / name).parent_path());
    fs::rename(stage / name, files.back());
  }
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
