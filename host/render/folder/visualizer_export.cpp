#include "host/render/folder/visualizer_export.hpp"

#include "host/base/error.hpp"
#include "host/render/csv/log_writer.hpp"
#include "host/render/csv/ops_csv.hpp"
#include "host/render/folder/findings_json.hpp"
#include "host/render/folder/our_files.hpp"
#include "host/render/trace/export_input.hpp"

namespace opstamp {
namespace {

// A profiler's own folder has a fuller device log under the same name. An earlier export may be replaced.
void refuse_profilers_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const bool is_export = std::filesystem::file_size(folder / kHostTraceName, error) == 0;
  for (const std::string_view name : {kCaptureName, kHostTraceName, kDeviceLogName, kOpsName}) {
    if (std::filesystem::exists(folder / name, error) && (!is_export || name == kCaptureName)) {
      throw Error(
          fmt::format("{}: the folder holds a profile ({}); choose another with -o", folder.string(), name));
    }
  }
}

}  // namespace

Profile export_for_visualizer(const std::filesystem::path& input, const std::filesystem::path& folder,
                              const InputOptions& options) {
  const std::filesystem::path file =
      file_to_export(input, options, {folder / kDeviceLogName, folder / kOpsName});
  refuse_profilers_folder(folder);
  StagedFolder staged(folder, visualizer_folder(), std::array{file, options.expect});
  const Loaded loaded = load(input, {.keeps_runs = true}, options);
  if (loaded.ops.empty())
    throw Error(file.string() + ": the profile has no ops, and ttnn-visualizer needs at least one");
  write_file(staged.stage() / kHostTraceName, "");
  write_ops_csv(staged.stage() / kOpsName, loaded.ops, loaded.profile.run.chip);
  write_device_log(staged.stage() / kDeviceLogName, loaded, LogLayout::kVisualizer);
  write_findings_json(staged.stage() / kFindingsName, loaded.profile);
  staged.commit();
  return std::move(loaded.profile);
}

}  // namespace opstamp
