#include "host/render/folder/profile_writer.hpp"

#include <future>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/manifest.hpp"
#include "host/query/ops/usages.hpp"
#include "host/render/csv/log_writer.hpp"
#include "host/render/csv/ops_csv.hpp"
#include "host/render/csv/zone_summary.hpp"
#include "host/render/folder/findings_json.hpp"
#include "host/render/folder/our_files.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/html/html_report.hpp"
#include "host/render/text/summary.hpp"
#include "host/render/text/text_reports.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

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

void write_everything(const fs::path& folder, const Loaded& loaded, Gathered& gathered) {
  const Profile& profile = loaded.profile;
  // Only this thread reads the store's runs.
  std::future<void> largest = std::async([&] {
    write_device_log(folder / kDeviceLogName, loaded, LogLayout::kNewest);
    write_time_text(folder / kTimeName, profile, loaded.ops, gathered.usages);
    write_memory_text(folder / kMemoryName, profile, loaded.ops, gathered.usages);
  });
  write_ops_csv(folder / kOpsName, loaded.ops, profile.run.chip);
  gathered.zones.commit();
  if (!gathered.graph.is_empty()) gathered.graph.commit(profile, loaded.ops);
  if (!profile.halts.empty()) write_file(folder / kHaltName, render_halts(profile, SIZE_MAX));
  gathered.page.write(folder / kPageName, loaded);
  largest.get();
}

void copy_unpacked(const fs::path& from, const fs::path& to) {
  InputFile source(from);
  AtomicFile copy(to);
  std::string block(256 << 10, '\0');
  while (const size_t count = source.read(block)) copy.write({block.data(), count});
  copy.commit();
}

}  // namespace

ProfileWriter::ProfileWriter(const fs::path& folder, std::span<const fs::path> inputs)
    : folder_(folder, profile_folder(), inputs) {}

fs::path ProfileWriter::start_recording() {
  is_recording_ = true;
  if (!folder_.has_files()) return folder_.path() / kCaptureName;
  // It may have another name too, in a backup.
  fs::remove(folder_.path() / kUnfinishedName);
  return folder_.path() / kUnfinishedName;
}

// The folder gets the capture that it was decoded from, since no other file holds all of the profile.
void ProfileWriter::place_capture(const fs::path& capture, bool only_ops) {
  if (is_same_file(capture, folder_.path() / kCaptureName)) return folder_.keep(kCaptureName);
  if (!is_recording_ && is_same_file(capture, folder_.path() / kUnfinishedName))
    folder_.keep(kUnfinishedName);
  if (capture != staged_capture() && (is_recording_ || !only_ops)) copy_unpacked(capture, staged_capture());
}

WrittenFolder ProfileWriter::write(const fs::path& input, const OutputOptions& options) {
  const auto [file, kind] = identify_input(input);
  if (kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no markers to decode; `opstamp report` reads it");
  const fs::path& stage = folder_.stage();
  std::optional<Gathered> gathered;
  Store::Options store;
  if (!options.only_ops) store = {.folds = gathered.emplace(stage).folds(), .keeps_runs = true};
  // A capture that was recorded over an earlier profile owes nothing to that profile's verdict.
  const std::optional<Manifest> manifest = Manifest::read(folder_.path(), kProfileKind);
  const bool is_new = is_same_file(file, folder_.path() / kCaptureName) &&
                      !(manifest && manifest->vouches_for(folder_.path(), kCaptureName));
  Loaded loaded =
      load(is_new ? file : input, std::move(store), {options.expect, options.strict, options.on_progress});
  if (gathered) {
    write_everything(stage, loaded, *gathered);
  } else {
    write_ops_csv(stage / kOpsName, loaded.ops, loaded.profile.run.chip);
  }
  write_findings_json(stage / kFindingsName, loaded.profile);
  if (kind == InputKind::kCapture) place_capture(file, options.only_ops);
  std::vector<fs::path> files = folder_.commit(!options.only_ops);
  if (is_recording_ && file.filename() == kCaptureName) files.insert(files.begin(), file);
  return {std::move(loaded.profile), std::move(loaded.ops), std::move(files)};
}

std::vector<fs::path> inputs_of_decode(const fs::path& input, const fs::path& folder,
                                       const fs::path& expect) {
  const auto [file, kind] = identify_input(input);
  const bool stays = kind == InputKind::kCapture && (is_same_file(file, folder / kCaptureName) ||
                                                     is_same_file(file, folder / kUnfinishedName));
  return {stays ? "" : file, expect};
}

WrittenFolder write_folder(const fs::path& input, const fs::path& folder, const OutputOptions& options) {
  return ProfileWriter(folder, inputs_of_decode(input, folder, options.expect)).write(input, options);
}

void remove_outputs(const fs::path& folder) {
  if (std::error_code absent; !fs::is_directory(folder, absent)) return;
  StagedFolder staged(folder, profile_folder(), {});
  staged.keep(kCaptureName);
  staged.commit(false);
}

}  // namespace opstamp
